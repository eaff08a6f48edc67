//! A planned update, and the calls that it takes.

use std::collections::BTreeSet;

use krmgen_definition::{Definition, Input, Method, UpdateRoute, UpdateStyle};
use prost_reflect::{DynamicMessage, ReflectMessage};

use super::{Applied, Blocked, Cause, Difference, membership};
use crate::message::{self, element_kind, is_within};

/// All that has to change in a resource that exists.
pub struct Update {
    /// Never empty.
    pub differences: Vec<Difference>,
    /// The actual resource with the spec laid over it.
    pub body: DynamicMessage,
    /// The labels field, if the managed-by label is missing from it and can go along.
    pub(super) extra_mask_field: Option<String>,
    /// Removed fields that this update leaves for later.
    pub(super) postponed: Vec<String>,
}

/// One call of an update.
pub struct UpdateCall<'a, 'd> {
    pub method: &'d Method,
    /// Proto paths. Never empty.
    pub mask: Vec<String>,
    pub differences: Vec<&'a Difference>,
    postponed: &'a [String],
}

/// The routes of the nearest routed field at or above a proto path, each with its turn.
fn routes_for<'a>(definition: &'a Definition, path: &str) -> Vec<(usize, &'a UpdateRoute)> {
    let routes = &definition.methods.routes;
    let above = routes.iter().flat_map(|route| &route.fields).filter(|routed| is_within(path, routed));
    let Some(nearest) = above.max_by_key(|routed| routed.len()) else { return Vec::new() };
    routes.iter().enumerate().filter(|(_, route)| route.fields.contains(nearest)).collect()
}

/// The method that changes the field at a proto path, and its turn.
pub fn method_for<'a>(definition: &'a Definition, path: &str) -> Option<(usize, &'a Method)> {
    let route = routes_for(definition, path).first().map(|(turn, route)| (*turn, &route.method));
    route.or(definition.methods.update.as_ref().map(|update| (usize::MAX, update)))
}

/// The flag or enum at a proto path as text, even if it has its default value.
pub fn scalar_at(resource: &DynamicMessage, path: &str) -> Option<String> {
    let default = || {
        let field = resource.descriptor().get_field_by_name(path)?;
        let value = message::to_json(&resource.get_field(&field), &element_kind(&field));
        Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    message::text(resource, path).or_else(default)
}

/// The method that gives the field at a proto path the value that it has in `body`, and its turn.
fn method_to_set<'a>(definition: &'a Definition, path: &str, body: &DynamicMessage) -> Option<(usize, &'a Method)> {
    let routes = routes_for(definition, path);
    if routes.is_empty() {
        return method_for(definition, path);
    }
    let has_value = |route: &UpdateRoute| route.sets.is_none() || route.sets == scalar_at(body, path);
    let route = routes.iter().find(|(_, route)| membership::makes(&route.method, path) && has_value(route));
    // A route for one value of a nested field is an exception to how the message around that is sent.
    let usual = || path.rsplit_once('.').and_then(|(around, _)| method_for(definition, around));
    route.map(|(turn, route)| (*turn, &route.method)).or_else(usual)
}

/// Fails if a field is to get a value that no method sets.
pub fn check_routes(definition: &Definition, update: &Update) -> Result<(), Blocked> {
    let is_stuck = |path: &String| method_to_set(definition, path, &update.body).is_none();
    match update.differences.iter().find(|difference| difference.mask.iter().any(is_stuck)) {
        Some(stuck) => Err(Blocked::at(&stuck.path, "no method of the service sets this value; give another")),
        None => Ok(()),
    }
}

impl Update {
    /// The mask paths of all the differences, in order and once each.
    pub fn paths(&self) -> Vec<&str> {
        let mut paths: Vec<_> =
            self.differences.iter().flat_map(|difference| &difference.mask).map(String::as_str).collect();
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// The next call, for the mask paths that `ready` lets through.
    pub fn next_call<'d>(
        &self,
        definition: &'d Definition,
        ready: impl Fn(&str) -> bool,
    ) -> Option<UpdateCall<'_, 'd>> {
        let turn_of = |path: &str| method_to_set(definition, path, &self.body);
        let mut paths = self.paths();
        paths.retain(|path| ready(path));
        let (turn, method) = paths.iter().filter_map(|path| turn_of(path)).min_by_key(|(turn, _)| *turn)?;
        let in_turn = |path: &str| turn_of(path).is_some_and(|(other, _)| other == turn);
        paths.retain(|path| in_turn(path));
        let style = definition.protocol.methods.get(&method.name).and_then(|rpc| rpc.update);
        let can_pick = method.field_for(&Input::Mask).is_some() || style == Some(UpdateStyle::MergePatch);
        if definition.methods.mask.one_at_a_time && can_pick {
            paths.truncate(1);
        } else if let Some(labels) = self
            .extra_mask_field
            .as_deref()
            .filter(|labels| in_turn(labels) && !paths.iter().any(|path| is_within(labels, path)))
        {
            paths.push(labels);
        }
        let in_step = |difference: &&Difference| difference.mask.iter().any(|path| paths.contains(&path.as_str()));
        let differences = self.differences.iter().filter(in_step).collect();
        let mask = paths.into_iter().map(str::to_owned).collect();
        Some(UpdateCall { method, mask, differences, postponed: &self.postponed })
    }
}

impl UpdateCall<'_, '_> {
    /// What is still certain while the call's outcome is not.
    pub fn applied_meanwhile(&self, before: &Applied) -> Applied {
        let mut applied = before.clone();
        for difference in self.differences.iter().filter(|difference| difference.cause == Cause::Unproven) {
            applied.unreadable.retain(|path, _| !is_within(path, &difference.field));
        }
        applied
    }

    /// What has been applied once the call succeeds, on the way from `before` to `target`.
    pub fn applied_after(&self, definition: &Definition, before: &Applied, target: &Applied) -> Applied {
        // A mask that descends sends a message by naming its fields.
        let whole =
            self.differences.iter().filter(|difference| difference.mask.iter().all(|path| self.mask.contains(path)));
        let covered: BTreeSet<_> = self.mask.iter().chain(whole.map(|difference| &difference.field)).collect();
        let sent = |path: &str| covered.iter().any(|ancestor| is_within(path, ancestor));
        let mut applied = before.clone();
        applied.fields.retain(|path| !sent(path) || self.postponed.iter().any(|removed| is_within(path, removed)));
        applied.fields.extend(target.fields.iter().filter(|path| sent(path)).cloned());
        applied.inner.retain(|path, _| !sent(path));
        applied.inner.extend(target.inner.clone().into_iter().filter(|(path, _)| sent(path)));
        applied.unreadable.retain(|path, _| !sent(path));
        applied.unreadable.extend(target.unreadable.clone().into_iter().filter(|(path, _)| sent(path)));
        applied.inputs.extend(target.inputs.clone().into_iter().filter(|(path, _)| sent(path)));
        if definition.labels.as_ref().is_some_and(|labels| sent(&labels.field)) {
            applied.labels.clone_from(&target.labels);
        }
        applied
    }
}
