//! How an operation is named and written, in the type that its API has for it.

use krmgen_definition::{Completion, Glob, HttpRule, Input, OperationRules, find_method};
use krmgen_kind::ResourceName;
use prost::Message;
use prost_reflect::{DynamicMessage, Kind as Type, MessageDescriptor, MethodDescriptor, ReflectMessage, Value};
use tonic_types::RpcStatusExt;

use super::store::ResourceId;
use crate::catalog::GET_OPERATION;
use crate::resource::Kind;
use crate::response::{Operation, Response};
use crate::{Code, contract, fields, project_number, rest, stable};

pub const LONGRUNNING: &str = "google.longrunning.Operation";

/// The name of a resource's `count`th operation: one that the method which polls it can take.
pub fn name(id: &ResourceId, count: u32) -> String {
    let under_resource = format!("{}/operations/{count}", id.name);
    let Some(rules) = &id.kind.definition.protocol.operation else { return under_resource };
    let number = stable::number(&[&under_resource, &id.kind.definition.message]);
    let holder = id.kind.message.parent_pool().get_message_by_name(&rules.message);
    if holder.and_then(|it| fields::descriptor(&it, &rules.name)).is_some_and(|it| it.kind() != Type::String) {
        return number[..9].to_owned();
    }
    let bare = format!("operation-{number}");
    // Services keep operations by location, and their clients refuse other names.
    let usual = match id.name.as_str().split('/').collect::<Vec<_>>()[..] {
        [containers, container, "locations", location, ..] => {
            format!("{containers}/{container}/locations/{location}/operations/{bare}")
        }
        _ => under_resource,
    };
    let bindings = match rules.poll.name.as_str() {
        GET_OPERATION => id.kind.definition.protocol.methods.get(GET_OPERATION).map(|rpc| rpc.http.clone()),
        own => find_method(id.kind.message.parent_pool(), own).map(|method| HttpRule::of(&method)),
    };
    let (bindings, field) = (bindings.unwrap_or_default(), rules.poll.field_for(&Input::Operation));
    let variables = bindings.iter().flat_map(|rule| rule.path.variables());
    let forms: Vec<_> = variables.filter(|(name, _)| Some(*name) == field).map(|(_, globs)| globs).collect();
    let has_scope = rules.poll.request.values().any(|input| matches!(input, Input::Variable(_)));
    let is_completed_by_client = rules.name_form.is_some() && rules.message != LONGRUNNING;
    if is_completed_by_client || has_scope || matches!(forms[..], [[Glob::One], ..]) {
        return bare;
    }
    if forms.is_empty() || forms.iter().any(|form| contract::fits(form, &usual)) {
        return usual;
    }
    let names = forms.iter().map(|form| fill(form, &id.name, &bare));
    names.min_by_key(|name| name.matches("/-/").count()).unwrap_or(usual)
}

/// A name of this form that ends in `last`. Each other id is the resource's in the same collection, else `-`.
fn fill(form: &[Glob], resource: &ResourceName, last: &str) -> String {
    let own: Vec<_> = resource.as_str().split('/').collect();
    let mut segments: Vec<&str> = Vec::new();
    for (index, glob) in form.iter().enumerate() {
        let same = own.windows(2).find(|pair| Some(&pair[0]) == segments.last());
        segments.push(match glob {
            Glob::Word(word) => word,
            _ if index + 1 == form.len() => last,
            _ => same.map_or("-", |pair| pair[1]),
        });
    }
    segments.join("/")
}

/// Whether a poll that gives the operation's name as `given` looks where the resource lies, as in its project and zone.
pub fn is_in_scope(id: &ResourceId, poll: &DynamicMessage, given: &str) -> bool {
    let Some(rules) = &id.kind.definition.protocol.operation else { return true };
    let agrees = |variable: &str, value: &str| {
        id.name.get(variable).is_none_or(|own| own == value || project_number(own) == value)
    };
    let in_name = |name: ResourceName| {
        name.values().all(|(variable, value)| Some(variable) == name.pattern().id_variable() || agrees(variable, value))
    };
    let in_fields = rules.poll.request.iter().all(|(field, input)| match input {
        Input::Variable(variable) => agrees(variable, &fields::text(poll, field).unwrap_or_default()),
        _ => true,
    });
    in_fields && rules.name_form.as_ref().is_none_or(|form| form.parse(given).is_ok_and(in_name))
}

/// The reply to a poll.
pub fn polled(kind: &Kind, resource: &ResourceName, operation: Operation) -> Response {
    let poll = kind.definition.protocol.operation.as_ref().map(|rules| rules.poll.name.as_str());
    match poll.and_then(|poll| find_method(kind.message.parent_pool(), poll)) {
        Some(poll) => reply(&poll, kind, resource, operation),
        None => Response::Operation(operation, kind.message.parent_pool().clone()),
    }
}

