//! What every call gets, whatever carries it: credentials, the budget, a deadline, metrics and the leader's fence.

use std::borrow::Cow;

use async_trait::async_trait;
use http::header::IF_MATCH;
use http::{HeaderMap, HeaderValue, Uri};
use krmgen_definition::{Definition, HttpRule, Input, RoutingParameter, Rpc, Transport};
use krmgen_kind::IdForm;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor};
use tokio::time::Instant;

use super::budget::Account;
use super::credentials::QUOTA_PROJECT_HEADER;
use super::grpc::routing;
use super::status::unsent;
use super::{Clients, host, rest};
use crate::hooks::find_method;
use crate::message;
use crate::telemetry::metrics;

/// The service of one resource.
pub struct Caller<'a> {
    pub(super) clients: &'a Clients,
    pub(super) definition: &'a Definition,
    pub(super) pool: &'a DescriptorPool,
    pub(super) url: Uri,
    /// The service's own host, where `url` has taken its place.
    pub(super) own_host: Option<HeaderValue>,
    pub(super) quota_project: Option<HeaderValue>,
    pub(super) account: Account,
}

#[async_trait]
impl Service for Caller<'_> {
    /// Repeats a read after a passing fault. A write may have landed, so only a fresh plan can repeat it.
    async fn send(&self, call: Call) -> Result<Reply, CallError> {
        if self.definition.only_reads(&call.method) {
            for retries in 0.. {
                let outcome = self.send_once(call.clone()).await;
                match outcome.as_ref().err().and_then(|error| self.clients.pause_after(error, retries)) {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None => return outcome,
                }
            }
        }
        self.send_once(call).await
    }
}

