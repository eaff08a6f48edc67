//! A call that the service answers when an operation has ended, or after a while.

use std::sync::Arc;

use krmgen_definition::{HttpRule, Transport, find_method};
use krmgen_kind::ResourceName;
use krmgen_kind::call::{Call, CallError, Code, Reply};

use super::transport::Clients;
use super::{Cloud, Failure, Progress, reply};
use crate::catalog::LoadedKind;
use crate::k8s::Object;

/// It keeps nothing of the object, since it may last for long.
pub struct WaitCall {
    clients: Clients,
    kind: Arc<LoadedKind>,
    scope: Option<ResourceName>,
    /// The full name of the method whose request and reply it has.
    poll: String,
    call: Call,
}

impl WaitCall {
    /// None unless the kind has such a method on its transport.
    pub fn new(
        clients: &Clients,
        (kind, object): (Arc<LoadedKind>, &Object),
        operation: &str,
        scope: Option<ResourceName>,
    ) -> Option<Self> {
        let mut call = Cloud::new(clients, &kind, object, None).poll_request(operation, scope.as_ref()).ok()??;
        let wait = find_method(&kind.pool, kind.definition.protocol.wait_for(&call.method)?)?;
        let poll = std::mem::replace(&mut call.method, wait.full_name().to_owned());
        let is_carried = clients.transport(&kind.definition) == Transport::Grpc || !HttpRule::of(&wait).is_empty();
        is_carried.then(|| Self { clients: clients.clone(), kind, scope, poll, call })
    }

    /// Whether the operation has ended. Fails if the service will not wait for it.
    pub async fn send(self) -> Result<bool, CallError> {
        let Self { clients, kind, scope, poll, call } = self;
        let Ok(service) = clients.service(&kind.definition, &kind.pool, scope.as_ref()) else { return Ok(false) };
        let Some(response) = service.hold(call).await? else { return Ok(false) };
        let failed = |error: CallError| Failure::unreadable(error);
        let progress = reply::progress(&kind, &Reply { method: poll, response }, Some(""), failed);
        let progress = progress.map_err(|failure| CallError::new(Code::Internal, failure.to_string()))?;
        Ok(!matches!(progress, Progress::Pending(_)))
    }
}
