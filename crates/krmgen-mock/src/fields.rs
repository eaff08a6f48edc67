//! Reading and writing dynamic messages by dotted path.

use std::borrow::Cow;

use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, ReflectMessage, Value};

/// The value at `path`, if it is set.
pub fn get<'a>(message: &'a DynamicMessage, path: &str) -> Option<&'a Value> {
    if let Some((head, rest)) = path.split_once('.') {
        return get(get(message, head)?.as_message()?, rest);
    }
    match message.get_field_by_name(path)? {
        Cow::Borrowed(value) if message.has_field_by_name(path) => Some(value),
        _ => None,
    }
}

/// Where a path of a request leads. One that starts with a list of one message goes on in that message.
pub fn enter_list<'m, 'p>(request: &'m DynamicMessage, path: &'p str) -> (&'m DynamicMessage, &'p str) {
    let inner = path.split_once('.').and_then(|(list, rest)| match get(request, list)?.as_list()? {
        [only] => Some((only.as_message()?, rest)),
        _ => None,
    });
    inner.unwrap_or((request, path))
}

/// The field that such a path names.
pub fn request_descriptor(request: &MessageDescriptor, path: &str) -> Option<FieldDescriptor> {
    descriptor(request, path).or_else(|| {
        let (list, rest) = path.split_once('.')?;
        descriptor(request.get_field_by_name(list).filter(FieldDescriptor::is_list)?.kind().as_message()?, rest)
    })
}

/// Sets or clears the field at `path`. A value of another type changes nothing.
pub fn set(message: &mut DynamicMessage, path: &str, value: Option<Value>) {
    match (path.split_once('.'), value) {
        (None, None) => message.clear_field_by_name(path),
        (None, Some(value)) => drop(message.try_set_field_by_name(path, value)),
        (Some((head, _)), None) if !message.has_field_by_name(head) => {}
        (Some((head, rest)), value) => {
            if let Some(Value::Message(inner)) = message.get_field_by_name_mut(head) {
                set(inner, rest, value);
            }
        }
    }
}

/// Like [`set`], but a path such as `items.name` makes an element for each value of a list.
pub fn scatter(message: &mut DynamicMessage, path: &str, value: Option<Value>) {
    let (list, inner) = path.split_once('.').unwrap_or_default();
    let held = message.descriptor().get_field_by_name(list).filter(FieldDescriptor::is_list).map(|field| field.kind());
    let (Some(Kind::Message(held)), Some(Value::List(values))) = (held, &value) else {
        return set(message, path, value);
    };
    let element = |value: &Value| {
        let mut element = DynamicMessage::new(held.clone());
        set(&mut element, inner, Some(value.clone()));
        Value::Message(element)
    };
    set(message, list, Some(Value::List(values.iter().map(element).collect())));
}

pub fn copy(from: &DynamicMessage, to: &mut DynamicMessage, path: &str) {
    set(to, path, get(from, path).cloned());
}

/// The field at `path`, through singular messages.
pub fn descriptor(message: &MessageDescriptor, path: &str) -> Option<FieldDescriptor> {
    match path.split_once('.') {
        Some((head, rest)) => descriptor(&singular_message(&message.get_field_by_name(head)?)?, rest),
        None => message.get_field_by_name(path),
    }
}

/// JSON and queries may spell a field either way.
pub fn by_either_name(message: &MessageDescriptor, name: &str) -> Option<FieldDescriptor> {
    message.get_field_by_json_name(name).or_else(|| message.get_field_by_name(name))
}

pub fn singular_message(field: &FieldDescriptor) -> Option<MessageDescriptor> {
    field.kind().as_message().filter(|_| !field.is_list() && !field.is_map()).cloned()
}

