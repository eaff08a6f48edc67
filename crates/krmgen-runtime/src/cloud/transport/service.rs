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

use super::budget::Account;
use super::codec::RawCodec;
use super::{Clients, host, routing, status};
use crate::telemetry::metrics;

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
    pub(super) clients: Clients,
    pub(super) account: Account,
    pub(super) pool: DescriptorPool,
}

#[async_trait]
impl Service for GrpcService {
    async fn send(&self, Call { method, request }: Call) -> Result<Reply, CallError> {
        let timeout = self.clients.shared.timeout;
        let started = Instant::now();
        let outcome = match tokio::time::timeout(timeout, self.exchange(&method, request)).await {
            Ok(Ok(response)) => Ok(response),
            // tonic enforces the deadline too, and calls that a cancellation.
            Ok(Err(error)) if error.code != Code::Cancelled || started.elapsed() < timeout => Err(error),
            _ => Err(CallError::new(
                Code::DeadlineExceeded,
                format!("{} did not answer {method} within {timeout:?} (--call-timeout)", self.connection.url),
            )),
        };
        let code = outcome.as_ref().map_or_else(|error| error.code.as_str(), |_| "OK");
        metrics::call_took(&method, code, started.elapsed());
        outcome.map(|response| Reply { method, response })
    }
}

