//! Finds the resource, or the operation, in a reply.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use krmgen_definition::{Completion, IdSource, OperationError, OperationRules, find_method};
use krmgen_kind::call::{CallError, Code, Reply};
use prost_reflect::{DynamicMessage, FieldDescriptor, ReflectMessage, Value};
use prost_types::Any;

use super::transport::rest::json;
use super::{Failure, Made, Progress, operation};
use crate::catalog::LoadedKind;
use crate::message;
use crate::plan::stated_name;

pub fn decode(kind: &LoadedKind, reply: &Reply) -> Result<DynamicMessage, Failure> {
    let method = find_method(&kind.pool, &reply.method);
    let method = method.ok_or_else(|| Failure::unreadable(format!("no method {}", reply.method)))?;
    DynamicMessage::decode(method.output(), reply.response.as_slice()).map_err(Failure::unreadable)
}

/// The resource in the reply to a Get. That may be a standard operation which has ended.
pub fn resource(
    kind: &LoadedKind,
    reply: &Reply,
    failure: impl FnOnce(CallError) -> Failure,
) -> Result<DynamicMessage, Failure> {
    let message = decode(kind, reply)?;
    if message.descriptor().full_name() != "google.longrunning.Operation" {
        return resource_in(kind, message).ok_or_else(|| Failure::unreadable("no resource"));
    }
    let error = OperationError { status: Some("error".into()), ..OperationError::default() };
    let rules = OperationRules { state: "done".into(), error, ..OperationRules::default() };
    let unfinished = || Err(CallError::new(Code::Unavailable, "the service is still preparing the resource"));
    operation::outcome(&rules, &message).unwrap_or_else(unfinished).map_err(failure)?;
    let response = message::get(&message, "response").and_then(|(_, any)| any.as_message()?.transcode_to::<Any>().ok());
    let response = response.ok_or_else(|| Failure::unreadable("no resource"))?;
    DynamicMessage::decode(kind.message.clone(), response.value.as_slice()).map_err(Failure::unreadable)
}

/// The resource in the reply to a Get that lists, whose request has asked for this one alone.
pub fn only_item(kind: &LoadedKind, page: &DynamicMessage, items: &str) -> Result<Option<DynamicMessage>, Failure> {
    let items = message::get(page, items).map(|(_, items)| items);
    let is_partial = ["next_page_token", "unreachable"].iter().any(|field| message::get(page, field).is_some());
    match items.as_ref().and_then(Value::as_list).unwrap_or_default() {
        [] if is_partial => Err(Failure::unreadable("the list is partial")),
        [] => Ok(None),
        [only] => Ok(only.as_message().cloned()),
        _ => Err(Failure::unreadable(format!("it lists more than one {}", kind.message.name()))),
    }
}

/// The reply itself, or the resource that it wraps.
fn resource_in(kind: &LoadedKind, reply: DynamicMessage) -> Option<DynamicMessage> {
    let is_resource = |message: &DynamicMessage| message.descriptor() == kind.message;
    if is_resource(&reply) {
        return Some(reply);
    }
    reply.fields().filter_map(|(_, value)| value.as_message()).find(|inner| is_resource(inner)).cloned()
}

/// How far a write has come, by its own reply or by that to a poll of the operation `polled`.
pub fn progress(
    kind: &LoadedKind,
    reply: &Reply,
    polled: Option<&str>,
    failure: impl FnOnce(CallError) -> Failure,
) -> Result<Progress, Failure> {
    let (protocol, message) = (&kind.definition.protocol, decode(kind, reply)?);
    if let Some(made) = issued_beside(kind, reply, &message) {
        return Ok(Progress::Done(Some(made)));
    }
    let in_reply = protocol.methods.get(&reply.method).and_then(|rpc| message::text(&message, rpc.id.as_ref()?));
    let id = in_reply.or_else(|| split_handle(polled?).1.map(str::to_owned));
    let by_id = || id.clone().map(|name| Made { name, issued: None });
    let Some(rules) = &protocol.operation else { return Ok(Progress::Done(made_in(kind, message).or_else(by_id))) };
    let handle = match protocol.methods.get(&reply.method).map(|rpc| &rpc.completion) {
        Some(Completion::Operation(path)) if !path.is_empty() => message::get(&message, path).map(|(_, value)| value),
        // A hook's reply may be that of any method.
        _ if message.descriptor().full_name() == rules.message => Some(Value::Message(message)),
        _ => return Ok(Progress::Done(made_in(kind, message).or_else(by_id))),
    };
    let name = match handle {
        Some(Value::Message(operation)) => match operation::outcome(rules, &operation) {
            Some(Ok(())) => return Ok(Progress::Done(by_id().or_else(|| target(kind, rules, &operation)))),
            Some(Err(error)) => return Ok(Progress::Failed(Failure { in_operation: true, ..failure(error) })),
            None => message::text(&operation, &rules.name),
        },
        Some(Value::String(name)) => Some(name),
        _ => None,
    };
    let name = name.filter(|name| !name.is_empty());
    let handle = name.map(|name| id.as_ref().map_or(name.clone(), |id| format!("{name}{FOR}{id}")));
    let unknown = || by_id().map_or(Progress::Expired, |made| Progress::Done(Some(made)));
    Ok(polled.map(str::to_owned).or(handle).map_or_else(unknown, Progress::Pending))
}

