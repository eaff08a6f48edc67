//! Proto JSON leaves out what is empty, and a merge patch keeps what it leaves out. So what goes has to be spelt out.

use prost_reflect::{DynamicMessage, FieldDescriptor, ReflectMessage, Value};
use serde_json::Value as Json;

use super::json::{self, Members};
use crate::message::{element_kind, is_opaque, is_within, join, key_text};

/// `body`, with a `[]`, a `null` or a zero for all that `read` has under the paths of `mask` and it has not.
pub fn with_removals(read: &DynamicMessage, body: &DynamicMessage, mask: &[String]) -> DynamicMessage {
    let mut patch = body.clone();
    json::add_extra(&mut patch, removals(read, body, "", mask));
    patch
}

fn removals(before: &DynamicMessage, after: &DynamicMessage, parent: &str, mask: &[String]) -> Members {
    let of_field = |(field, before): (FieldDescriptor, &Value)| {
        let path = join(parent, field.name());
        let is_masked = mask.iter().any(|masked| is_within(&path, masked));
        let removal = if is_masked && !after.has_field(&field) {
            emptied(&field, before)
        } else if is_masked || mask.iter().any(|masked| is_within(masked, &path)) {
            inner_removals(before, &after.get_field(&field), &path, mask)?
        } else {
            return None;
        };
        Some((field.json_name().to_owned(), removal))
    };
    before.fields().filter_map(of_field).collect()
}

fn emptied(field: &FieldDescriptor, before: &Value) -> Json {
    match before {
        Value::Map(entries) => entries.keys().map(|key| (key_text(key), Json::Null)).collect(),
        _ if field.supports_presence() => Json::Null,
        _ => json::encode_value(&Value::default_value_for_field(field), &element_kind(field)),
    }
}

/// None if nothing goes. A list is replaced whole, and so needs none.
fn inner_removals(before: &Value, after: &Value, path: &str, mask: &[String]) -> Option<Json> {
    let members: Members = match (before, after) {
        (Value::Message(before), Value::Message(after)) if !is_opaque(&before.descriptor()) => {
            removals(before, after, path, mask)
        }
        (Value::Message(before), Value::Message(after)) => json_removals(&json::encode(before), &json::encode(after)),
        (Value::Map(before), Value::Map(after)) => {
            let of_entry = |(key, before)| {
                let removal =
                    after.get(key).map_or(Some(Json::Null), |after| inner_removals(before, after, path, mask));
                Some((key_text(key), removal?))
            };
            before.iter().filter_map(of_entry).collect()
        }
        _ => return None,
    };
    (!members.is_empty()).then(|| members.into())
}

/// For free-form JSON, as in a `Struct`.
fn json_removals(before: &Json, after: &Json) -> Members {
    let (Json::Object(before), Json::Object(after)) = (before, after) else { return Members::new() };
    let of_member = |(name, before): (&String, &Json)| {
        let Some(after) = after.get(name) else { return Some((name.clone(), Json::Null)) };
        let inner = json_removals(before, after);
        (!inner.is_empty()).then(|| (name.clone(), inner.into()))
    };
    before.iter().filter_map(of_member).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cloud::transport::testing::compile;

    fn patch(read: Json, body: Json, mask: &[&str]) -> Json {
        let pool = compile(
            "message Book {
                string title = 1; optional string note = 2; bool lent = 3; repeated string tags = 4; Book sequel = 5;
                map<string, string> labels = 6; google.protobuf.Struct free = 7;
            }",
        );
        let [read, body] =
            [read, body].map(|json| json::decode(&pool.get_message_by_name("Book").unwrap(), json).unwrap());
        json::encode(&with_removals(&read, &body, &mask.iter().map(|path| (*path).to_owned()).collect::<Vec<_>>()))
    }

    #[test]
    fn each_sort_of_field_is_cleared_in_its_own_way() {
        let read = json!({"title": "a", "note": "b", "lent": true, "tags": ["c"], "sequel": {}, "labels": {"d": "e"}});
        let cleared =
            json!({"title": "", "note": null, "lent": false, "tags": [], "sequel": null, "labels": {"d": null}});
        assert_eq!(patch(read, json!({}), &["title", "note", "lent", "tags", "sequel", "labels"]), cleared);
    }

    #[test]
    fn what_goes_inside_a_field_that_stays_is_cleared_too() {
        let read =
            json!({"sequel": {"tags": ["a"], "newer": 1}, "labels": {"a": "1", "b": "2"}, "free": {"a": {"b": 1}}});
        let body = json!({"sequel": {"newer": 1}, "labels": {"a": "1"}, "free": {"a": {}}});
        let sent =
            json!({"sequel": {"tags": [], "newer": 1}, "labels": {"a": "1", "b": null}, "free": {"a": {"b": null}}});
        assert_eq!(patch(read, body, &["sequel.tags", "labels", "free"]), sent);
    }

    #[test]
    fn nothing_outside_the_mask_is_cleared() {
        let read = json!({"title": "a", "sequel": {"title": "b", "tags": ["c"]}});
        assert_eq!(patch(read, json!({}), &["sequel.tags"]), json!({"sequel": {"tags": []}}));
    }
}
