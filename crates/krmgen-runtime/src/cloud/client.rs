//! The calls for one object: requests go through the kind's hooks, and errors come back classified.

use std::collections::HashSet;

use async_trait::async_trait;
use krmgen_definition::{Method, Transport, UpdateStyle};
use krmgen_kind::ResourceName;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{Context, ErrorClass, Verb};
use prost_reflect::{DynamicMessage, Value};

use super::delivery::Delivery;
use super::rehearsal::Rehearsal;
use super::request::RequestBuilder;
use super::transport::rest::with_removals;
use super::transport::{Caller, Clients};
use super::{Failure, Inputs, Progress, Reader, reply};
use crate::catalog::LoadedKind;
use crate::k8s::{Object, json_at};
use crate::plan::{Annotations, Desired, Location, Secrets, is_tombstone, spec_path, stated_id, stated_name};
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
        let requests = RequestBuilder { kind, object, spec, resolved: desired.is_some() };
        Self { clients, kind, requests, secrets: desired.map(|desired| desired.secrets.clone()).unwrap_or_default() }
    }

    /// Also keeps these out of errors.
    pub fn hiding(mut self, secrets: &Secrets) -> Self {
        self.secrets.extend(secrets);
        self
    }

    /// Sends a create, an update or a delete.
    pub async fn write(&self, verb: Verb, method: &Method, inputs: Inputs<'_>) -> Result<Progress, Failure> {
        let sent = async { self.send(verb, self.write_request(method, inputs)?, inputs.location).await };
        sent.await.and_then(|reply| self.progress(verb, &reply, None)).map_err(|failure| failure.of_write(verb))
    }

    fn write_request(&self, method: &Method, inputs: Inputs<'_>) -> Result<Call, Failure> {
        let definition = &self.kind.definition;
        let sent = self.requests.method_at(method, inputs.location).map_err(Failure::unsent)?;
        let style = definition.protocol.methods.get(&sent.name).and_then(|rpc| rpc.update);
        let merges = style == Some(UpdateStyle::MergePatch) && self.clients.transport(definition) == Transport::Rest;
        let change = inputs.read.zip(inputs.body).filter(|_| merges);
        let patch = change.map(|(read, body)| with_removals(read, &self.own_share(body, inputs.mask), inputs.mask));
        self.requests.build(method, Inputs { body: patch.as_ref().or(inputs.body), ..inputs }).map_err(Failure::unsent)
    }

    /// `body` less what others may be changing. A merge patch keeps what it leaves out, and replaces a list that it holds.
    fn own_share(&self, body: &DynamicMessage, mask: &[String]) -> DynamicMessage {
        let (definition, mut body) = (&self.kind.definition, body.clone());
        // The document of a part has no spec.
        let only_masked = definition.layout.objects.is_empty() || definition.methods.mask.one_at_a_time;
        for field in self.kind.message.fields() {
            let mut sent = mask.iter().chain(definition.tokens()).chain(definition.identity.fields.keys());
            let is_sent = sent.any(|path| message::top_field(path) == field.name());
            if !is_sent && (only_masked || field.is_list() && spec_path(&definition.layout, field.name()).is_none()) {
                body.clear_field(&field);
            }
        }
        body
    }

    /// Has a write only validated. The inner error says why the service was not asked.
    pub async fn rehearse(
        &self,
        verb: Verb,
        method: &Method,
        inputs: Inputs<'_>,
    ) -> Result<Result<Progress, String>, Failure> {
        let call = self.write_request(method, inputs)?;
        let service = self.service(inputs.location.scope())?;
        let context = Context::new(inputs.location.name.as_ref(), self.requests.spec);
        let rehearsal = Rehearsal::of(self.kind, &service);
        let outcome = hooks::send(self.kind, context, verb, call, &rehearsal).await;
        match (outcome, rehearsal.gap()) {
            (Err(error), Some(gap)) if error.code == Code::Cancelled => Ok(Err(gap)),
            (Err(error), _) => Err(self.failure(verb, error)),
            (Ok(_), Some(gap)) => Ok(Err(gap)),
            (Ok(reply), None) => self.progress(verb, &reply, None).map(Ok),
        }
    }

    /// Asks once how an operation stands. An error says nothing of the operation itself.
    pub async fn poll(&self, verb: Verb, operation: &str, scope: Option<&ResourceName>) -> Result<Progress, Failure> {
        // A record may be from a time when the kind had operations.
        let Some(call) = self.poll_request(operation, scope)? else { return Ok(Progress::Expired) };
        match self.service(scope)?.send(call).await {
            Ok(reply) => self.progress(verb, &reply, Some(operation)),
            Err(error) if error.code == Code::NotFound => Ok(Progress::Expired),
            Err(error) => Err(self.failure(verb, error)),
        }
    }

    /// None if the kind has no operations.
    pub fn poll_request(&self, operation: &str, scope: Option<&ResourceName>) -> Result<Option<Call>, Failure> {
        let operation = reply::split_handle(operation).0;
        self.clients.tenant().admit_operation(operation).map_err(Failure::unsent)?;
        let Some(rules) = &self.kind.definition.protocol.operation else { return Ok(None) };
        let form = rules.name_form.as_ref().filter(|_| !operation.contains('/'));
        let whole = form.and_then(|form| {
            form.format(
                |variable| if form.id_variable() == Some(variable) { Some(operation) } else { scope?.get(variable) },
            )
            .ok()
        });
        let location = Location { name: None, parent: scope.cloned() };
        let name = whole.as_ref().map_or(operation, ResourceName::as_str);
        let call = self.requests.build(&rules.poll, Inputs { operation: Some(name), ..Inputs::at(&location) });
        call.map(Some).map_err(Failure::unsent)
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
        self.page_in(method, &reply.map_err(|error| self.failure(Verb::Get, error))?)
    }

    fn page_in(&self, method: &Method, reply: &Reply) -> Result<Page, Failure> {
        let mut page = reply::decode(self.kind, reply)?;
        if message::get(&page, "unreachable").is_some() {
            return Err(Failure::unreadable("the list is partial"));
        }
        let listed = method.items.as_ref().and_then(|path| message::holder(&mut page, path));
        let listed = listed.and_then(|(holder, field)| holder.get_field_mut(&field).as_list_mut().map(std::mem::take));
        let as_message = |item| if let Value::Message(item) = item { Some(item) } else { None };
        let items = listed.into_iter().flatten().filter_map(as_message).collect();
        Ok(Page { items, next: message::text(&page, self.kind.definition.protocol.next_page(&method.name)) })
    }

    /// Sends the Get. Where that lists, it reads pages until one has the resource.
    async fn fetch(&self, name: &ResourceName, location: &Location) -> Result<Option<DynamicMessage>, Failure> {
        let (get, identity) = (&self.kind.definition.methods.get, &self.kind.definition.identity);
        // The list may spell the parent in another way.
        let is_it =
            |item: &DynamicMessage| stated_name(identity, item).is_some_and(|it| stated_id(identity, &it) == name.id());
        let (mut tokens, mut token) = (HashSet::new(), None::<String>);
        loop {
            let call = self.requests.build(get, Inputs { page_token: token.as_deref(), ..Inputs::at(location) });
            let reply = match self.send(Verb::Get, call.map_err(Failure::unsent)?, location).await {
                Err(failure) if failure.class == ErrorClass::Absent => return Ok(None),
                reply => reply?,
            };
            let Some(items) = &get.items else {
                return reply::resource(self.kind, &reply, |error| self.failure(Verb::Get, error)).map(Some);
            };
            if get.names_one() {
                return reply::only_item(self.kind, &reply::decode(self.kind, &reply)?, items);
            }
            let page = self.page_in(get, &reply)?;
            match (page.items.into_iter().find(is_it), page.next) {
                (None, Some(next)) if tokens.insert(next.clone()) => token = Some(next),
                (None, Some(_)) => return Err(Failure::unreadable("its pages repeat")),
                (found, _) => return Ok(found),
            }
        }
    }

    /// Reads the added fields that other methods hold. One that the spec has no opinion on may be unavailable.
    async fn complete(&self, location: &Location, resource: &mut DynamicMessage) -> Result<(), Failure> {
        let (kind, requests) = (self.kind, &self.requests);
        if is_tombstone(kind, resource) {
            return Ok(());
        }
        for read in &kind.definition.methods.side_reads {
            let call = requests.build(&read.method, Inputs::at(location)).map_err(Failure::unsent)?;
            let path = spec_path(&kind.definition.layout, &read.field);
            let is_given = path.is_some_and(|path| json_at(requests.spec, path.trim_start_matches("spec.")).is_some());
            match self.send(Verb::Get, call, location).await {
                Ok(answer) => {
                    let answer = reply::decode(kind, &answer)?;
                    if message::text(&answer, "next_page_token").is_some() {
                        return Err(Failure::unreadable(format!("`{}` has more than one page", read.field)));
                    }
                    if let Some(value) = message::gather(&answer, &read.from) {
                        resource.try_set_field_by_name(&read.field, value).map_err(Failure::unreadable)?;
                    }
                }
                Err(failure) if is_given && requests.resolved => return Err(failure),
                Err(_) => {}
            }
        }
        Ok(())
    }

    fn service(&self, scope: Option<&ResourceName>) -> Result<Caller<'a>, Failure> {
        self.clients.service(&self.kind.definition, &self.kind.pool, scope).map_err(Failure::unsent)
    }

    async fn send(&self, verb: Verb, call: Call, location: &Location) -> Result<Reply, Failure> {
        let service = self.service(location.scope())?;
        let context = Context::new(location.name.as_ref(), self.requests.spec);
        let context = context.forced(Annotations::of(self.kind, self.requests.object).force_destroy() == Ok(true));
        let delivery = Delivery::to(&service);
        let outcome = hooks::send(self.kind, context, verb, call, &delivery).await;
        outcome.map_err(|error| self.failure(verb, delivery.settle(error)))
    }

    fn failure(&self, verb: Verb, error: CallError) -> Failure {
        Failure::new(self.kind, verb, error, self.requests.spec, &self.secrets)
    }

    fn progress(&self, verb: Verb, reply: &Reply, polled: Option<&str>) -> Result<Progress, Failure> {
        reply::progress(self.kind, reply, polled, |error| self.failure(verb, error).of_write(verb))
    }
}

#[async_trait]
impl Reader for Cloud<'_> {
    async fn get(&self, name: &ResourceName) -> Result<Option<DynamicMessage>, Failure> {
        let location = Location::of(name.clone());
        let Some(mut resource) = self.fetch(name, &location).await? else { return Ok(None) };
        self.complete(&location, &mut resource).await?;
        Ok(Some(resource))
    }
}