/// The reply of a method that starts or polls it. That is the operation, or holds it or its name in a field.
pub fn reply(method: &MethodDescriptor, kind: &Kind, resource: &ResourceName, operation: Operation) -> Response {
    let (pool, protocol, name) = (kind.message.parent_pool(), &kind.definition.protocol, operation.name.clone());
    let rules = protocol.operation.as_ref();
    let rules = rules.filter(|rules| rules.message != LONGRUNNING && method.output().full_name() != LONGRUNNING);
    let alone = match rules.and_then(|rules| Some((rules, pool.get_message_by_name(&rules.message)?))) {
        Some((rules, descriptor)) => Response::Message(own(rules, descriptor, kind, resource, &operation)),
        None => Response::Operation(operation, pool.clone()),
    };
    match protocol.methods.get(method.full_name()).map(|rpc| &rpc.completion) {
        Some(Completion::Operation(path)) if !path.is_empty() => {
            let mut reply = DynamicMessage::new(method.output());
            if held_at(&reply, path).is_some() {
                set_encoded(&mut reply, path, &alone.encode());
            } else {
                fields::set_text(&mut reply, path, &name);
            }
            Response::Message(reply)
        }
        _ => alone,
    }
}

fn own(
    rules: &OperationRules,
    descriptor: MessageDescriptor,
    kind: &Kind,
    resource: &ResourceName,
    operation: &Operation,
) -> DynamicMessage {
    let mut message = DynamicMessage::new(descriptor);
    fields::set_text(&mut message, &rules.name, &operation.name);
    let state = state(rules, &message.descriptor(), operation);
    fields::set_text(&mut message, &rules.state, &state);
    if operation.done && held_at(&message, &rules.state).is_some() {
        fields::set_text(&mut message, &format!("{}.seconds", rules.state), "1");
    }
    if let Some(error) = &operation.error {
        set_error(&mut message, rules, error);
    }
    match (&rules.target, rules.target_id.as_ref().and_then(|field| metadata(kind, field, resource))) {
        (Some(path), Some(metadata)) => set_encoded(&mut message, path, &metadata.encode_to_vec()),
        (Some(path), None) => set_target(&mut message, path, kind, resource, operation),
        (None, _) => {}
    }
    message
}

/// A message with the resource's id in the field of this full name.
fn metadata(kind: &Kind, field: &str, resource: &ResourceName) -> Option<prost_types::Any> {
    let (holder, field) = field.rsplit_once('.')?;
    let mut metadata = DynamicMessage::new(kind.message.parent_pool().get_message_by_name(holder)?);
    fields::set_text(&mut metadata, field, resource.id());
    Some(prost_types::Any { type_url: format!("type.googleapis.com/{holder}"), value: metadata.encode_to_vec() })
}

fn state(rules: &OperationRules, message: &MessageDescriptor, operation: &Operation) -> String {
    let failed = rules.failed.first().filter(|_| operation.error.is_some());
    match fields::descriptor(message, &rules.state).map(|field| field.kind()) {
        Some(Type::Bool) => operation.done.to_string(),
        Some(Type::Message(_)) => String::new(),
        _ if operation.done => failed.or(rules.done.first()).cloned().unwrap_or_default(),
        Some(Type::Enum(states)) if states.get_value_by_name("RUNNING").is_none() => {
            let mut names = states.values().filter(|state| state.number() != 0).map(|state| state.name().to_owned());
            names.find(|name| !rules.done.contains(name) && !rules.failed.contains(name)).unwrap_or_default()
        }
        _ => "RUNNING".to_owned(),
    }
}

fn set_error(message: &mut DynamicMessage, rules: &OperationRules, error: &tonic_types::Status) {
    if let Some(path) = &rules.error.status {
        set_encoded(message, path, &error.encode_to_vec());
    }
    if let Some(path) = &rules.error.http_code {
        fields::set_text(message, path, rest::http_status(error.code.into()).as_str());
    }
    let Some(path) = &rules.error.details else { return };
    let Some(field) = fields::descriptor(&message.descriptor(), path) else { return };
    let detail = match field.kind() {
        Type::Message(descriptor) => {
            let mut detail = DynamicMessage::new(descriptor);
            // The code is a name or a number, and takes the one that fits.
            fields::set_text(&mut detail, "code", &error.code.to_string());
            let reason = error.get_details_error_info().map(|info| info.reason);
            fields::set_text(&mut detail, "code", reason.as_deref().unwrap_or(Code::from(error.code).as_str()));
            fields::set_text(&mut detail, "message", &error.message);
            Value::Message(detail)
        }
        _ => Value::String(error.message.clone()),
    };
    fields::set(message, path, Some(if field.is_list() { Value::List(vec![detail]) } else { detail }));
}

/// A field of text holds a link, an id or a name, as it is called.
fn set_target(message: &mut DynamicMessage, path: &str, kind: &Kind, resource: &ResourceName, operation: &Operation) {
    match held_at(message, path) {
        Some(held) => {
            let Some(response) = &operation.response else { return };
            let is_any = held.full_name() == "google.protobuf.Any";
            set_encoded(message, path, &if is_any { response.encode_to_vec() } else { response.value.clone() });
        }
        None if path.ends_with("link") => {
            let host = kind.definition.endpoint.host.as_deref().unwrap_or("mock.example.com");
            fields::set_text(message, path, &format!("https://{host}/v1/{resource}"));
        }
        None => fields::set_text(message, path, if path.ends_with("id") { resource.id() } else { resource.as_str() }),
    }
}

fn set_encoded(message: &mut DynamicMessage, path: &str, bytes: &[u8]) {
    let decoded = held_at(message, path).and_then(|held| DynamicMessage::decode(held, bytes).ok());
    fields::set(message, path, decoded.map(Value::Message));
}

/// The type of the message at `path`, if one is there.
fn held_at(message: &DynamicMessage, path: &str) -> Option<MessageDescriptor> {
    fields::singular_message(&fields::descriptor(&message.descriptor(), path)?)
}