impl Caller<'_> {
    async fn send_once(&self, Call { method, request }: Call) -> Result<Reply, CallError> {
        let timeout = self.clients.shared.timeout;
        let started = Instant::now();
        let outcome = match tokio::time::timeout(timeout, self.exchange(&method, request)).await {
            Ok(Ok(response)) => Ok(response),
            // tonic enforces the deadline too, and calls that a cancellation.
            Ok(Err(error)) if error.code != Code::Cancelled || started.elapsed() < timeout => Err(error),
            _ => Err(CallError::new(
                Code::DeadlineExceeded,
                format!("{} did not answer {method} within {timeout:?} (--call-timeout)", self.url),
            )),
        };
        let code = outcome.as_ref().map_or_else(|error| error.code.as_str(), |_| "OK");
        metrics::call_took(&method, code, started.elapsed());
        if let Some(error) = outcome.as_ref().err().filter(|error| !error.unsent) {
            if error.code == Code::Unauthenticated {
                self.clients.credentials.rejected();
            }
            self.clients.budget.iter().for_each(|budget| budget.failed(&self.account, error, Instant::now().into()));
        }
        outcome.map(|response| Reply { method, response })
    }

    async fn exchange(&self, name: &str, request: Vec<u8>) -> Result<Vec<u8>, CallError> {
        let unknown = || unsent(CallError::new(Code::Internal, format!("the kind's protos have no method {name}")));
        let (shared, method) = (&self.clients.shared, find_method(self.pool, name));
        let rpc = self.rpc(name, method.as_ref());
        let (url, own_host) = self.place_of(&rpc).map_err(unsent)?;
        let server = (&url, &shared.trust);
        let mut headers: HeaderMap = self.clients.credentials.headers().await.map_err(unsent)?;
        headers.extend(self.quota_project.clone().map(|project| (QUOTA_PROJECT_HEADER, project)));
        let token = method.as_ref().and_then(|method| self.token(method, &rpc, &request));
        headers.extend(token.map(|token| (IF_MATCH, token)));
        match self.clients.transport(self.definition) {
            Transport::Grpc => {
                let routed = method.filter(|_| !rpc.routing.is_empty());
                let decoded = routed.and_then(|method| DynamicMessage::decode(method.input(), &*request).ok());
                if let Some(route) = decoded.and_then(|request| routing::header(&rpc.routing, &request)) {
                    headers.insert(routing::HEADER, route);
                }
                let call = shared.grpc.prepare(server, name, request).await.map_err(unsent)?;
                self.admit()?;
                call.send(headers, shared.timeout).await
            }
            Transport::Rest => {
                if let Some(host) = own_host {
                    headers.insert(rest::HOST_HEADER, host);
                }
                let method = method.ok_or_else(unknown)?;
                let escapes =
                    self.definition.identity.forms.iter().any(|form| form.pattern.id_form() == IdForm::Escaped);
                let call = shared.rest.prepare(server, (&method, &rpc.http), &request, escapes).map_err(unsent)?;
                self.admit()?;
                call.send(headers).await
            }
        }
    }

    /// The token in the body of `request`, for a service that looks for it in a header. A hook may have made the request.
    fn token(&self, method: &MethodDescriptor, rpc: &Rpc, request: &[u8]) -> Option<HeaderValue> {
        let token = rpc.token.as_ref().filter(|_| self.definition.protocol.token_in_header)?;
        let laid_out = self.definition.methods.all().find(|known| known.name == method.full_name())?;
        let path = message::join(laid_out.field_for(&Input::Body)?, token);
        message::text(&DynamicMessage::decode(method.input(), request).ok()?, &path)?.parse().ok()
    }

    /// The URL for a method, and the host whose place that has taken. A method of another API has a host of its own.
    fn place_of(&self, rpc: &Rpc) -> Result<(Uri, Option<HeaderValue>), CallError> {
        match (&rpc.host, &self.clients.endpoint) {
            (None, _) => Ok((self.url.clone(), self.own_host.clone())),
            (Some(own), Some(url)) => Ok((url.clone(), own.parse().ok())),
            (Some(own), None) => match host::parse_url(&format!("https://{own}")) {
                Ok(url) => Ok((url, None)),
                Err(_) => Err(CallError::new(Code::Internal, format!("`{own}` is not a host"))),
            },
        }
    }

    /// A hook may call a method of another kind, which the definition does not describe.
    fn rpc(&self, name: &str, method: Option<&MethodDescriptor>) -> Cow<'_, Rpc> {
        let declared =
            |method| Rpc { http: HttpRule::of(method), routing: RoutingParameter::of(method), ..Rpc::default() };
        let described = self.definition.protocol.methods.get(name);
        described.map_or_else(|| Cow::Owned(method.map(declared).unwrap_or_default()), Cow::Borrowed)
    }

    /// Comes as late as can be, since the token and the connection may have taken long.
    fn admit(&self) -> Result<(), CallError> {
        if !self.clients.fence.holds() {
            return Err(unsent(CallError::new(Code::Unavailable, "this manager is no longer the leader")));
        }
        self.clients.budget.iter().for_each(|budget| budget.charge(&self.account, Instant::now().into()));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;
    use std::task::{Context, Poll};
    use std::time::Duration;

    use futures::future::{self, BoxFuture};
    use tonic::body::Body;
    use tonic::transport::Server;
    use tonic::transport::server::TcpIncoming;

    use super::*;
    use crate::cloud::transport::ConnectionArgs;
    use crate::cloud::transport::grpc::codec::RawCodec;
    use crate::fence::LeaderFence;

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
        let (clients, definition, pool) = (Clients::new(args).unwrap(), Definition::default(), DescriptorPool::new());
        let service = clients.service(&definition, &pool, None).unwrap();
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
    async fn no_call_is_sent_once_the_fence_has_closed() {
        let (fence, definition, pool) = (LeaderFence::default(), Definition::default(), DescriptorPool::new());
        let clients = Clients::new(&echo()).unwrap().limited(1, fence.clone());
        let service = clients.service(&definition, &pool, None).unwrap();
        let call = Call { method: "test.Echo.Header".into(), request: "user-agent".into() };
        service.send(call.clone()).await.unwrap();
        fence.end_at(Instant::now().into_std());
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
