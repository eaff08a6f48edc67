//! What every call gets, whatever carries it: credentials, the budget, a deadline, metrics and the leader's fence.

use std::borrow::Cow;
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::OptionFuture;
use http::header::IF_MATCH;
use http::{HeaderMap, HeaderValue};
use krmgen_definition::{Definition, HttpRule, Input, RoutingParameter, Rpc, Transport, find_method};
use krmgen_kind::IdForm;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor};
use tokio::time::Instant;

use super::budget::Account;
use super::credentials::QUOTA_PROJECT_HEADER;
use super::grpc::routing;
use super::places::Place;
use super::pool::Connections;
use super::status::unsent;
use super::{Clients, headers, rest};
use crate::message;
use crate::telemetry::metrics;
use crate::worker::off_turn;

/// The service of one resource.
pub struct Caller<'a> {
    pub(super) clients: &'a Clients,
    pub(super) definition: &'a Definition,
    pub(super) pool: &'a DescriptorPool,
    pub(super) place: Place<'a>,
    pub(super) quota_project: Option<HeaderValue>,
    pub(super) account: Option<Arc<Account>>,
}

#[async_trait]
impl Service for Caller<'_> {
    async fn send(&self, call: Call) -> Result<Reply, CallError> {
        // A future that is handed to another is stored twice, unless it is boxed.
        off_turn(Box::pin(self.send_with_retries(call))).await
    }
}

