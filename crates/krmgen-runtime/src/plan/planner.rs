//! Decides what to do, from what is desired, what is there, and what the controller remembers.

use std::collections::BTreeSet;

use krmgen_definition::{Definition, IdSource, Input, Labels, Vacancy};
use krmgen_kind::ResourceName;
use krmgen_kind::hooks::{Context, Verb};
use prost_reflect::DynamicMessage;
use serde_json::Value as Json;

use super::appending::Appending;
use super::comparison::Comparison;
use super::defaults::Defaults;
use super::diff::Differ;
use super::elements::{given_in_elements, want_removals};
use super::exclusion::Exclusions;
use super::labels::{is_reserved, read_labels, write_labels};
use super::place::Place;
use super::proof::{Unreadable, create_options, option_digests, unreadables};
use super::spelling::Leeway;
use super::update::check_routes;
use super::want::{self, managed_paths, wants_of};
use super::{Action, Applied, Blocked, Desired, History, Location, Observed, Plan, stated_name, stopping};
use crate::catalog::LoadedKind;
use crate::{hooks, message};

/// Whether this is what a soft delete leaves.
pub fn is_tombstone(kind: &LoadedKind, actual: &DynamicMessage) -> bool {
    kind.definition.methods.soft_delete.as_ref().is_some_and(|marker| {
        message::text(actual, &marker.field)
            .is_some_and(|value| marker.values.is_empty() || marker.values.contains(&value))
    })
}

/// Whether `candidate`, from a List under the desired parent, has the desired values in the kind's unique key.
pub fn same_unique_key(kind: &LoadedKind, desired: &Desired, candidate: &DynamicMessage) -> bool {
    let identity = &kind.definition.identity;
    let mut links = desired.links.clone();
    if let (Some(parent), Some(stated)) = (&desired.location.parent, stated_name(identity, candidate)) {
        links.learn(parent.as_str(), &stated);
    }
    identity.unique_key.iter().all(|path| match [&desired.message, candidate].map(|side| message::text(side, path)) {
        [Some(ours), Some(theirs)] => links.same_name(&ours, &theirs),
        [ours, theirs] => ours == theirs,
    })
}

pub fn plan(kind: &LoadedKind, desired: &Desired, observed: &Observed, history: &History<'_>) -> Result<Plan, Blocked> {
    let stopping_first = |plan| {
        let Some(stop) = stopping::needed(kind, desired, observed.actual.as_ref(), &plan)? else { return Ok(plan) };
        let mut stopped = desired.message.clone();
        message::set_json(&mut stopped, &stop.state, stop.stopped.as_str().into());
        decide(kind, desired, &stopped, observed, history)
    };
    decide(kind, desired, &desired.message, observed, history)
        .and_then(stopping_first)
        .map_err(|blocked| Blocked { message: desired.secrets.scrub(&blocked.message), ..blocked })
}

