//! Required and immutable fields.

use prost_reflect::{DynamicMessage, ReflectMessage, Value};

use super::Kind;
use crate::contract::{is_missing, is_required};
use crate::fields::{self, within};

impl Kind {
    /// The required fields at or beneath `scope` that have no value.
    pub fn missing(&self, message: &DynamicMessage, scope: &[String]) -> Vec<String> {
        let mut missing = std::collections::BTreeSet::new();
        let has_no_create = self.definition.methods.create.is_none();
        fields::walk(&mut message.clone(), "", &mut |message, field, path| {
            let rules = self.rules(path, field);
            let checked = !rules.output_only && !self.is_bookkeeping(path);
            // With no create, nobody can give an immutable field a value.
            let is_declared = || is_required(field) && !rules.wrongly_required && !(rules.immutable && has_no_create);
            let is_in_scope = || scope.iter().any(|top| within(path, top));
            if checked && is_missing(message, field) && is_in_scope() && (rules.required || is_declared()) {
                missing.insert(path.to_owned());
            }
            checked
        });
        missing.into_iter().collect()
    }

    /// The immutable fields that differ. An element of a list or map may be replaced, whatever it holds.
    pub fn immutable_changes(&self, old: &DynamicMessage, new: &DynamicMessage) -> Vec<String> {
        let comparable = |message: &DynamicMessage| {
            let mut message = message.clone();
            self.strip(&mut message, |rules| rules.output_only);
            self.rearrange_sets(&mut message, |set| set.sort_by_cached_key(sort_key));
            message
        };
        let mut changes = Vec::new();
        self.compare(&comparable(old), &comparable(new), "", &mut changes);
        changes
    }

    fn compare(&self, old: &DynamicMessage, new: &DynamicMessage, prefix: &str, changes: &mut Vec<String>) {
        for field in old.descriptor().fields() {
            let path = fields::join(prefix, field.name());
            match (fields::get(old, field.name()), fields::get(new, field.name())) {
                (old, new) if old == new || self.is_bookkeeping(&path) => {}
                _ if self.rules(&path, &field).immutable => changes.push(path),
                (Some(Value::Message(old)), Some(Value::Message(new))) => self.compare(old, new, &path, changes),
                _ => {}
            }
        }
    }
}

fn sort_key(element: &Value) -> String {
    element.as_message().map_or_else(|| format!("{element:?}"), |message| fields::json(message).to_string())
}
