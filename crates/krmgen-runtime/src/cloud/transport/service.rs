//! One unary call: headers, deadline and errors.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use http::Uri;
use http::uri::PathAndQuery;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use prost_reflect::DescriptorPool;
use tokio::time::Instant;
use tonic::client::Grpc;
use tonic::metadata::MetadataMap;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};

use super::codec::RawCodec;
use super::{Shared, host, routing, status};

const USER_AGENT: &str = concat!("krmgen/", env!("CARGO_PKG_VERSION"));
const QUOTA_PROJECT_HEADER: &str = "x-goog-user-project";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Pings go out only during a call, and find a connection that died silently.
const KEEP_ALIVE: Duration = Duration::from_secs(30);
/// A page of large resources can exceed gRPC's usual 4 MiB.
const MAX_REPLY_BYTES: usize = 64 << 20;

/// The channel to one host. It connects, and reconnects, when a call needs it.
pub(super) struct Connection {
    url: Uri,
    channel: OnceLock<Channel>,
}

impl Connection {
    pub(super) fn new(url: Uri) -> Self {
        Self { url, channel: OnceLock::new() }
    }

    fn channel(&self, tls: &ClientTlsConfig) -> Result<Channel, tonic::transport::Error> {
        if let Some(channel) = self.channel.get() {
            return Ok(channel.clone());
        }
        let mut endpoint = Endpoint::from(self.url.clone())
            .user_agent(USER_AGENT)?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEP_ALIVE);
        if !host::is_plain_text(&self.url) {
            endpoint = endpoint.tls_config(tls.clone())?;
        }
        Ok(self.channel.get_or_init(|| endpoint.connect_lazy()).clone())
    }
}

pub(super) struct GrpcService {
    pub(super) connection: Arc<Connection>,
    pub(super) shared: Arc<Shared>,
    pub(super) pool: DescriptorPool,
}

#[async_trait]
impl Service for GrpcService {
    async fn send(&self, Call { method, request }: Call) -> Result<Reply, CallError> {
        let timeout = self.shared.timeout;
        let started = Instant::now();
        match tokio::time::timeout(timeout, self.exchange(&method, request)).await {
            Ok(Ok(response)) => Ok(Reply { method, response }),
            // tonic enforces the deadline too, and calls that a cancellation.
            Ok(Err(error)) if error.code != Code::Cancelled || started.elapsed() < timeout => Err(error),
            _ => Err(CallError::new(
                Code::DeadlineExceeded,
                format!("{} did not answer {method} within {timeout:?} (--call-timeout)", self.connection.url),
            )),
        }
    }
}

impl GrpcService {
    async fn exchange(&self, full_name: &str, request: Vec<u8>) -> Result<Vec<u8>, CallError> {
        let malformed = || CallError::new(Code::Internal, format!("{full_name:?} is not the full name of a method"));
        let (service, method) = full_name.rsplit_once('.').ok_or_else(malformed)?;
        let path = PathAndQuery::try_from(format!("/{service}/{method}")).map_err(|_| malformed())?;

        let mut headers = self.shared.credentials.headers().await?;
        if let Some(project) = &self.shared.quota_project {
            headers.insert(QUOTA_PROJECT_HEADER, project.clone());
        }
        let route = self.shared.routes.header(&self.pool, service, method, &request);
        if let Some(route) = route.and_then(|route| route.parse().ok()) {
            headers.insert(routing::HEADER, route);
        }
        let mut request = tonic::Request::new(request);
        *request.metadata_mut() = MetadataMap::from_headers(headers);
        request.set_timeout(self.shared.timeout);

        let url = &self.connection.url;
        let channel = self.connection.channel(&self.shared.tls).map_err(|error| status::unreachable(url, &error))?;
        let mut client = Grpc::new(channel).max_decoding_message_size(MAX_REPLY_BYTES);
        client.ready().await.map_err(|error| status::unreachable(url, &error))?;
        match client.unary(request, path, RawCodec).await {
            Ok(response) => Ok(response.into_inner()),
            Err(failure) => {
                if failure.code() == tonic::Code::Unauthenticated {
                    self.shared.credentials.rejected();
                }
                Err(status::from_status(url, &failure))
            }
        }
    }
}