fn decide(
    kind: &LoadedKind,
    desired: &Desired,
    wanted: &DynamicMessage,
    observed: &Observed,
    history: &History<'_>,
) -> Result<Plan, Blocked> {
    let (definition, root) = (&kind.definition, Place::root(kind));
    let location = settle_location(desired, observed)?;
    let context = Context::new(observed.name.as_ref(), &desired.spec);
    let mut message = hooks::normalize(kind, context, wanted, observed.actual.as_ref())?;
    let exclusions = Exclusions::take_from(kind, &mut message);
    let guard = |verb, actual| hooks::guard(kind, context, verb, Some(&message), actual).map_err(Blocked::new);

    let mut wants = wants_of(&message, &root, &desired.given.without(&exclusions.excluded));
    for path in not_compared(definition, desired) {
        want::remove(&mut wants, path);
    }
    let mut target = Applied { respelt: history.applied.respelt.clone(), ..Applied::default() };
    let labels = definition.labels.as_ref().zip(desired.labels.clone()).map(|(settings, mut wanted)| {
        if wanted.spec_path.is_some() {
            wanted.labels.clear();
        }
        wanted.labels.extend(read_labels(settings, &message));
        wanted.labels.retain(|key, _| !is_reserved(settings, key));
        target.unsent = wanted.withhold(settings, observed.actual.as_ref(), history);
        (settings, wanted)
    });
    let unreadables = unreadables(&wants, &root, desired, history.uid);
    managed_paths(&wants, &root, &desired.unmanaged, &mut target.fields);
    target.inputs = option_digests(definition, desired, history.uid);
    target.inputs.extend(create_options(definition, desired, history.uid));
    target.inner = given_in_elements(&mut wants, &root);
    note_digests(&unreadables, &mut target);
    if let Some((settings, wanted)) = labels.as_ref().filter(|(settings, _)| !desired.unmanaged.covers(&settings.field))
    {
        let managed = wanted.labels.keys().filter(|key| !desired.unmanaged.covers_key(&settings.field, key));
        target.labels = managed.cloned().collect::<BTreeSet<_>>();
    }
    Appending { kind, desired, history, wants: &wants }.remember(&mut target);
    let mut plan = Plan {
        action: Action::Nothing,
        applied: target.clone(),
        target,
        unsent: desired.ignored.iter().cloned().chain(exclusions.warnings(kind, desired)).collect(),
        news: Vec::new(),
        warnings: desired.warnings.clone(),
    };
    let defaults = Defaults { kind, location: &location, given: &desired.given, now: history.now };
    let name = observed.name.as_ref().map_or("the resource", ResourceName::as_str);

    match &observed.actual {
        Some(actual) if is_tombstone(kind, actual) => {
            if definition.methods.soft_delete.as_ref().is_none_or(|marker| marker.undelete.is_none()) {
                return Err(Blocked::new(format!(
                    "{name} was deleted, and its name is reserved until the service purges it; wait, or use another name"
                )));
            }
            guard(Verb::Create, None)?;
            return Ok(Plan { action: Action::Undelete, applied: history.applied.clone(), ..plan });
        }
        None if history.task_finished == Some(true) => {
            plan.warnings.push(format!("{name} has finished and is gone; it is not run again"));
            return Ok(Plan { applied: history.applied.clone(), ..plan });
        }
        None if let Some(why) = why_not_again(definition, observed, history) => {
            return Err(Blocked::new(format!("{name} {why}")));
        }
        None if definition.methods.create.is_some() => {
            guard(Verb::Create, None)?;
            exclusions.refuse_rivals(kind, desired, |_| true)?;
            let mut body = creation(kind, &message, &mut plan.target);
            Appending { kind, desired, history, wants: &wants }.start(&mut plan.target);
            plan.applied = plan.target.clone();
            defaults.fill(&mut body, &root);
            require_content(kind, desired, &body)?;
            let is_later = |field: &str| root.at(field).is_some_and(|place| place.rules.sent_after_create);
            if let Some((settings, wanted)) = labels.as_ref().filter(|(settings, _)| !is_later(&settings.field)) {
                let marker = desired.marker.clone().map(|marker| (Labels::MARKER.to_owned(), marker));
                write_labels(settings, &mut body, &wanted.labels.clone().into_iter().chain(marker).collect());
            }
            if definition.identity.sent_at_create {
                carry_identity(kind, &location, &mut body);
            }
            // Only a create that is known to have succeeded proves a field that could be sent again.
            plan.applied.unreadable.retain(|path, _| root.at(path).is_some_and(|place| place.immutable));
            return Ok(Plan { action: Action::Create(body), ..plan });
        }
        _ => {}
    }

    let staying = want_removals(&mut wants, &root, &desired.unmanaged, &history.applied.inner, &plan.target.inner);
    plan.target.kept.clone_from(&history.applied.kept);
    plan.target.kept.extend(staying.into_iter().map(|place| (place.path, "it cannot be reset".to_owned())));
    let blank = DynamicMessage::new(kind.message.clone());
    let (unmanaged, links, settled) = (&desired.unmanaged, &observed.links, &BTreeSet::new());
    let differ = Differ { unmanaged, links, history, defaults: &defaults, leeway: Leeway::None, settled };
    let (actual, exists) = (observed.actual.as_ref().unwrap_or(&blank), observed.actual.is_some());
    let comparison = Comparison::new(kind, desired, &differ, &wants, &exclusions, actual, exists);
    match comparison.run(unreadables, labels.as_ref().map(|(settings, wanted)| (*settings, wanted)), &mut plan)? {
        Some(mut update) => {
            guard(Verb::Update, observed.actual.as_ref())?;
            check_routes(definition, &update)?;
            require_content(kind, desired, &update.body)?;
            Appending { kind, desired, history, wants: &wants }.trim(&mut update)?;
            carry_identity(kind, &location, &mut update.body);
            Ok(Plan { action: Action::Update(update), ..plan })
        }
        None if exists => Ok(Plan { applied: plan.target.clone(), ..plan }),
        None => Err(Blocked::new(format!("{name} does not exist, and the service has no method that creates it"))),
    }
}

