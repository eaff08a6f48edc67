//! Dynamic messages: dotted paths, canonical JSON, and the fields that a typed hook drops.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
pub use krmgen_definition::element_kind;
use prost::Message;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MapKey, MessageDescriptor, ReflectMessage, Value};
use serde_json::Value as Json;

/// Whether `path` is `ancestor` or lies beneath it.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// `path` with one more step.
pub fn join(path: &str, step: &str) -> String {
    let dot = if path.is_empty() || step.is_empty() { "" } else { "." };
    [path, dot, step].concat()
}

/// The first step of a dotted path.
pub fn top_field(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}

/// Whether values of this message are compared and replaced whole, as durations and wrappers are.
pub fn is_opaque(message: &MessageDescriptor) -> bool {
    message.package_name() == "google.protobuf" && message.name() != "Empty"
}

/// The other arms of the oneof that holds `field`.
pub fn other_arms(field: &FieldDescriptor) -> Vec<FieldDescriptor> {
    field.containing_oneof().map(|oneof| oneof.fields().filter(|arm| arm != field).collect()).unwrap_or_default()
}

pub fn key_text(key: &MapKey) -> String {
    match key {
        MapKey::Bool(key) => key.to_string(),
        MapKey::I32(key) => key.to_string(),
        MapKey::I64(key) => key.to_string(),
        MapKey::U32(key) => key.to_string(),
        MapKey::U64(key) => key.to_string(),
        MapKey::String(key) => key.clone(),
    }
}

/// The field at a path through singular messages, and its value, if it is set.
pub fn get(message: &DynamicMessage, path: &str) -> Option<(FieldDescriptor, Value)> {
    let (first, rest) = path.split_once('.').map_or((path, None), |(first, rest)| (first, Some(rest)));
    let field = message.descriptor().get_field_by_name(first).filter(|field| message.has_field(field))?;
    let value = message.get_field(&field);
    match rest {
        Some(rest) => get(value.as_message()?, rest),
        None => Some((field, value.into_owned())),
    }
}

/// The value at a path, or for one such as `items.name`, the list of that field of each element.
pub fn gather(message: &DynamicMessage, path: &str) -> Option<Value> {
    let of_each = || {
        let (list, inner) = path.split_once('.')?;
        let Value::List(elements) = get(message, list)?.1 else { return None };
        Some(Value::List(elements.iter().filter_map(|element| Some(get(element.as_message()?, inner)?.1)).collect()))
    };
    of_each().or_else(|| Some(get(message, path)?.1))
}

/// The string, number, enum or timestamp at a path, as text.
pub fn text(message: &DynamicMessage, path: &str) -> Option<String> {
    let (field, value) = get(message, path)?;
    Some(match to_json(&value, &element_kind(&field)) {
        Json::String(text) => text,
        other => other.to_string(),
    })
}

/// The message that holds the last field of a path, with its ancestors made as needed, and that field.
pub fn holder<'a>(message: &'a mut DynamicMessage, path: &str) -> Option<(&'a mut DynamicMessage, FieldDescriptor)> {
    if let Some((first, rest)) = path.split_once('.') {
        return holder(message.get_field_by_name_mut(first)?.as_message_mut()?, rest);
    }
    let field = message.descriptor().get_field_by_name(path)?;
    Some((message, field))
}

/// Sets the field at a path from proto JSON. None if there is no such field, or the value does not fit it.
pub fn set_json(message: &mut DynamicMessage, path: &str, json: Json) -> Option<()> {
    let (holder, field) = holder(message, path)?;
    let members = Json::from_iter([(field.name(), json)]);
    let parsed = DynamicMessage::deserialize(holder.descriptor(), members).ok()?;
    holder.try_set_field(&field, parsed.get_field(&field).into_owned()).ok()
}

/// Clears the field at a path, and makes no ancestor.
pub fn clear(message: &mut DynamicMessage, path: &str) {
    if get(message, path).is_some()
        && let Some((holder, field)) = holder(message, path)
    {
        holder.clear_field(&field);
    }
}

