//! What an object's `managedFields` say of our last apply.

use serde_json::{Map, Value, json};

use crate::patch::holds;

pub fn entry<'a>(object: &'a Value, field_manager: &str) -> Option<&'a Value> {
    let mut entries = object["metadata"]["managedFields"].as_array()?.iter();
    entries.find(|it| it["manager"] == field_manager && it["operation"] == "Apply" && it["subresource"].is_null())
}

/// The manifest whose apply changes nothing. It has the object's UID, so that it cannot create another.
pub fn manifest(object: &Value, field_manager: &str) -> Value {
    let fields = entry(object, field_manager).map(|entry| &entry["fieldsV1"]).filter(|fields| !is_leaf(fields));
    let mut manifest = fields.map_or_else(|| json!({}), |fields| extract(object, fields));
    for name in ["apiVersion", "kind"] {
        manifest[name] = object[name].clone();
    }
    for name in ["name", "namespace", "uid"] {
        if let Some(value) = object["metadata"].get(name) {
            manifest["metadata"][name] = value.clone();
        }
    }
    manifest
}

fn is_leaf(fields: &Value) -> bool {
    fields.as_object().is_none_or(Map::is_empty)
}

/// The part of `value` that `fields` names: members by `f:`, and elements by their key with `k:` or value with `v:`.
fn extract(value: &Value, fields: &Value) -> Value {
    match value {
        _ if is_leaf(fields) => value.clone(),
        Value::Object(members) => members
            .iter()
            .filter_map(|(name, member)| Some((name.clone(), extract(member, fields.get(format!("f:{name}"))?))))
            .collect(),
        Value::Array(elements) => elements.iter().filter_map(|element| extract_element(element, fields)).collect(),
        _ => value.clone(),
    }
}

fn extract_element(element: &Value, fields: &Value) -> Option<Value> {
    fields.as_object()?.iter().find_map(|(step, fields)| {
        let key: Value = serde_json::from_str(step.strip_prefix("k:").or_else(|| step.strip_prefix("v:"))?).ok()?;
        let mut part = holds(element, &key).then(|| extract(element, fields))?;
        // A key's field may have come from a default.
        if let (Value::Object(part), Value::Object(key)) = (&mut part, key) {
            part.extend(key);
        }
        Some(part)
    })
}
