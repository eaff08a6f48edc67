//! One unary call over gRPC.

pub(super) mod codec;
pub(super) mod routing;

use std::collections::HashMap;
use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::uri::{PathAndQuery, Scheme};
use http::{HeaderMap, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::proxy::matcher::Matcher;
use krmgen_kind::call::{CallError, Code};
use prost::Message;
use tonic::client::Grpc;
use tonic::metadata::MetadataMap;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic_types::pb;

use self::codec::RawCodec;
use super::connection::{CONNECT_TIMEOUT, KEEP_ALIVE, MAX_HEADER_BYTES, MAX_REPLY_BYTES, Tls, USER_AGENT};
use super::details::call_error;
use super::host;
use super::status::{too_large, unreachable};
use crate::lock;

/// How tonic begins its own error for a reply over the limit.
const TOO_LARGE: &str = "Error, decoded message length too large";

/// Servers commonly allow a connection this many calls at once. Further ones would wait, even behind calls that hang.
const CALLS_PER_CHANNEL: usize = 100;

/// The channels to each host, of which each call holds one. A channel connects, and reconnects, when a call needs it.
#[derive(Default)]
pub struct GrpcClient(Mutex<HashMap<Uri, Vec<Arc<Channel>>>>);

/// A request that is ready to go.
pub(super) struct GrpcCall<'a> {
    client: Grpc<Channel>,
    _channel: Arc<Channel>,
    url: &'a Uri,
    path: PathAndQuery,
    request: Vec<u8>,
}

impl GrpcClient {
    pub(super) async fn prepare<'a>(
        &self,
        (url, tls): (&'a Uri, &Tls),
        method: &str,
        request: Vec<u8>,
    ) -> Result<GrpcCall<'a>, CallError> {
        let path = method.rsplit_once('.').and_then(|(service, name)| format!("/{service}/{name}").parse().ok());
        let malformed = || CallError::new(Code::Internal, format!("{method:?} is not the full name of a method"));
        let channel = self.channel(url, tls).map_err(|error| unreachable(url, &*error))?;
        let mut client = Grpc::new(Channel::clone(&channel)).max_decoding_message_size(MAX_REPLY_BYTES);
        client.ready().await.map_err(|error| unreachable(url, &error))?;
        Ok(GrpcCall { client, _channel: channel, url, path: path.ok_or_else(malformed)?, request })
    }

    fn channel(&self, url: &Uri, tls: &Tls) -> Result<Arc<Channel>, Box<dyn Error>> {
        let mut hosts = lock(&self.0);
        let channels = hosts.entry(url.clone()).or_default();
        if let Some(channel) = channels.iter().find(|channel| Arc::strong_count(channel) <= CALLS_PER_CHANNEL) {
            return Ok(Arc::clone(channel));
        }
        Ok(Arc::clone(channels.push_mut(open(url, tls)?.into())))
    }
}

fn open(url: &Uri, tls: &Tls) -> Result<Channel, Box<dyn Error>> {
    let mut endpoint = Endpoint::from(url.clone())
        .user_agent(USER_AGENT)?
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_max_header_list_size(MAX_HEADER_BYTES)
        .http2_keep_alive_interval(KEEP_ALIVE);
    if !host::is_plain_text(url) {
        let trusting = match &tls.authorities {
            None => ClientTlsConfig::new().with_native_roots(),
            Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
        };
        let identity = tls.client.iter().map(|client| Identity::from_pem(&client.chain, &client.key));
        endpoint = endpoint.tls_config(identity.fold(trusting, ClientTlsConfig::identity))?;
    }
    let Some(proxy) = Matcher::from_env().intercept(url) else { return Ok(endpoint.connect_lazy()) };
    if proxy.uri().scheme() != Some(&Scheme::HTTP) {
        return Err("gRPC goes only through a proxy with an http:// URL; name one, or pass --transport rest".into());
    }
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    let tunnel = Tunnel::new(proxy.uri().clone(), connector);
    Ok(endpoint.connect_with_connector_lazy(proxy.basic_auth().cloned().into_iter().fold(tunnel, Tunnel::with_auth)))
}

impl GrpcCall<'_> {
    /// Returns the encoded reply.
    pub(super) async fn send(mut self, headers: HeaderMap, timeout: Duration) -> Result<Vec<u8>, CallError> {
        let mut request = tonic::Request::new(self.request);
        *request.metadata_mut() = MetadataMap::from_headers(headers);
        request.set_timeout(timeout);
        let outcome = self.client.unary(request, self.path, RawCodec).await;
        outcome.map(tonic::Response::into_inner).map_err(|status| from_status(self.url, &status))
    }
}

fn from_status(url: &Uri, status: &tonic::Status) -> CallError {
    // Only a status made on this side has a source. A deadline is for the caller to describe.
    match status.source() {
        Some(cause) if status.message() != tonic::TimeoutExpired(()).to_string() => {
            let mut chain = std::iter::successors(Some(cause), |cause| (*cause).source());
            let mut error = unreachable(url, cause);
            error.unsent = chain.any(<dyn Error>::is::<tonic::ConnectError>);
            error
        }
        _ if status.message().starts_with(TOO_LARGE) && status.message().contains(&MAX_REPLY_BYTES.to_string()) => {
            too_large(url)
        }
        _ => {
            let details = pb::Status::decode(status.details()).unwrap_or_default().details;
            call_error(status.code().into(), status.message().to_owned(), &details)
        }
    }
}
