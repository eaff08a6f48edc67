//! The fields that config adds to a resource. The service never sees them, and no Get returns them.

use krmgen_definition::{Derivation, Text};
use prost_reflect::{DynamicMessage, Value};

use super::likeness::convert;
use crate::catalog::LoadedKind;
use crate::message;
use crate::plan::Location;

/// The resource as the service knows it.
pub fn without_added(kind: &LoadedKind, resource: &DynamicMessage) -> DynamicMessage {
    let mut resource = resource.clone();
    for (field, _) in kind.definition.rules.0.iter().filter(|(_, rules)| rules.added) {
        resource.clear_field_by_name(field);
    }
    resource
}

/// Fills a text from the name, and else from the resource. None if a word has no value.
pub fn fill(kind: &LoadedKind, text: &Text, location: &Location, resource: Option<&DynamicMessage>) -> Option<String> {
    text.fill(|word| location.word(&kind.definition.identity, word).or_else(|| message::text(resource?, word)))
}

/// Works out the added fields that follow from the others.
pub fn derive(kind: &LoadedKind, location: &Location, resource: &mut DynamicMessage) {
    for (field, rules) in &kind.definition.rules.0 {
        let value = rules.derived.as_ref().and_then(|derivation| match derivation {
            Derivation::Text(text) => fill(kind, text, location, Some(resource)).map(Value::String),
            Derivation::LastSegment(path) => {
                Some(Value::String(message::text(resource, path)?.rsplit('/').next()?.into()))
            }
            Derivation::Like(path) => {
                convert(&message::get(resource, path)?.1, &kind.message.get_field_by_name(field)?)
            }
        });
        if let Some(value) = value {
            resource.try_set_field_by_name(field, value).ok();
        }
    }
}
