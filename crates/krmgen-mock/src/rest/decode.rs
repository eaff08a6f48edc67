//! Puts a request together from a URL's variables, its query and a JSON body. Whatever the protos lack is refused.

use krmgen_definition::HttpBody;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, ReflectMessage, Value};
use serde_json::{Value as Json, json};
use tonic::Status;

use super::reply::Format;
use super::routes::{Match, Route};
use crate::fields;
use crate::request::{Sent, invalid};

/// What every Google API takes in a query, with or without a leading `$`. Only `alt` has an effect.
const SYSTEM_PARAMETERS: &[&str] =
    &["alt", "prettyPrint", "fields", "key", "access_token", "quotaUser", "userProject", ".xgafv"];

pub fn request(Match { route, variables }: &Match<'_>, query: &str, body: &[u8]) -> Result<(Sent, Format), Status> {
    let mut sent = from_body(route, body)?;
    let mut format = Format { enum_numbers: false, only_field: route.response_field.clone() };
    for (key, text) in form_urlencoded::parse(query.as_bytes()) {
        let system = key.strip_prefix('$').unwrap_or(&key);
        match proto_path(&route.input, &key).filter(|path| is_in_query(route, path)) {
            Some(path) => set(&mut sent.message, &path, &text)?,
            None if system == "alt" => format.enum_numbers = wants_enum_numbers(&text)?,
            None if SYSTEM_PARAMETERS.contains(&system) => {}
            None => return Err(invalid(&[&key], "the method has no such query parameter")),
        }
    }
    for (path, text) in variables {
        set(&mut sent.message, path, text)?;
    }
    Ok((sent, format))
}

fn wants_enum_numbers(alt: &str) -> Result<bool, Status> {
    match alt {
        "json" => Ok(false),
        "json;enum-encoding=int" => Ok(true),
        _ => Err(invalid(&["alt"], "the mock answers only in JSON")),
    }
}

fn is_in_query(route: &Route, path: &str) -> bool {
    let is_in_body = match &route.rule.body {
        HttpBody::None => false,
        HttpBody::Rest => true,
        HttpBody::Field(field) => fields::within(path, field),
    };
    !is_in_body && route.rule.path.variables().all(|(field, _)| field != path)
}

fn from_body(route: &Route, body: &[u8]) -> Result<Sent, Status> {
    let unreadable = |error: serde_json::Error| Status::invalid_argument(format!("the body is not valid: {error}"));
    let given = Some(body).filter(|body| !body.trim_ascii().is_empty()).map(serde_json::from_slice::<Json>);
    let mut json = match (given.transpose().map_err(unreadable)?, &route.rule.body) {
        (None, _) => json!({}),
        (Some(empty), HttpBody::None) if empty == json!({}) => empty,
        (Some(_), HttpBody::None) => return Err(Status::invalid_argument("the method takes no body")),
        (Some(whole), HttpBody::Rest) => whole,
        (Some(part), HttpBody::Field(field)) => field.rsplit('.').fold(part, |inner, name| json!({ name: inner })),
    };
    let merge_patch = route.merges.then(|| json.clone());
    if merge_patch.is_some() {
        drop_removed_keys(&mut json, &route.input);
    }
    // Services take a mask in either case, and the JSON parser only in one.
    let take_mask = |field: FieldDescriptor| {
        let members = json.as_object_mut()?;
        let key =
            [field.json_name(), field.name()].into_iter().find(|key| members.get(*key).is_some_and(Json::is_string))?;
        Some((field.name().to_owned(), members.remove(key)?))
    };
    let masks: Vec<_> = route.input.fields().filter(is_mask).filter_map(take_mask).collect();
    let mut message = DynamicMessage::deserialize(route.input.clone(), json).map_err(unreadable)?;
    for (field, paths) in masks {
        set(&mut message, &field, paths.as_str().unwrap_or_default())?;
    }
    Ok(Sent { message, merge_patch })
}

/// In a merge patch, `null` removes a key from a map. The message has no way to say that.
fn drop_removed_keys(json: &mut Json, message: &MessageDescriptor) {
    let is_struct = message.full_name() == "google.protobuf.Struct";
    let Some(members) = json.as_object_mut() else { return };
    members.retain(|_, value| !(is_struct && value.is_null()));
    for (key, value) in members {
        let field = fields::by_either_name(message, key);
        match field.as_ref().map(FieldDescriptor::kind) {
            _ if is_struct => drop_removed_keys(value, message),
            Some(Kind::Message(entry)) if entry.is_map_entry() => {
                let Some(entries) = value.as_object_mut() else { continue };
                entries.retain(|_, value| !value.is_null());
                if let Kind::Message(held) = entry.map_entry_value_field().kind() {
                    entries.values_mut().for_each(|value| drop_removed_keys(value, &held));
                }
            }
            Some(Kind::Message(inner)) => drop_removed_keys(value, &inner),
            _ => {}
        }
    }
}

fn is_mask(field: &FieldDescriptor) -> bool {
    fields::singular_message(field).is_some_and(|held| held.full_name() == "google.protobuf.FieldMask")
}

/// A query's key as a dotted path of proto names.
fn proto_path(message: &MessageDescriptor, key: &str) -> Option<String> {
    let (head, rest) = key.split_once('.').map_or((key, None), |(head, rest)| (head, Some(rest)));
    let field = fields::by_either_name(message, head)?;
    match rest {
        Some(rest) => Some(fields::join(field.name(), &proto_path(&fields::singular_message(&field)?, rest)?)),
        None => Some(field.name().to_owned()),
    }
}

/// Sets the field at `path`, or adds to it if it is a list.
fn set(message: &mut DynamicMessage, path: &str, text: &str) -> Result<(), Status> {
    let field = fields::descriptor(&message.descriptor(), path);
    let field = field.ok_or_else(|| invalid(&[path], "the request has no such field"))?;
    let json = as_json(&field, text);
    let json = json!({ field.name(): if field.is_list() { json!([json]) } else { json } });
    let holder = DynamicMessage::deserialize(field.parent_message().clone(), json);
    let mut value = holder.map_err(|error| invalid(&[path], &error.to_string()))?.get_field(&field).into_owned();
    match (&mut value, fields::get(message, path)) {
        (Value::List(added), Some(Value::List(earlier))) => drop(added.splice(..0, earlier.iter().cloned())),
        (Value::Message(mask), _) if is_mask(&field) => {
            let paths = text.split_terminator(',').map(|path| Value::String(snake_case(path)));
            fields::set(mask, "paths", Some(Value::List(paths.collect())));
        }
        _ => {}
    }
    fields::set(message, path, Some(value));
    Ok(())
}

/// Proto JSON takes every scalar as a string, but for a flag and an enum's number.
fn as_json(field: &FieldDescriptor, text: &str) -> Json {
    let is_flag = |kind: &Kind| match kind {
        Kind::Message(wrapper) => wrapper.full_name() == "google.protobuf.BoolValue",
        kind => *kind == Kind::Bool,
    };
    match field.kind() {
        _ if is_mask(field) => "".into(),
        kind if is_flag(&kind) => text.to_lowercase().parse::<bool>().map_or_else(|_| text.into(), Json::from),
        Kind::Enum(_) => text.parse::<i32>().map_or_else(|_| text.into(), Json::from),
        _ => text.into(),
    }
}

fn snake_case(path: &str) -> String {
    let lowered = |c: char| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_lowercase()]);
    path.chars().flat_map(lowered).collect()
}