impl GrpcService {
    async fn exchange(&self, full_name: &str, request: Vec<u8>) -> Result<Vec<u8>, CallError> {
        let malformed = || CallError::new(Code::Internal, format!("{full_name:?} is not the full name of a method"));
        let (service, method) = full_name.rsplit_once('.').ok_or_else(malformed)?;
        let path = PathAndQuery::try_from(format!("/{service}/{method}")).map_err(|_| malformed())?;

        let mut headers = self.clients.credentials.headers().await.map_err(status::unsent)?;
        if let Some(project) = &self.clients.shared.quota_project {
            headers.insert(QUOTA_PROJECT_HEADER, project.clone());
        }
        let route = self.clients.shared.routes.header(&self.pool, service, method, &request);
        if let Some(route) = route.and_then(|route| route.parse().ok()) {
            headers.insert(routing::HEADER, route);
        }
        let mut request = tonic::Request::new(request);
        *request.metadata_mut() = MetadataMap::from_headers(headers);
        request.set_timeout(self.clients.shared.timeout);

        let url = &self.connection.url;
        let unopened = |error: tonic::transport::Error| status::unsent(status::unreachable(url, &error));
        let channel = self.connection.channel(&self.clients.shared.tls).map_err(unopened)?;
        let mut client = Grpc::new(channel).max_decoding_message_size(MAX_REPLY_BYTES);
        client.ready().await.map_err(unopened)?;
        // As late as can be, since the token and the connection may have taken long.
        if !self.clients.mandate.holds() {
            return Err(status::unsent(CallError::new(Code::Unavailable, "this manager is no longer the leader")));
        }
        let budget = self.clients.budget.as_ref();
        budget.inspect(|budget| budget.charge(&self.account, Instant::now().into_std()));
        match client.unary(request, path, RawCodec).await {
            Ok(response) => Ok(response.into_inner()),
            Err(failure) => {
                if failure.code() == tonic::Code::Unauthenticated {
                    self.clients.credentials.rejected();
                }
                let error = status::from_status(url, &failure);
                budget.inspect(|budget| budget.failed(&self.account, &error, Instant::now().into_std()));
                Err(error)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::task::{Context, Poll};

    use futures::future::{self, BoxFuture};
    use tonic::body::Body;
    use tonic::transport::Server;
    use tonic::transport::server::TcpIncoming;

    use super::*;
    use crate::cloud::transport::ConnectionArgs;
    use crate::mandate::Mandate;

    /// Never answers `Hang`. Answers any other method with the header that the request names.
    #[derive(Clone)]
    struct Echo;

    impl tonic::codegen::Service<http::Request<Body>> for Echo {
        type Response = http::Response<Body>;
        type Error = Infallible;
        type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
            Poll::Ready(Ok(()))
        }

        fn call(&mut self, request: http::Request<Body>) -> Self::Future {
            if request.uri().path() == "/test.Echo/Hang" {
                return Box::pin(future::pending());
            }
            Box::pin(async { Ok(tonic::server::Grpc::new(RawCodec).unary(Self, request).await) })
        }
    }

    impl tonic::server::UnaryService<Vec<u8>> for Echo {
        type Response = Vec<u8>;
        type Future = future::Ready<tonic::Result<tonic::Response<Vec<u8>>>>;

        fn call(&mut self, request: tonic::Request<Vec<u8>>) -> Self::Future {
            let header = request.metadata().get(str::from_utf8(request.get_ref()).unwrap());
            let reply = header.map(|header| tonic::Response::new(header.as_bytes().to_vec()));
            future::ready(reply.ok_or_else(|| tonic::Status::not_found("no such header")))
        }
    }

    fn listen() -> (TcpIncoming, ConnectionArgs) {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let endpoint = Some(format!("http://{}", incoming.local_addr().unwrap()));
        (incoming, ConnectionArgs { endpoint, ..ConnectionArgs::default() })
    }

    fn echo() -> ConnectionArgs {
        let (incoming, args) = listen();
        tokio::spawn(Server::builder().serve_with_incoming(Echo, incoming));
        args
    }

    async fn send(args: &ConnectionArgs, method: &str, request: &str) -> Result<String, CallError> {
        let endpoint = krmgen_definition::Endpoint::default();
        let service = Clients::new(args).unwrap().service(&DescriptorPool::new(), &endpoint, None).unwrap();
        let reply = service.send(Call { method: format!("test.Echo.{method}"), request: request.into() }).await?;
        Ok(String::from_utf8(reply.response).unwrap())
    }

    #[tokio::test]
    async fn a_call_carries_its_agent_quota_project_and_deadline_and_no_token() {
        let args = ConnectionArgs { quota_project: Some("payer".into()), ..echo() };
        assert!(send(&args, "Header", "user-agent").await.unwrap().starts_with("krmgen/"));
        assert_eq!(send(&args, "Header", "x-goog-user-project").await.unwrap(), "payer");
        assert_eq!(send(&args, "Header", "grpc-timeout").await.unwrap(), "60000000u");
        assert_eq!(send(&args, "Header", "authorization").await, Err(CallError::new(Code::NotFound, "no such header")));
    }

    #[tokio::test]
    async fn no_call_is_sent_once_the_mandate_has_ended() {
        let (mandate, endpoint) = (Mandate::default(), krmgen_definition::Endpoint::default());
        let clients = Clients::new(&echo()).unwrap().limited(1, mandate.clone());
        let service = clients.service(&DescriptorPool::new(), &endpoint, None).unwrap();
        let call = Call { method: "test.Echo.Header".into(), request: "user-agent".into() };
        service.send(call.clone()).await.unwrap();
        mandate.end_at(Instant::now().into_std());
        assert_eq!(service.send(call).await.err().unwrap().message, "this manager is no longer the leader");
    }

    #[tokio::test]
    async fn a_call_with_no_answer_ends_at_its_deadline() {
        let args = ConnectionArgs { call_timeout: Some(Duration::from_millis(100)), ..echo() };
        assert_eq!(send(&args, "Hang", "").await.unwrap_err().code, Code::DeadlineExceeded);
    }

    #[tokio::test]
    async fn a_failed_connection_is_unavailable_and_names_the_endpoint() {
        let (incoming, args) = listen();
        tokio::spawn(futures::StreamExt::for_each(incoming, |_hung_up| async {}));
        let error = send(&args, "Header", "").await.unwrap_err();
        assert_eq!(error.code, Code::Unavailable, "{error}");
        assert!(!error.unsent, "a connection that opened may have carried the call");
        assert!(error.message.starts_with(&format!("the connection to {}", args.endpoint.unwrap())), "{error}");
    }
}
