//! The service as a hook sees it while a write is only validated. No call through it can change anything.

use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use krmgen_definition::{Input, find_method};
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use prost::Message;
use prost_reflect::DynamicMessage;

use crate::catalog::LoadedKind;
use crate::{lock, message};

/// Lies beneath the hooks, so that none can undo what it does.
pub struct Rehearsal<'a> {
    service: &'a dyn Service,
    kind: &'a LoadedKind,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    validated: bool,
    withheld: Option<String>,
}

impl<'a> Rehearsal<'a> {
    pub fn of(kind: &'a LoadedKind, service: &'a dyn Service) -> Self {
        Self { service, kind, seen: Mutex::default() }
    }

    /// Why the service has not judged the write, whatever the hook made of that.
    pub fn gap(self) -> Option<String> {
        match self.seen.into_inner().unwrap_or_else(PoisonError::into_inner) {
            Seen { withheld: Some(method), .. } => Some(format!("a hook calls {method}, which may write")),
            Seen { validated, .. } => (!validated).then(|| "a hook does not send the call".to_owned()),
        }
    }

    /// The request with its `validate_only` set. None unless the kind's definition vouches for that field.
    fn disarmed(&self, call: &Call) -> Option<Vec<u8>> {
        let methods = &self.kind.definition.methods;
        let undelete = methods.soft_delete.iter().flat_map(|marker| &marker.undelete);
        let routes = methods.routes.iter().map(|route| &route.method);
        let mut writes = methods.create.iter().chain(&methods.update).chain(routes).chain(undelete);
        let field = writes.find(|method| method.name == call.method)?.field_for(&Input::ValidateOnly)?;
        let input = find_method(&self.kind.pool, &call.method)?.input();
        let mut request = DynamicMessage::decode(input, call.request.as_slice()).ok()?;
        message::set_json(&mut request, field, true.into())?;
        Some(request.encode_to_vec())
    }
}

#[async_trait]
impl Service for Rehearsal<'_> {
    async fn send(&self, call: Call) -> Result<Reply, CallError> {
        if self.kind.definition.only_reads(&call.method) {
            return self.service.send(call).await;
        }
        let Some(request) = self.disarmed(&call) else {
            lock(&self.seen).withheld = Some(short_name(&call.method).to_owned());
            let mut error = CallError::new(Code::Cancelled, "the call is not sent, since it cannot be only validated");
            error.unsent = true;
            return Err(error);
        };
        lock(&self.seen).validated = true;
        self.service.send(Call { request, ..call }).await
    }
}

/// A method's name without its service's.
pub fn short_name(method: &str) -> &str {
    method.rsplit('.').next().unwrap_or(method)
}