impl Caller<'_> {
    /// Sends a call whose answer the service holds back. None if that has not come by the deadline.
    ///
    /// Its time says nothing of the service's health, so it counts only towards the rate of calls.
    pub async fn hold(&self, call: Call) -> Result<Option<Vec<u8>>, CallError> {
        if let Some(account) = &self.account
            && account.call().await.is_err()
        {
            return Ok(None);
        }
        match tokio::time::timeout(self.clients.shared.timeout, Box::pin(self.exchange(call))).await {
            Ok(Err(error)) if matches!(error.code, Code::Cancelled | Code::DeadlineExceeded) => Ok(None),
            answer => answer.ok().transpose(),
        }
    }

    /// Repeats a read after a passing fault. A write may have landed, so only a fresh plan can repeat it.
    async fn send_with_retries(&self, call: Call) -> Result<Reply, CallError> {
        if self.definition.only_reads(&call.method) {
            for retries in 0.. {
                let outcome = self.send_once(call.clone()).await;
                let error = outcome.as_ref().err();
                match error.and_then(|error| self.clients.pause_after(error, retries)) {
                    Some(pause) => tokio::time::sleep(pause).await,
                    None if retries == 0 && error.is_some_and(|error| self.gets_new_token_after(error)) => {}
                    None => return outcome,
                }
            }
        }
        self.send_once(call).await
    }

    fn gets_new_token_after(&self, error: &CallError) -> bool {
        is_rejection(error) && self.clients.identity.uses_oauth2(self.place.audience)
    }

    async fn send_once(&self, call: Call) -> Result<Reply, CallError> {
        let method = call.method.clone();
        let timeout = self.clients.shared.timeout;
        let under_way = OptionFuture::from(self.account.as_deref().map(Account::call)).await.transpose()?;
        let started = Instant::now();
        let outcome = match tokio::time::timeout(timeout, self.exchange(call)).await {
            Ok(Ok(response)) => Ok(response),
            // tonic enforces the deadline too, and calls that a cancellation.
            Ok(Err(error)) if error.code != Code::Cancelled || started.elapsed() < timeout => Err(error),
            _ => Err(CallError::new(
                Code::DeadlineExceeded,
                format!("{} did not answer {method} within {timeout:?} (--call-timeout)", self.place.url),
            )),
        };
        let code = outcome.as_ref().map_or_else(|error| error.code.as_str(), |_| "OK");
        metrics::call_took(&method, code, started.elapsed());
        if let Some(call) = under_way {
            call.ended(outcome.as_ref().err(), !self.clients.retries);
        }
        outcome.map(|response| Reply { method, response })
    }

    /// Sends the call with its credentials, and takes those out of what the service says of it.
    async fn exchange(&self, call: Call) -> Result<Vec<u8>, CallError> {
        let Clients { shared, identity, .. } = self.clients;
        let method = find_method(self.pool, &call.method);
        let rpc = self.rpc(&call.method, method.as_ref());
        let place = match &rpc.host {
            Some(host) => Cow::Owned(shared.places.of_method(&self.definition.endpoint, host).map_err(unsent)?),
            None => Cow::Borrowed(&self.place),
        };
        let audience = place.audience;
        let connections = if audience.is_plain_text { Arc::clone(&shared.plain_text) } else { identity.connections() };
        let mut headers = identity.headers(audience, &connections).await.map_err(unsent)?;
        headers.extend(self.quota_project.clone().map(|project| (QUOTA_PROJECT_HEADER, project)));
        let token = method.as_ref().and_then(|method| self.token(method, &rpc, &call.request));
        headers.extend(token.map(|token| (IF_MATCH, token)));
        headers::add_from_hook(&mut headers, &call.headers, audience.is_plain_text).map_err(unsent)?;

        match self.carry(call, (method, &rpc), (&place, &connections), headers.clone()).await {
            Ok(response) => Ok(response),
            Err(error) => {
                if is_rejection(&error) {
                    identity.rejected(audience, &headers).await;
                }
                Err(headers::redacted(error, &headers))
            }
        }
    }

    async fn carry(
        &self,
        Call { method: name, request, .. }: Call,
        (method, rpc): (Option<MethodDescriptor>, &Rpc),
        (place, connections): (&Place<'_>, &Connections),
        mut headers: HeaderMap,
    ) -> Result<Vec<u8>, CallError> {
        let unknown = || unsent(CallError::new(Code::Internal, format!("the kind's protos have no method {name}")));
        let server = (&place.url, &connections.tls);
        match self.clients.transport(self.definition) {
            Transport::Grpc => {
                let routed = method.filter(|_| !rpc.routing.is_empty());
                let decoded = routed.and_then(|method| DynamicMessage::decode(method.input(), &*request).ok());
                if let Some(route) = decoded.and_then(|request| routing::header(&rpc.routing, &request)) {
                    headers.entry(routing::HEADER).or_insert(route);
                }
                let call = connections.grpc.prepare(server, &name, request).await.map_err(unsent)?;
                self.admit()?;
                call.send(headers, self.clients.shared.timeout).await
            }
            Transport::Rest => {
                if let Some(host) = &place.own_host {
                    headers.insert(rest::HOST_HEADER, host.clone());
                }
                let method = method.ok_or_else(unknown)?;
                let escapes =
                    self.definition.identity.forms.iter().any(|form| form.pattern.id_form() == IdForm::Escaped);
                let call = connections.rest.prepare(server, (&method, &rpc.http), &request, escapes).map_err(unsent)?;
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
        Ok(())
    }
}

fn is_rejection(error: &CallError) -> bool {
    error.code == Code::Unauthenticated && !error.unsent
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
    use crate::cloud::transport::grpc::codec::RawCodec;
    use crate::cloud::transport::{Budget, ConnectionArgs};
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
        let endpoint = vec![format!("http://{}", incoming.local_addr().unwrap())];
        (incoming, ConnectionArgs { endpoint, ..ConnectionArgs::default() })
    }

    fn echo() -> ConnectionArgs {
        let (incoming, args) = listen();
        tokio::spawn(Server::builder().serve_with_incoming(Echo, incoming));
        args
    }

    async fn send(args: &ConnectionArgs, method: &str, request: &str) -> Result<String, CallError> {
        let (clients, definition, pool) =
            (Clients::new(args, Vec::new).unwrap(), Definition::default(), DescriptorPool::new());
        let service = clients.service(&definition, &pool, None).unwrap();
        let reply = service.send(Call::encoded(&format!("test.Echo.{method}"), request.into())).await?;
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
    async fn a_namespaces_payer_comes_before_the_managers() {
        let (definition, pool) = (Definition::default(), DescriptorPool::new());
        let clients =
            Clients::new(&ConnectionArgs { quota_project: Some("payer".into()), ..echo() }, Vec::new).unwrap();
        let name = "projects/{project}".parse::<krmgen_kind::NamePattern>().unwrap().parse("projects/own").unwrap();
        for (clients, expected) in
            [(clients.clone().charging("team").unwrap(), "team"), (clients.charging_each_project(), "own")]
        {
            let service = clients.service(&definition, &pool, Some(&name)).unwrap();
            let reply = service.send(Call::encoded("test.Echo.Header", "x-goog-user-project".into())).await.unwrap();
            assert_eq!(reply.response, expected.as_bytes());
        }
    }

    #[tokio::test]
    async fn a_hooks_headers_survive_an_edit_and_its_secrets_stay_off_plain_text() {
        let (definition, pool) = (Definition::default(), DescriptorPool::new());
        let clients = Clients::new(&echo(), Vec::new).unwrap();
        let service = clients.service(&definition, &pool, None).unwrap();
        let call = Call::new("test.Echo.Header", &()).header("X-Reason", "old").header("x-reason", "new");
        let call = call.secret_header("x-key", "hush").header("Authorization", "hush").edit(|(): &mut ()| {}).unwrap();
        let read = async |name: &str| service.send(Call { request: name.into(), ..call.clone() }).await;
        assert_eq!(read("x-reason").await.unwrap().response, b"new");
        for name in ["x-key", "authorization"] {
            assert_eq!(read(name).await.err().unwrap().code, Code::NotFound);
        }
    }

    #[tokio::test]
    async fn no_call_is_sent_once_the_fence_has_closed() {
        let (fence, definition, pool) = (LeaderFence::default(), Definition::default(), DescriptorPool::new());
        let clients = Clients::new(&echo(), Vec::new).unwrap().limited(Budget::new(1, None, 1).into(), fence.clone());
        let service = clients.service(&definition, &pool, None).unwrap();
        let call = Call::encoded("test.Echo.Header", "user-agent".into());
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
        assert!(error.message.starts_with(&format!("the connection to {}", args.endpoint[0])), "{error}");
    }
}
