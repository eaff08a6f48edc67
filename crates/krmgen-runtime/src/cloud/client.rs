//! The calls for one object: requests go through the kind's hooks, and errors come back classified.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use krmgen_definition::Method;
use krmgen_kind::ResourceName;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{Context, ErrorClass, Verb};
use prost_reflect::{DynamicMessage, MessageDescriptor, ReflectMessage, Value};

use super::delivery::Delivery;
use super::operation::{GetOperationRequest, OPERATION_MESSAGE, Operation, POLL_METHOD};
use super::rehearsal::Rehearsal;
use super::request::RequestBuilder;
use super::transport::{Clients, call_error};
use super::{Failure, Inputs, Progress, Reader};
use crate::catalog::LoadedKind;
use crate::plan::{Desired, Location, Object, Secrets, stated_name};
use crate::{hooks, message};

pub struct Cloud<'a> {
    clients: &'a Clients,
    kind: &'a LoadedKind,
    requests: RequestBuilder<'a>,
    secrets: Secrets,
}

pub struct Page {
    pub items: Vec<DynamicMessage>,
    /// The token of the next page.
    pub next: Option<String>,
}

impl<'a> Cloud<'a> {
    /// Without `desired`, as when deleting, hooks and request options get the spec as it stands.
    pub fn new(clients: &'a Clients, kind: &'a LoadedKind, object: &'a Object, desired: Option<&'a Desired>) -> Self {
        let spec = desired.map_or(object.spec(), |desired| &desired.spec);
        let force_destroy = object.force_destroy(kind) == Ok(true);
        let requests = RequestBuilder { kind, spec, resolved: desired.is_some(), force_destroy };
        Self { clients, kind, requests, secrets: desired.map(|desired| desired.secrets.clone()).unwrap_or_default() }
    }

    /// Also keeps these out of errors.
    pub fn hiding(mut self, secrets: &Secrets) -> Self {
        self.secrets.extend(secrets);
        self
    }

    /// Sends a create, an update or a delete.
    pub async fn write(&self, verb: Verb, method: &Method, inputs: Inputs<'_>) -> Result<Progress, Failure> {
        let call = self.requests.build(method, inputs).map_err(Failure::unsent)?;
        let reply = self.send(verb, call, inputs.location).await?;
        self.written(verb, &reply)
    }

    /// Has a write only validated. The inner error says why the service was not asked.
    pub async fn rehearse(
        &self,
        verb: Verb,
        method: &Method,
        inputs: Inputs<'_>,
    ) -> Result<Result<Progress, String>, Failure> {
        let call = self.requests.build(method, inputs).map_err(Failure::unsent)?;
        let service = self.service(inputs.location.scope())?;
        let context = Context::new(inputs.location.name.as_ref(), self.requests.spec);
        let rehearsal = Rehearsal::of(self.kind, service.as_ref());
        let outcome = hooks::send(self.kind, context, verb, call, &rehearsal).await;
        match (outcome, rehearsal.gap()) {
            (Err(error), Some(gap)) if error.code == Code::Cancelled => Ok(Err(gap)),
            (Err(error), _) => Err(self.failure(verb, error)),
            (Ok(_), Some(gap)) => Ok(Err(gap)),
            (Ok(reply), None) => self.written(verb, &reply).map(Ok),
        }
    }

    fn written(&self, verb: Verb, reply: &Reply) -> Result<Progress, Failure> {
        match self.output(reply) {
            Some(output) if output.full_name() == OPERATION_MESSAGE => self.progress(verb, reply, None),
            output => Ok(Progress::Done(output.and_then(|output| self.name_in(output, &reply.response)))),
        }
    }

    /// Asks once how an operation stands. An error says nothing of the operation itself.
    pub async fn poll(&self, verb: Verb, operation: &str, scope: Option<&ResourceName>) -> Result<Progress, Failure> {
        self.clients.tenant().admit_operation(operation).map_err(Failure::unsent)?;
        let method = self.kind.definition.protocol.operation.as_ref().map_or(POLL_METHOD, |rules| &rules.poll.name);
        let call = Call::new(method, &GetOperationRequest { name: operation.to_owned() });
        match self.service(scope)?.send(call).await {
            Ok(reply) => self.progress(verb, &reply, Some(operation)),
            Err(error) if error.code == Code::NotFound => Ok(Progress::Expired),
            Err(error) => Err(self.failure(verb, error)),
        }
    }

    /// The resources under the parent that `keep` picks, from all pages.
    pub async fn list(
        &self,
        method: &Method,
        inputs: Inputs<'_>,
        keep: impl Fn(&DynamicMessage) -> bool,
    ) -> Result<Vec<DynamicMessage>, Failure> {
        let (mut kept, mut tokens, mut token) = (Vec::new(), HashSet::new(), None::<String>);
        loop {
            let page = self.page(method, Inputs { page_token: token.as_deref(), ..inputs }).await?;
            kept.extend(page.items.into_iter().filter(&keep));
            token = page.next;
            match &token {
                None => return Ok(kept),
                Some(token) if !tokens.insert(token.clone()) => return Err(Failure::unreadable("its pages repeat")),
                Some(_) => {}
            }
        }
    }

