//! See journals/firestore.md.

use krmgen_kind::hooks::{self, Context};
use krmgen_kind::serde_json::Value as Json;

use crate::pb::value::ValueType;
use crate::pb::{Document, Value};

pub struct Hooks;

impl hooks::Hooks for Hooks {
    type Resource = Document;

    fn after_read(&self, at: Context<'_>, actual: &mut Document) {
        for (name, value) in &mut actual.fields {
            unset_if_meant_empty(&at.spec["fields"][name], value);
        }
    }
}

/// To the diff, an empty list or map within a value is no opinion. A value with no type differs from any.
fn unset_if_meant_empty(given: &Json, value: &mut Value) {
    let is_stale = match (given, &mut value.value_type) {
        (Json::Array(items), Some(ValueType::ArrayValue(held))) => {
            items.iter().zip(&mut held.values).for_each(|(item, value)| unset_if_meant_empty(item, value));
            items.is_empty() && !held.values.is_empty()
        }
        (Json::Object(members), Some(ValueType::MapValue(held))) => {
            held.fields.iter_mut().for_each(|(name, value)| unset_if_meant_empty(&given[name], value));
            members.is_empty() && !held.fields.is_empty()
        }
        _ => false,
    };
    if is_stale {
        value.value_type = None;
    }
}
