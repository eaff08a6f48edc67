//! A list that the service changes by two methods: one adds elements, and one removes them.

use krmgen_definition::{Definition, Input, Method};
use krmgen_kind::ResourceName;
use prost_reflect::{DynamicMessage, ReflectMessage, Value};

use super::Links;
use crate::message::{self, join, top_field};

const ADDS: char = '+';
const REMOVES: char = '-';

/// The elements of the list `field` that `one` has and `other` lacks.
pub fn only_in(definition: &Definition, field: &str, one: &DynamicMessage, other: &DynamicMessage) -> Vec<Value> {
    let Some(descriptor) = one.descriptor().get_field_by_name(field) else { return Vec::new() };
    let keys = &definition.rules.of(field, &descriptor).list_key;
    let same_name = |one: &str, other: &str| {
        let (one, other) = (ResourceName::relative(one), ResourceName::relative(other));
        one == other || Links::completes(one, other) || Links::completes(other, one)
    };
    let same = |one: &Value, other: &Value| match (one, other) {
        (Value::String(one), Value::String(other)) => same_name(one, other),
        (Value::Message(one), Value::Message(other)) if !keys.is_empty() => keys.iter().all(|key| {
            let [one, other] = [one, other].map(|element| message::text(element, key).unwrap_or_default());
            same_name(&one, &other)
        }),
        _ => one == other,
    };
    let [ours, theirs] = [one, other].map(|side| side.get_field(&descriptor));
    let [ours, theirs] = [&ours, &theirs].map(|list| list.as_list().unwrap_or_default());
    ours.iter().filter(|element| !theirs.iter().any(|known| same(element, known))).cloned().collect()
}

/// What stands in a mask for the steps that are left, as in `members.-1` and `members.+2`. Each call changes the
/// count, so that a list which needs several calls is not taken for one that resists its update.
pub fn steps(definition: &Definition, field: &str, actual: &DynamicMessage, body: &DynamicMessage) -> Vec<String> {
    let routes = &definition.methods.routes;
    let step = |sign, input, one, other| {
        let is_routed = routes.iter().any(|route| route.method.field_for(&input).is_some());
        let count = if is_routed { only_in(definition, field, one, other).len() } else { 0 };
        (count > 0).then(|| join(field, &format!("{sign}{count}")))
    };
    let removals = step(REMOVES, Input::Removed(field.to_owned()), actual, body);
    removals.into_iter().chain(step(ADDS, Input::Added(field.to_owned()), body, actual)).collect()
}

/// Whether `method`, a route for the field of `masked`, makes that change.
pub fn makes(method: &Method, masked: &str) -> bool {
    let field = top_field(masked);
    let takes = |input: fn(String) -> Input| method.field_for(&input(field.to_owned())).is_some();
    match masked[field.len()..].chars().nth(1) {
        Some(ADDS) => takes(Input::Added),
        Some(REMOVES) => takes(Input::Removed),
        _ => !takes(Input::Added) && !takes(Input::Removed),
    }
}