/// The name, the labels, which have a comparison of their own, and a parent that is only the namespace's default.
fn not_compared<'a>(definition: &'a Definition, desired: &Desired) -> impl Iterator<Item = &'a String> {
    let labels = definition.labels.iter().map(|labels| &labels.field);
    let default_parent = definition.identity.parent_field.as_ref().filter(|_| desired.has_default_parent);
    definition.identity.fields.keys().chain(labels).chain(default_parent)
}

fn note_digests(unreadables: &[Unreadable<'_>], target: &mut Applied) {
    for Unreadable { place, digest, versions, .. } in unreadables {
        target.inputs.extend(versions.clone().map(|versions| (place.path.clone(), versions)));
        let digests = if place.rules.sent_only_on_edit { &mut target.inputs } else { &mut target.unreadable };
        digests.insert(place.path.clone(), digest.clone());
    }
}

/// A write that reads back as absent would be sent for ever.
fn require_content(kind: &LoadedKind, desired: &Desired, body: &DynamicMessage) -> Result<(), Blocked> {
    let Some(Vacancy::Unset(paths)) = &kind.definition.methods.vacancy else { return Ok(()) };
    if paths.iter().any(|path| message::get(body, path).is_some()) {
        return Ok(());
    }
    let places = paths.iter().filter_map(|path| Place::root(kind).at(path));
    let fields: Vec<_> = places.map(|place| desired.path_for_people(kind, &place)).collect();
    Err(Blocked::new(format!("there is nothing to set; give {}", fields.join(" or "))))
}

/// Why a resource that is not there must not be created.
fn why_not_again(definition: &Definition, observed: &Observed, history: &History<'_>) -> Option<&'static str> {
    if history.task_finished == Some(false) {
        return Some("is gone, and may have finished; to run it again, delete this object and create it again");
    }
    (observed.name.is_some() && definition.identity.id == IdSource::Server).then_some(
        "does not exist, and only the service can assign that id; to create a new resource, make a new object with no id \
         in its spec and no sync record",
    )
}

/// What a create sends of `message`. What is left for the update after it does not count as `applied`.
fn creation(kind: &LoadedKind, message: &DynamicMessage, applied: &mut Applied) -> DynamicMessage {
    let (mut body, methods) = (message.clone(), &kind.definition.methods);
    Place::root(kind).remove_fields(&mut body, &mut |place, _| {
        if place.rules.sent_after_create {
            applied.forget(&place.path);
            // With no digest, it would pass for what an adopted resource has already.
            applied.inputs.extend(place.rules.sent_only_on_edit.then(|| (place.path.clone(), String::new())));
        }
        place.rules.sent_after_create || place.is_carried()
    });
    let create_takes = |input: &Input| methods.create.iter().any(|create| create.field_for(input).is_some());
    for option in &methods.mask.options {
        if !methods.update.iter().filter_map(|update| update.request.get(option)).any(create_takes) {
            applied.inputs.remove(option);
        }
    }
    body
}

/// The resource stays where it is, whatever the spec comes to say.
fn settle_location(desired: &Desired, observed: &Observed) -> Result<Location, Blocked> {
    match &observed.name {
        None => Ok(desired.location.clone()),
        Some(name) if desired.location.admits(name, &observed.links) => Ok(Location::of(name.clone())),
        // Not being able to tell is no reason to stop managing the resource that the object is tied to.
        Some(name)
            if desired
                .location
                .name
                .as_ref()
                .is_some_and(|wanted| observed.links.may_be_same(wanted.as_str(), name.as_str())) =>
        {
            Ok(Location::of(name.clone()))
        }
        Some(name) => {
            let wanted = desired.location.scope().map_or("another place", ResourceName::as_str);
            Err(Blocked::new(format!(
                "the resource is {name}, but the spec now points at {wanted}; a resource cannot move, so revert the \
                 change or make a new object"
            )))
        }
    }
}

fn carry_identity(kind: &LoadedKind, location: &Location, body: &mut DynamicMessage) {
    for (path, input) in &kind.definition.identity.fields {
        // The service's own spelling of a parent stays, since that field is often immutable.
        let stays = !matches!(input, Input::Name | Input::Text(_)) && message::get(body, path).is_some();
        let text = match input {
            Input::Text(wording) => wording.usual.fill(|word| location.word(&kind.definition.identity, word)),
            _ => location.text_for(input).map(str::to_owned),
        };
        if let Some(text) = text.filter(|_| !stays) {
            message::set_json(body, path, Json::from(text));
        }
    }
}