/// The scalar at `path` as text, unless it is unset or empty.
pub fn text(message: &DynamicMessage, path: &str) -> Option<String> {
    let text = match get(message, path)? {
        Value::String(text) => text.clone(),
        Value::Bytes(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::I32(number) => number.to_string(),
        Value::I64(number) => number.to_string(),
        Value::U32(number) => number.to_string(),
        Value::U64(number) => number.to_string(),
        Value::EnumNumber(number) => {
            let value = descriptor(&message.descriptor(), path)?.kind().as_enum()?.get_value(*number);
            value.map_or_else(|| number.to_string(), |value| value.name().to_owned())
        }
        Value::Message(wrapper) if is_well_known(&wrapper.descriptor()) => text(wrapper, "value")?,
        _ => return None,
    };
    Some(text).filter(|text| !text.is_empty())
}

/// Sets the scalar at `path`, if `text` can be read as its type.
pub fn set_text(message: &mut DynamicMessage, path: &str, text: &str) {
    let Some(field) = descriptor(&message.descriptor(), path) else { return };
    let value = match field.kind() {
        Kind::String => Some(Value::String(text.to_owned())),
        Kind::Bytes => Some(Value::Bytes(text.to_owned().into())),
        Kind::Bool => text.parse().ok().map(Value::Bool),
        Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => text.parse().ok().map(Value::I32),
        Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => text.parse().ok().map(Value::I64),
        Kind::Uint32 | Kind::Fixed32 => text.parse().ok().map(Value::U32),
        Kind::Uint64 | Kind::Fixed64 => text.parse().ok().map(Value::U64),
        Kind::Float => text.parse().ok().map(Value::F32),
        Kind::Double => text.parse().ok().map(Value::F64),
        Kind::Enum(values) => values.get_value_by_name(text).map(|value| Value::EnumNumber(value.number())),
        Kind::Message(_) => return set_text(message, &format!("{path}.value"), text),
    };
    if value.is_some() {
        set(message, path, value);
    }
}

pub fn join(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.to_owned() } else { format!("{prefix}.{name}") }
}

/// Whether `path` is `ancestor` or lies beneath it.
pub fn within(path: &str, ancestor: &str) -> bool {
    path.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The arms of the oneof that `field` is declared in. None for a plain or `optional` field.
pub fn arms(field: &FieldDescriptor) -> Option<Vec<FieldDescriptor>> {
    let oneof = field.containing_oneof().filter(|_| !field.field_descriptor_proto().proto3_optional())?;
    Some(oneof.fields().collect())
}

pub fn is_well_known(message: &MessageDescriptor) -> bool {
    message.package_name() == "google.protobuf"
}

/// Calls `visit` with each field, set or not, and its proto path. Where that returns true, goes on into the messages
/// that the field holds.
pub fn walk(
    message: &mut DynamicMessage,
    prefix: &str,
    visit: &mut dyn FnMut(&mut DynamicMessage, &FieldDescriptor, &str) -> bool,
) {
    let descriptor = message.descriptor();
    if is_well_known(&descriptor) {
        return;
    }
    for field in descriptor.fields() {
        let path = join(prefix, field.name());
        if visit(message, &field, &path) && message.has_field(&field) {
            for inner in elements(message.get_field_mut(&field)).into_iter().filter_map(Value::as_message_mut) {
                walk(inner, &path, visit);
            }
        }
    }
}

/// The elements of a list, the values of a map, or the one value.
pub fn elements(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::List(list) => list.iter_mut().collect(),
        Value::Map(map) => map.values_mut().collect(),
        single => vec![single],
    }
}

/// Proto JSON with sorted keys. A message that has none, as with an `Any` of an unknown type, gives the cause.
pub fn json(message: &DynamicMessage) -> serde_json::Value {
    let mut json = serde_json::to_value(message).unwrap_or_else(|error| json_by_field(message, &error));
    json.sort_all_objects();
    json
}

/// Keeps one value that proto JSON has no form for from hiding the rest. A mask in camel case is shown as it was sent.
fn json_by_field(message: &DynamicMessage, error: &serde_json::Error) -> serde_json::Value {
    let descriptor = message.descriptor();
    if descriptor.full_name() == "google.protobuf.FieldMask" {
        let paths = get(message, "paths").and_then(Value::as_list).unwrap_or_default();
        return paths.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(",").into();
    }
    let unfit = serde_json::json!({ "@error": error.to_string() });
    if descriptor.package_name() == "google.protobuf" {
        return unfit;
    }
    let member = |(field, value): (FieldDescriptor, &Value)| {
        let mut alone = DynamicMessage::new(descriptor.clone());
        alone.set_field(&field, value.clone());
        let shown = serde_json::to_value(alone).map(|mut alone| alone[field.json_name()].take());
        (field.json_name().to_owned(), shown.unwrap_or_else(|_| value.as_message().map_or_else(|| unfit.clone(), json)))
    };
    message.fields().map(member).collect()
}

/// The value of a custom option, if the pool declares it and it is set.
pub fn option(options: &DynamicMessage, name: &str) -> Option<Value> {
    let extension = options.descriptor().extensions().find(|extension| extension.full_name() == name)?;
    options.has_extension(&extension).then(|| options.get_extension(&extension).into_owned())
}

/// The messages of the list or the map at `path`.
pub fn messages<'a>(message: &'a DynamicMessage, path: &str) -> impl Iterator<Item = &'a DynamicMessage> + use<'a> {
    let items = get(message, path).and_then(Value::as_list).unwrap_or_default();
    let entries = get(message, path).and_then(Value::as_map).into_iter().flat_map(std::collections::HashMap::values);
    items.iter().chain(entries).filter_map(Value::as_message)
}