/// Canonical proto JSON. Unlike the encoding it is the same for equal values, and has no unknown fields.
pub fn to_json(value: &Value, kind: &Kind) -> Json {
    let float = |text: String| text.parse::<serde_json::Number>().map_or(Json::String(text), Json::Number);
    match value {
        Value::Bool(value) => Json::from(*value),
        Value::I32(value) => Json::from(*value),
        Value::U32(value) => Json::from(*value),
        Value::I64(value) => Json::from(value.to_string()),
        Value::U64(value) => Json::from(value.to_string()),
        Value::F32(value) => float(value.to_string()),
        Value::F64(value) => float(value.to_string()),
        Value::String(value) => Json::from(value.as_str()),
        Value::Bytes(value) => Json::from(BASE64_STANDARD.encode(value)),
        Value::EnumNumber(number) => {
            let known = kind.as_enum().and_then(|values| values.get_value(*number));
            let name = known.map(|value| value.name().to_owned()).or_else(|| krmgen_kind::new_enums::name_of(*number));
            name.map_or(Json::from(*number), Json::from)
        }
        Value::Message(message) => message_to_json(message),
        Value::List(items) => items.iter().map(|item| to_json(item, kind)).collect(),
        Value::Map(entries) => {
            sorted(entries.iter().map(|(key, value)| (key_text(key), to_json(value, kind))).collect())
        }
    }
}

pub fn message_to_json(message: &DynamicMessage) -> Json {
    // An `Any` of a type that we lack has no JSON of its own, and is shown by its fields.
    if is_opaque(&message.descriptor())
        && let Ok(json) = serde_json::to_value(message)
    {
        return sorted(json);
    }
    let members = message.fields();
    members.map(|(field, value)| (field.json_name().to_owned(), to_json(value, &element_kind(&field)))).collect()
}

fn sorted(mut json: Json) -> Json {
    json.sort_all_objects();
    json
}

/// Puts back into `edited` the fields of `original` that our protos do not declare.
pub fn restore_unknown(original: &DynamicMessage, edited: &mut DynamicMessage) {
    if edited.unknown_fields().next().is_none() {
        let mut encoded = Vec::new();
        original.unknown_fields().for_each(|field| field.encode(&mut encoded));
        // These bytes were decoded once already, as fields of this same message.
        edited.merge(encoded.as_slice()).ok();
    }
    for (field, value) in edited.fields_mut() {
        if original.has_field(&field) {
            restore_value(&original.get_field(&field), value);
        }
    }
}

fn restore_value(original: &Value, edited: &mut Value) {
    match (original, edited) {
        (Value::Message(original), Value::Message(edited)) => restore_unknown(original, edited),
        (Value::Map(originals), Value::Map(entries)) => {
            for (key, edited) in entries {
                if let Some(original) = originals.get(key) {
                    restore_value(original, edited);
                }
            }
        }
        (Value::List(originals), Value::List(items)) => restore_list(originals, items),
        _ => {}
    }
}

/// A hook may sort or filter a list, so elements are matched by content. Those that it edited are matched in order,
/// if it added and removed none.
fn restore_list(originals: &[Value], items: &mut [Value]) {
    let messages = originals.iter().filter_map(Value::as_message);
    let mut unmatched: Vec<_> = messages.map(|original| (message_to_json(original), original)).collect();
    let mut edited = Vec::new();
    for item in items.iter_mut().filter_map(Value::as_message_mut) {
        let content = message_to_json(item);
        match unmatched.iter().position(|(candidate, _)| *candidate == content) {
            Some(index) => restore_unknown(unmatched.remove(index).1, item),
            None => edited.push(item),
        }
    }
    if unmatched.len() == edited.len() {
        unmatched.into_iter().zip(edited).for_each(|((_, original), item)| restore_unknown(original, item));
    }
}