/// Where only the reply to a create has the id, it is stored with the operation's name, after this.
const FOR: &str = " for ";

/// The name of the operation, and the id of what it makes if only the create has told that.
pub fn split_handle(handle: &str) -> (&str, Option<&str>) {
    handle.split_once(FOR).map_or((handle, None), |(name, id)| (name, Some(id)))
}

fn made_in(kind: &LoadedKind, message: DynamicMessage) -> Option<Made> {
    let resource = resource_in(kind, message)?;
    Some(Made { name: stated_name(&kind.definition.identity, &resource)?, issued: issued_in(kind, &resource) })
}

fn issued_in(kind: &LoadedKind, holder: &DynamicMessage) -> Option<String> {
    match message::get(holder, &kind.definition.issued.as_ref()?.field)?.1 {
        Value::String(text) => Some(BASE64_STANDARD.encode(text)),
        value => Some(BASE64_STANDARD.encode(value.as_bytes()?)),
    }
}

/// No poll would give the value again, so the create counts as done even if its reply has an operation too.
fn issued_beside(kind: &LoadedKind, reply: &Reply, message: &DynamicMessage) -> Option<Made> {
    kind.definition.methods.create.as_ref().filter(|create| create.name == reply.method)?;
    let (_, holder) = message::get(message, kind.definition.issued.as_ref()?.within.as_ref()?)?;
    let holder = holder.as_message()?;
    Some(Made { issued: issued_in(kind, holder), ..made_in(kind, holder.clone())? })
}

/// The resource that a finished operation was about.
fn target(kind: &LoadedKind, rules: &OperationRules, operation: &DynamicMessage) -> Option<Made> {
    let identity = &kind.definition.identity;
    match message::get(operation, rules.target.as_ref()?)?.1 {
        Value::Message(any) if any.descriptor().full_name() == "google.protobuf.Any" => {
            let held = unpack(kind, &any.transcode_to().ok()?)?;
            let in_metadata = |field: &String| {
                message::text(&held, field.strip_prefix(held.descriptor().full_name())?.strip_prefix('.')?)
            };
            let by_id = rules.target_id.as_ref().and_then(in_metadata).map(|name| Made { name, issued: None });
            let named = named_in(kind, &held);
            by_id.or_else(|| made_in(kind, held)).or(named)
        }
        Value::Message(resource) => made_in(kind, resource),
        // The target of a child's operation is often its parent.
        Value::String(text) => {
            let is_id = identity.id == IdSource::Server && !text.contains('/');
            (is_id || identity.parse(&text).is_ok()).then_some(Made { name: text, issued: None })
        }
        _ => None,
    }
}

/// A response may hold only the resource's name, in a field that is called after its message.
fn named_in(kind: &LoadedKind, response: &DynamicMessage) -> Option<Made> {
    let is_for_it = |field: &FieldDescriptor| field.json_name().eq_ignore_ascii_case(kind.message.name());
    let name = response.fields().find(|(field, _)| is_for_it(field))?.1.as_str()?;
    kind.definition.identity.parse(name).is_ok().then(|| Made { name: name.to_owned(), issued: None })
}

/// An imported API's `Any` names the package that the service has, which its Discovery document does not tell.
fn unpack(kind: &LoadedKind, any: &Any) -> Option<DynamicMessage> {
    let type_name = any.type_url.rsplit('/').next()?;
    if let Some(descriptor) = kind.pool.get_message_by_name(type_name) {
        return DynamicMessage::decode(descriptor, any.value.as_slice()).ok();
    }
    // A document may put the words of the package before a message's name.
    let is_resource = kind.message.name().ends_with(type_name.rsplit('.').next().filter(|name| !name.is_empty())?);
    json::decode(&kind.message, json::encode_any(&kind.pool, any)).ok().filter(|_| is_resource)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cloud::transport::testing::compile;
    use crate::plan::tests::fixture::{Case, NAME};

    #[test]
    fn a_get_that_lists_finds_one_resource_or_none_and_never_guesses() {
        let kind = Case::new(json!({})).kind;
        let pool = compile(
            "message Item { string id = 1; } message Page { repeated Item items = 1; string next_page_token = 2; }",
        );
        let found = |page| {
            let page = json::decode(&pool.get_message_by_name("Page").unwrap(), page).unwrap();
            only_item(&kind, &page, "items").ok().map(|item| item.and_then(|item| message::text(&item, "id")))
        };
        assert_eq!(found(json!({"items": [{"id": "a"}]})), Some(Some("a".into())));
        assert_eq!(found(json!({})), Some(None));
        assert_eq!(found(json!({"nextPageToken": "more"})), None);
        assert_eq!(found(json!({"items": [{"id": "a"}, {"id": "b"}]})), None);
    }

    #[test]
    fn the_resource_is_found_under_a_package_that_the_protos_lack() {
        let kind = Case::new(json!({})).kind;
        let any = compile("message Other {}").get_message_by_name("google.protobuf.Any").unwrap();
        let name_as = |type_name: &str| {
            let response =
                json::decode(&any, json!({"@type": format!("example.com/inner.v1.{type_name}"), "name": NAME}));
            made_in(&kind, unpack(&kind, &response.unwrap().transcode_to().unwrap())?).map(|made| made.name)
        };
        assert_eq!(name_as(kind.message.name()).as_deref(), Some(NAME));
        assert_eq!(name_as("Receipt"), None);
    }
}
