//! JSON merge patches, as RFC 7386 has them: what is left out stays, objects are merged, and all else is replaced.

use prost_reflect::{DynamicMessage, MapKey, ReflectMessage, Value};
use serde_json::Value as Json;

use super::Kind;
use crate::fields;

impl Kind {
    /// Lays `patch` over `target`. `given` is the patch as a message, and `prefix` the proto path of all three.
    pub(super) fn merge(&self, target: &mut DynamicMessage, given: &DynamicMessage, patch: &Json, prefix: &str) {
        if target.descriptor().full_name() == "google.protobuf.Struct" {
            let mut merged = fields::json(target);
            merge_json(&mut merged, patch);
            *target = DynamicMessage::deserialize(target.descriptor(), merged).unwrap_or_else(|_| given.clone());
            return;
        }
        if fields::is_well_known(&target.descriptor()) {
            return target.clone_from(given);
        }
        for (key, patch) in patch.as_object().into_iter().flatten() {
            let Some(field) = fields::by_either_name(&target.descriptor(), key) else { continue };
            let place = fields::join(prefix, field.name());
            if self.rules(&place, &field).output_only || self.is_bookkeeping(&place) {
                continue;
            }
            let Some(members) = patch.as_object() else {
                fields::copy(given, target, field.name());
                continue;
            };
            match (target.get_field_mut(&field), &*given.get_field(&field)) {
                (Value::Message(target), Value::Message(given)) => self.merge(target, given, patch, &place),
                (Value::Map(target), Value::Map(given)) => {
                    target.retain(|key, _| !members.get(&key_text(key)).is_some_and(Json::is_null));
                    for (key, value) in given {
                        match (target.get_mut(key), value) {
                            (Some(Value::Message(old)), Value::Message(new)) => {
                                self.merge(old, new, &patch[key_text(key)], &place);
                            }
                            _ => drop(target.insert(key.clone(), value.clone())),
                        }
                    }
                }
                _ => {}
            }
        }
    }
}

fn merge_json(target: &mut Json, patch: &Json) {
    let Some(members) = patch.as_object() else { return target.clone_from(patch) };
    let mut merged = target.as_object().cloned().unwrap_or_default();
    for (key, value) in members {
        if value.is_null() {
            merged.remove(key);
        } else {
            merge_json(merged.entry(key).or_insert(Json::Null), value);
        }
    }
    *target = merged.into();
}

fn key_text(key: &MapKey) -> String {
    match key {
        MapKey::String(text) => text.clone(),
        MapKey::Bool(flag) => flag.to_string(),
        MapKey::I32(number) => number.to_string(),
        MapKey::I64(number) => number.to_string(),
        MapKey::U32(number) => number.to_string(),
        MapKey::U64(number) => number.to_string(),
    }
}
