//! Get and List.

use krmgen_definition::Input;
use prost_reflect::{DynamicMessage, MessageDescriptor, ReflectMessage, Value};
use tonic::Status;

use super::reply::Reply;
use super::store::ResourceId;
use super::{Cloud, absent, id_of};
use crate::faults::Injected;
use crate::fields;
use crate::request::{ANY, Request, invalid};
use crate::response::Response;

const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_PAGE_SIZE: usize = 1000;

/// A page token is one of these, and then the last name that was listed.
const AFTER_PAGE: &str = "after:";
const AFTER_EMPTY_PAGE: &str = "still-after:";

impl Cloud {
    pub(super) fn get(&mut self, request: &Request) -> Result<Reply, Status> {
        let id = id_of(request);
        // Reading does not undo a Delete.
        if id.kind.definition.methods.delete.is_none() || !self.store.has_existed(&id) {
            self.materialize(&id);
        }
        let found = self.store.get_mut(&id).and_then(|entry| entry.read().then(|| entry.message.clone()));
        if let Some(items) = &request.handler.method.items {
            let view = found.map(|resource| Value::Message(id.kind.view(&resource, &id.name, self.switches)));
            let mut reply = DynamicMessage::new(request.handler.descriptor.output());
            fields::set(&mut reply, items, Some(Value::List(view.into_iter().collect())));
            return Ok(Reply::Ready(Response::Message(reply)));
        }
        let mut resource = found.or_else(|| id.kind.vacant(&id.name)).ok_or_else(|| absent(&id))?;
        let sides = request.sides.iter().filter(|name| **name != id.name);
        for (field, value) in
            sides.filter_map(|name| self.store.named(name.as_str())).flat_map(|it| it.message.fields())
        {
            if !resource.has_field_by_name(field.name()) {
                fields::set(&mut resource, field.name(), Some(value.clone()));
            }
        }
        Ok(self.reply(request, Some(&resource)))
    }

    pub(super) fn side_read(&self, request: &Request, field: &str, from: &str) -> Result<Reply, Status> {
        let id = id_of(request);
        let entry = self.store.get(&id).ok_or_else(|| absent(&id))?;
        let mut reply = DynamicMessage::new(request.handler.descriptor.output());
        fields::scatter(&mut reply, from, fields::get(&entry.message, field).cloned());
        Ok(Reply::Ready(Response::Message(reply)))
    }

    pub(super) fn list(&mut self, request: &Request, faults: &Injected) -> Result<Reply, Status> {
        let size = page_size(request)?.min(faults.first(|fault| fault.page_size).unwrap_or(usize::MAX)).max(1);
        let token = request.text(&Input::PageToken, "page_token").unwrap_or_else(|| AFTER_PAGE.to_owned());
        let after = token.strip_prefix(AFTER_PAGE).or_else(|| token.strip_prefix(AFTER_EMPTY_PAGE));
        let after = after.ok_or_else(|| {
            invalid(&[request.field(&Input::PageToken, "page_token")], "the token is not from an earlier page")
        })?;

        let mut reply = DynamicMessage::new(request.handler.descriptor.output());
        let next = request.handler.kind.definition.protocol.next_page(&request.handler.method.name);
        let paged = fields::descriptor(&request.handler.descriptor.output(), next).is_some();
        if paged && token.starts_with(AFTER_PAGE) && faults.iter().any(|fault| fault.empty_pages) {
            fields::set_text(&mut reply, next, &format!("{AFTER_EMPTY_PAGE}{after}"));
            return Ok(Reply::Ready(Response::Message(reply)));
        }

        let mut page = self.members(request, after, if paged { size + 1 } else { usize::MAX });
        if paged && page.len() > size {
            page.truncate(size);
            fields::set_text(&mut reply, next, &format!("{AFTER_PAGE}{}", page[size - 1].name));
        }
        let field = request.handler.method.items.as_deref().unwrap_or_default();
        let listed = fields::descriptor(&request.handler.descriptor.output(), field).map(|field| field.kind());
        let items = page.iter().filter_map(|id| {
            let entry = self.store.get_mut(id)?;
            let view = entry.read().then(|| id.kind.view(&entry.message, &id.name, self.switches))?;
            Some(Value::Message(as_listed(view, listed.as_ref()?.as_message()?)))
        });
        fields::set(&mut reply, field, Some(Value::List(items.collect())));
        Ok(Reply::Ready(Response::Message(reply)))
    }

    fn members(&self, request: &Request, after: &str, limit: usize) -> Vec<ResourceId> {
        let wanted = &request.name;
        let fixed = wanted.as_str().split('/').take_while(|segment| *segment != ANY).collect::<Vec<_>>().join("/");
        let is_free = |(variable, value)| value == ANY || Some(variable) == wanted.pattern().id_variable();
        let show_deleted = request.flag("show_deleted") == Some(true);
        let members = self.store.starting_with(fixed).filter(|entry| {
            let name = &entry.id.name;
            name.as_str() > after
                && entry.id.kind.message == request.handler.kind.message
                && name.pattern().same_shape(wanted.pattern())
                && name.values().zip(wanted.values()).all(|((_, value), wanted)| is_free(wanted) || value == wanted.1)
                && (show_deleted || !entry.is_tombstone())
        });
        members.take(limit).map(|entry| entry.id.clone()).collect()
    }
}

/// A stub has those fields of the resource that it has a place for.
fn as_listed(resource: DynamicMessage, listed: &MessageDescriptor) -> DynamicMessage {
    if resource.descriptor() == *listed {
        return resource;
    }
    let mut stub = DynamicMessage::new(listed.clone());
    for (field, value) in resource.fields() {
        stub.try_set_field_by_name(field.name(), value.clone()).ok();
    }
    stub
}

fn page_size(request: &Request) -> Result<usize, Status> {
    match request.text(&Input::PageSize, "page_size").map(|size| size.parse::<usize>()) {
        None | Some(Ok(0)) => Ok(DEFAULT_PAGE_SIZE),
        Some(Ok(size)) => Ok(size.min(MAX_PAGE_SIZE)),
        Some(Err(_)) => Err(invalid(&[request.field(&Input::PageSize, "page_size")], "it must not be negative")),
    }
}
