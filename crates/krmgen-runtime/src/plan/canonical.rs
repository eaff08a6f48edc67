//! A spec and a resource in one spelling each, so that `plan` and the controller come to the same digest.

use prost_reflect::DynamicMessage;
use serde_json::{Value, json};

use super::place::Place;
use super::{Desired, Secrets};
use crate::catalog::LoadedKind;

/// All that is asked for. A Secret stands in by its name, since a digest of its value would let that be guessed.
pub fn canonical_goal(desired: &Desired) -> Value {
    let stand_in = |text: &str| {
        let mut inputs = desired.secrets.0.iter().filter(|input| input.value == text);
        inputs.find_map(|input| Some(input.origin.as_ref()?.reference.clone()))
    };
    let labels = desired.labels.as_ref().map(|wanted| &wanted.labels);
    let place = desired.location.scope().map(ToString::to_string);
    json!([place, labels, as_stored(&desired.spec, &stand_in)])
}

/// The API server drops nulls, and may respell a number.
fn as_stored(value: &Value, stand_in: &impl Fn(&str) -> Option<String>) -> Value {
    match value {
        Value::Object(members) => {
            let given = members.iter().filter(|(_, member)| !member.is_null());
            given.map(|(name, member)| (name, as_stored(member, stand_in))).collect()
        }
        Value::Array(items) => items.iter().map(|item| as_stored(item, stand_in)).collect(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
        Value::String(text) => stand_in(text).map_or_else(|| value.clone(), Value::from),
        _ => value.clone(),
    }
}

/// What can be set in a resource, less what the object leaves to others.
pub fn canonical_resource(kind: &LoadedKind, resource: &DynamicMessage, desired: Option<&Desired>) -> Value {
    let (mut settable, mut secrets) = (resource.clone(), Secrets::default());
    let is_unmanaged = |path: &str| desired.is_some_and(|desired| desired.unmanaged.covers(path));
    Place::root(kind).remove_fields(&mut settable, &mut |place, _| place.output_only || is_unmanaged(&place.path));
    secrets.extend_from(kind, &settable);
    let mut json = secrets.show_resource(kind, &settable);
    sort_lists(&mut json);
    json
}

/// Some services return a set in another order each time.
fn sort_lists(value: &mut Value) {
    match value {
        Value::Object(members) => members.values_mut().for_each(sort_lists),
        Value::Array(items) => {
            items.iter_mut().for_each(sort_lists);
            items.sort_by_cached_key(ToString::to_string);
        }
        _ => {}
    }
}
