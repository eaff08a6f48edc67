//! Replies, in the type that each method declares.

use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, MethodDescriptor, ReflectMessage, Value};
use prost_types::Any;

use super::operation_type::{self, LONGRUNNING};
use super::{Cloud, id_of};
use crate::catalog::Verb;
use crate::fields;
use crate::request::Request;
use crate::response::{Operation, Response};

#[derive(Clone)]
pub enum Reply {
    Ready(Response),
    /// By name, so that a replay shows how it stands by then.
    Operation(String),
}

pub fn is_long_running(request: &Request) -> bool {
    let handler = &request.handler;
    handler.descriptor.output().full_name() == LONGRUNNING
        || handler.kind.definition.protocol.is_long_running(&handler.method.name)
}

/// For a create whose reply has an issued value beside the resource: where, and the value's field.
pub fn issues_within(request: &Request) -> Option<(&String, &String)> {
    let issued = request.handler.kind.definition.issued.as_ref().filter(|_| request.handler.verb == Verb::Create)?;
    Some((issued.within.as_ref()?, &issued.field))
}

impl Cloud {
    /// A reply that needs no polling.
    pub(super) fn reply(&self, request: &Request, stored: Option<&DynamicMessage>) -> Reply {
        let mut response = self.response(request, stored);
        if let (Some((path, field)), Some(stored), Response::Message(reply)) =
            (issues_within(request), stored, &mut response)
            && let Some(holder) =
                fields::descriptor(&reply.descriptor(), path).and_then(|it| fields::singular_message(&it))
        {
            let mut view = self.view(request, stored);
            let value = view.take_field_by_name(field);
            let mut holder = wrap(view, request, &holder);
            fields::set(&mut holder, field, value);
            fields::set(reply, path, Some(Value::Message(holder)));
        }
        Reply::Ready(response)
    }

    fn response(&self, request: &Request, stored: Option<&DynamicMessage>) -> Response {
        if is_long_running(request) {
            let (handler, operation) = (&request.handler, self.finished_operation(request));
            return operation_type::reply(&handler.descriptor, &handler.kind, &request.name, operation);
        }
        let view = stored.map(|stored| self.view(request, stored));
        let output = request.handler.descriptor.output();
        let message = view.map_or_else(|| DynamicMessage::new(output.clone()), |view| wrap(view, request, &output));
        Response::Message(message)
    }

    /// An issued value is in the reply to a create, and is never stored.
    fn view(&self, request: &Request, stored: &DynamicMessage) -> DynamicMessage {
        let kind = &request.handler.kind;
        let mut view = kind.view(stored, &request.name, self.switches);
        if let Some(issued) = kind.definition.issued.as_ref().filter(|_| request.handler.verb == Verb::Create) {
            fields::set_text(&mut view, &issued.field, &format!("issued for {}", request.name));
        }
        view
    }

    /// Its response holds nothing but the name of the resource, unless it answers a Get.
    pub(super) fn finished_operation(&self, request: &Request) -> Operation {
        let (kind, method) = (&request.handler.kind, &request.handler.descriptor);
        let pool = method.parent_pool();
        let read = self.store.get(&id_of(request)).filter(|_| request.handler.verb == Verb::Get);
        let mut named = read.map_or_else(|| DynamicMessage::new(kind.message.clone()), |entry| entry.message.clone());
        kind.set_name(&mut named, &request.name);
        let named = self.view(request, &named);

        let usual =
            if request.handler.verb == Verb::Delete { "google.protobuf.Empty" } else { kind.message.full_name() };
        let response_type = declared_type(method, "response_type").unwrap_or_else(|| usual.to_owned());
        let response =
            pool.get_message_by_name(&response_type).map(|output| wrap(named, request, &output).encode_to_vec());

        let metadata_type = declared_type(method, "metadata_type").and_then(|name| pool.get_message_by_name(&name));
        let metadata = metadata_type.map(|descriptor| {
            let mut metadata = DynamicMessage::new(descriptor.clone());
            fields::set_text(&mut metadata, "target", request.name.as_str());
            any(descriptor.full_name(), metadata.encode_to_vec())
        });
        let response = Some(any(&response_type, response.unwrap_or_default()));
        Operation { name: String::new(), metadata, done: true, error: None, response }
    }
}

/// An `output` that is the resource, or holds it or its name, or has no place for it.
fn wrap(resource: DynamicMessage, request: &Request, output: &MessageDescriptor) -> DynamicMessage {
    let message = &request.handler.kind.message;
    if output == message {
        return resource;
    }
    let mut wrapper = DynamicMessage::new(output.clone());
    if let Some(field) = output.fields().find(|field| fields::singular_message(field).as_ref() == Some(message)) {
        wrapper.set_field(&field, Value::Message(resource));
    } else if let Some(field) = output.fields().find(|field| field.json_name().eq_ignore_ascii_case(message.name())) {
        fields::set(&mut wrapper, field.name(), Some(Value::String(request.name.to_string())));
    }
    wrapper
}

/// The full name of a type in the method's `operation_info`.
fn declared_type(method: &MethodDescriptor, field: &str) -> Option<String> {
    let info = fields::option(&method.options(), "google.longrunning.operation_info")?;
    let name = fields::text(info.as_message()?, field)?;
    Some(if name.contains('.') { name } else { fields::join(method.parent_service().package_name(), &name) })
}

fn any(type_name: &str, value: Vec<u8>) -> Any {
    Any { type_url: format!("type.googleapis.com/{type_name}"), value }
}
