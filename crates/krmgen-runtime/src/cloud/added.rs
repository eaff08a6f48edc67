//! The fields that config adds to a resource. The service never sees them, and no Get returns them.

use krmgen_definition::{Derivation, Text};
use krmgen_kind::hooks::Verb;
use prost_reflect::{DynamicMessage, Value};

use super::{Cloud, Failure, Inputs, reply};
use crate::catalog::LoadedKind;
use crate::k8s::json_at;
use crate::message;
use crate::plan::{Location, is_tombstone, spec_path};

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

/// Works out the added outputs.
pub fn derive(kind: &LoadedKind, location: &Location, resource: &mut DynamicMessage) {
    for (field, rules) in &kind.definition.rules.0 {
        let value = rules.derived.as_ref().and_then(|derivation| match derivation {
            Derivation::Text(text) => fill(kind, text, location, Some(resource)),
            Derivation::LastSegment(path) => message::text(resource, path)?.rsplit('/').next().map(str::to_owned),
        });
        if let Some(value) = value {
            resource.try_set_field_by_name(field, Value::String(value)).ok();
        }
    }
}

impl Cloud<'_> {
    /// Reads the added fields that other methods hold. One that the spec has no opinion on may be unavailable.
    pub(super) async fn complete(&self, location: &Location, resource: &mut DynamicMessage) -> Result<(), Failure> {
        let (kind, requests) = (self.requests.kind, &self.requests);
        if is_tombstone(kind, resource) {
            return Ok(());
        }
        for read in &kind.definition.methods.side_reads {
            let call = requests.build(&read.method, Inputs::at(location)).map_err(Failure::unsent)?;
            let path = spec_path(&kind.definition.layout, &read.field);
            let is_given = path.is_some_and(|path| json_at(requests.spec, path.trim_start_matches("spec.")).is_some());
            match self.send(Verb::Get, call, location).await {
                Ok(answer) => {
                    if let Some((_, value)) = message::get(&reply::decode(kind, &answer)?, &read.from) {
                        resource.try_set_field_by_name(&read.field, value).map_err(Failure::unreadable)?;
                    }
                }
                Err(failure) if is_given && requests.resolved => return Err(failure),
                Err(_) => {}
            }
        }
        Ok(())
    }
}