    pub async fn page(&self, method: &Method, inputs: Inputs<'_>) -> Result<Page, Failure> {
        let call = self.requests.build(method, inputs).map_err(Failure::unsent)?;
        let reply = self.service(inputs.location.scope())?.send(call).await;
        let mut page = self.decode(&reply.map_err(|error| self.failure(Verb::Get, error))?)?;
        if message::get(&page, "unreachable").is_some() {
            return Err(Failure::unreadable("the list is partial"));
        }
        let listed = method.items.as_ref().and_then(|path| message::holder(&mut page, path));
        let listed = listed.and_then(|(holder, field)| holder.get_field_mut(&field).as_list_mut().map(std::mem::take));
        let as_message = |item| if let Value::Message(item) = item { Some(item) } else { None };
        let items = listed.into_iter().flatten().filter_map(as_message).collect();
        Ok(Page { items, next: message::text(&page, "next_page_token") })
    }

    fn service(&self, scope: Option<&ResourceName>) -> Result<Arc<dyn Service>, Failure> {
        self.clients.service(&self.kind.pool, &self.kind.definition.endpoint, scope).map_err(Failure::unsent)
    }

    async fn send(&self, verb: Verb, call: Call, location: &Location) -> Result<Reply, Failure> {
        let service = self.service(location.scope())?;
        let context = Context::new(location.name.as_ref(), self.requests.spec);
        let delivery = Delivery::to(service.as_ref());
        let outcome = hooks::send(self.kind, context, verb, call, &delivery).await;
        outcome.map_err(|error| self.failure(verb, delivery.settle(error)))
    }

    fn failure(&self, verb: Verb, error: CallError) -> Failure {
        Failure::new(self.kind, verb, error, self.requests.spec, &self.secrets)
    }

    fn output(&self, reply: &Reply) -> Option<MessageDescriptor> {
        hooks::find_method(&self.kind.pool, &reply.method).map(|method| method.output())
    }

    fn decode(&self, reply: &Reply) -> Result<DynamicMessage, Failure> {
        let output = self.output(reply).ok_or_else(|| Failure::unreadable(format!("no method {}", reply.method)))?;
        DynamicMessage::decode(output, reply.response.as_slice()).map_err(Failure::unreadable)
    }

    /// The reply itself, or the resource that it wraps.
    fn resource_in(&self, reply: DynamicMessage) -> Option<DynamicMessage> {
        let is_resource = |message: &DynamicMessage| message.descriptor() == self.kind.message;
        if is_resource(&reply) {
            return Some(reply);
        }
        reply.fields().filter_map(|(_, value)| value.as_message()).find(|inner| is_resource(inner)).cloned()
    }

    fn name_in(&self, message: MessageDescriptor, encoded: &[u8]) -> Option<String> {
        let resource = self.resource_in(DynamicMessage::decode(message, encoded).ok()?)?;
        stated_name(&self.kind.definition.identity, &resource)
    }

    fn progress(&self, verb: Verb, reply: &Reply, polled: Option<&str>) -> Result<Progress, Failure> {
        let operation: Operation = reply.decode().map_err(|error| Failure::unreadable(error.message))?;
        if let Some(status) = operation.error.filter(|status| operation.done && status.code != 0) {
            return Ok(Progress::Failed(self.failure(verb, call_error(status.code, status.message, &status.details))));
        }
        if operation.done {
            return Ok(Progress::Done(operation.response.and_then(|response| {
                let message = self.kind.pool.get_message_by_name(response.type_url.rsplit('/').next()?)?;
                self.name_in(message, &response.value)
            })));
        }
        let name = polled.map_or(operation.name, str::to_owned);
        Ok(if name.is_empty() { Progress::Expired } else { Progress::Pending(name) })
    }
}

#[async_trait]
impl Reader for Cloud<'_> {
    async fn get(&self, name: &ResourceName) -> Result<Option<DynamicMessage>, Failure> {
        let location = Location::of(name.clone());
        let call = self.requests.build(&self.kind.definition.methods.get, Inputs::at(&location));
        match self.send(Verb::Get, call.map_err(Failure::unsent)?, &location).await {
            Ok(reply) => {
                self.resource_in(self.decode(&reply)?).map(Some).ok_or_else(|| Failure::unreadable("no resource"))
            }
            Err(failure) if failure.class == ErrorClass::Absent => Ok(None),
            Err(failure) => Err(failure),
        }
    }
}
