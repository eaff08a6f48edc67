//! Looks for an object's resource where only the service knows its id.

use krmgen_definition::Input;
use krmgen_kind::ResourceName;
use krmgen_kind::call::Code;
use krmgen_kind::hooks::ErrorClass;
use prost_reflect::DynamicMessage;

use super::observe::is_vacant;
use super::{Cloud, Failure, Inputs};
use crate::catalog::LoadedKind;
use crate::k8s::Object;
use crate::lifecycle::Candidates;
use crate::plan::{
    Desired, Location, assigned_name, is_tombstone, marker_for, marker_on, same_unique_key, stated_name,
};

/// Finds nothing, with no call, if there is neither a marker nor a unique key to look for.
pub async fn search(
    kind: &LoadedKind,
    object: &Object,
    desired: Option<&Desired>,
    parent: Option<&ResourceName>,
    cloud: &Cloud<'_>,
) -> Result<Candidates, Failure> {
    let (identity, marker) = (&kind.definition.identity, marker_for(kind, object));
    let keyed = desired.filter(|_| !identity.unique_key.is_empty());
    let list = kind.definition.methods.list.as_ref();
    let mut found = Candidates::default();
    let Some(list) = list.filter(|_| marker.is_some() || keyed.is_some()) else { return Ok(found) };

    let location = Location { name: None, parent: parent.cloned() };
    let inputs = Inputs { body: desired.map(|desired| &desired.message), ..Inputs::at(&location) };
    let is_marked = |item: &DynamicMessage| marker.is_some() && marker_on(kind, item) == marker;
    let has_key = |item: &DynamicMessage| keyed.is_some_and(|desired| same_unique_key(kind, desired, item));
    let matches = |item: &DynamicMessage| {
        (is_marked(item) || has_key(item)) && !is_tombstone(kind, item) && !is_vacant(kind, item)
    };
    let items = match cloud.list(list, inputs, matches).await {
        // A parent that is gone holds nothing. A code that the kind only declares to mean absent may be a refusal.
        Err(failure) if failure.class == ErrorClass::Absent && failure.error.code == Code::NotFound => Vec::new(),
        listed => listed?,
    };
    for item in items {
        let name = stated_name(identity, &item)
            .and_then(|stated| assigned_name(identity, location.text_for(&Input::Parent), &stated))
            .ok_or_else(|| Failure::unreadable("a listed resource has no name"))?
            .to_string();
        match marker_on(kind, &item) {
            _ if is_marked(&item) => found.marked.push(name),
            Some(_) => found.taken.push(name),
            None => found.keyed.push(name),
        }
    }
    Ok(found)
}
