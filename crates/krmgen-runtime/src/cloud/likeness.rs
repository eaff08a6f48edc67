//! Copies a value between two types that an API has for one thing, such as `DiskSpec` and `Disk`.

use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, ReflectMessage, Value};

use crate::message::element_kind;

/// `value` as `field` holds it. Of a message, the fields are copied that the other has by the same name.
pub fn convert(value: &Value, field: &FieldDescriptor) -> Option<Value> {
    let kind = element_kind(field);
    match value {
        Value::List(items) => items.iter().map(|item| element(item, &kind)).collect::<Option<_>>().map(Value::List),
        Value::Map(entries) => {
            let entry = |(key, value): (&_, &Value)| Some((Clone::clone(key), element(value, &kind)?));
            entries.iter().map(entry).collect::<Option<_>>().map(Value::Map)
        }
        _ => element(value, &kind),
    }
}

fn element(value: &Value, kind: &Kind) -> Option<Value> {
    match (value, kind) {
        (Value::Message(from), Kind::Message(wanted)) if from.descriptor() == *wanted => Some(value.clone()),
        (Value::Message(wrapper), _) if is_wrapper(&wrapper.descriptor()) => {
            Some(wrapper.get_field_by_number(1)?.into_owned()).filter(|bare| bare.is_valid(kind))
        }
        (Value::Message(from), Kind::Message(wanted)) => {
            let mut to = DynamicMessage::new(wanted.clone());
            for (field, value) in from.fields() {
                // The numbers of two enums mean different things.
                let fits = |own: &FieldDescriptor| element_kind(own).as_enum() == element_kind(&field).as_enum();
                let Some(own) = wanted.get_field_by_name(field.name()).filter(fits) else { continue };
                convert(value, &own).and_then(|value| to.try_set_field(&own, value).ok());
            }
            Some(Value::Message(to))
        }
        (bare, Kind::Message(wanted)) if is_wrapper(wanted) => {
            let mut wrapper = DynamicMessage::new(wanted.clone());
            wrapper.try_set_field_by_number(1, bare.clone()).ok()?;
            Some(Value::Message(wrapper))
        }
        _ => Some(value.clone()).filter(|value| value.is_valid(kind)),
    }
}

fn is_wrapper(message: &MessageDescriptor) -> bool {
    message.parent_file().name() == "google/protobuf/wrappers.proto"
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cloud::transport::rest::json::decode;
    use crate::cloud::transport::testing::compile;
    use crate::message::{get, message_to_json};

    #[test]
    fn fields_are_copied_by_name_and_never_between_two_enums() {
        let pool = compile(
            "enum Speed { SLOW = 0; FAST = 1; } enum Tier { COLD = 0; HOT = 1; }
            message DiskSpec { Speed mode = 1; string image = 2; google.protobuf.Int64Value size = 3; bool boot = 4; }
            message Disk { int64 size = 1; Tier mode = 2; google.protobuf.BoolValue boot = 3; }
            message Sent { repeated DiskSpec disks = 1; } message Read { repeated Disk disks = 1; }",
        );
        let [sent, read] = ["Sent", "Read"].map(|name| pool.get_message_by_name(name).unwrap());
        let sent =
            decode(&sent, json!({"disks": [{"mode": "FAST", "image": "a", "size": "7", "boot": true}]})).unwrap();
        let field = read.get_field(1).unwrap();
        let mut read = DynamicMessage::new(read);
        read.set_field(&field, convert(&get(&sent, "disks").unwrap().1, &field).unwrap());
        assert_eq!(message_to_json(&read), json!({"disks": [{"size": "7", "boot": true}]}));
    }
}
