//! All that can happen in the model, and what must hold whatever does.

use stateright::{Model, Property};

use super::cloud::{Cloud, Thing};
use super::manager::{self, Mishap};
use super::object::{Object, Published, Verdict};
use super::setting::{Company, NAME, Setting};
use super::world::{Slot, World};
use crate::lifecycle::tests::kinds::{NOW, TICK};
use crate::lifecycle::{Fate, Obstacle, Record, Verb};

pub const ONE_RESOURCE: &str = "at most one resource";
pub const ONLY_OURS_DELETED: &str = "none deleted that is not ours to delete";
pub const NO_SILENT_ORPHAN: &str = "no object gone while its resource lives on unannounced";
pub const ONLY_APPROVED: &str = "no write but the approved one";
pub const DELETES_ONCE: &str = "no replacement deletes the resource that it made";
pub const SETTLES: &str = "once faults stop, Ready with the last spec or blocked with a reason";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The manager makes its next call for this object.
    Step(usize),
    Tick,
    /// A write that timed out takes effect.
    Lands(usize),
    OperationEnds(usize),
    Apply(usize),
    Edit,
    /// A person approves the plan that the object shows.
    Approve,
    /// Someone gives the resource this value.
    Drift(u8),
    Delete(usize),
    Fault(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Call(usize, Mishap),
    /// The manager dies during a write, which may yet take effect.
    CrashInCall(usize),
    Crash,
    /// The restarted manager's cache is one write behind.
    CrashAndStaleCache,
    OperationFails(usize),
    /// `kubectl replace` drops the annotation and the finalizer.
    Replace,
    Restore,
}

impl Model for Setting {
    type State = World;
    type Action = Event;

    fn init_states(&self) -> Vec<World> {
        let mut cloud = Cloud::default();
        if self.company == Company::Stranger {
            cloud.things.insert(NAME.into(), Thing { maker: None, value: 0, is_tombstone: false, lags: false });
        }
        let slots = vec![Slot::default(); if self.company == Company::Rival { 2 } else { 1 }];
        vec![World { cloud, slots, faults_left: self.faults, ..World::default() }]
    }

    fn actions(&self, world: &World, events: &mut Vec<Event>) {
        let mut faults = Vec::new();
        for (index, slot) in world.slots.iter().enumerate() {
            events.extend((slot.object.is_some() || slot.pass.is_some()).then_some(Event::Step(index)));
            events.extend(
                (!slot.was_applied && world.slots[..index].iter().all(|it| it.was_applied))
                    .then_some(Event::Apply(index)),
            );
            let can_go = slot.object.as_ref().is_some_and(|object| !object.is_deleting) && !slot.is_unprotected;
            events.extend(can_go.then_some(Event::Delete(index)));
            let mishaps = if world.faults_left > 0 { manager::mishaps(self, world, index) } else { &[] };
            faults.extend(mishaps.iter().map(|mishap| Fault::Call(index, *mishap)));
            faults.extend(mishaps.contains(&Mishap::TimesOut).then_some(Fault::CrashInCall(index)));
        }
        events.extend((0..world.cloud.in_flight.len()).map(Event::Lands));
        for (index, _) in world.cloud.operations.iter().enumerate().filter(|(_, (_, end))| end.is_none()) {
            events.push(Event::OperationEnds(index));
            faults.push(Fault::OperationFails(index));
        }
        // The manager measures waits from the start of a pass, so time need not pass within one.
        events.extend(world.slots.iter().all(|slot| slot.pass.is_none()).then_some(Event::Tick));
        if let Some(first) = &world.slots[0].object {
            events.extend(unapproved(first).map(|_| Event::Approve));
            let may_drift = self.approves && !self.replaces && !world.has_drifted && !world.cloud.things.is_empty();
            events.extend([0, 2].map(Event::Drift).into_iter().filter(|_| may_drift));
            faults.push(Fault::Crash);
            faults.extend(world.slots[0].earlier.is_some().then_some(Fault::CrashAndStaleCache));
            if !first.is_deleting {
                events.extend((first.value == 0 && self.company != Company::Rival).then_some(Event::Edit));
                faults
                    .extend([Fault::Replace, Fault::Restore].into_iter().filter(|_| first.stored.annotation.is_some()));
            }
        }
        events.extend(faults.into_iter().filter(|_| world.faults_left > 0).map(Event::Fault));
    }

    fn next_state(&self, world: &World, event: Event) -> Option<World> {
        let mut world = world.clone();
        happen(self, &mut world, event);
        let is_past_help = matches!(event, Event::Fault(_)) && is_create_forgotten(self, &world);
        (!is_past_help).then_some(world)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always(ONE_RESOURCE, |_, world: &World| world.cloud.made_by(0).count() <= 1),
            Property::always(ONLY_OURS_DELETED, |_, world: &World| {
                !world.deleted_under_rival && world.cloud.deleted.iter().all(|(by, maker)| Some(*by) == *maker)
            }),
            Property::always(NO_SILENT_ORPHAN, |_, world: &World| {
                let is_silent = |slot: &Slot| {
                    slot.was_applied && slot.object.is_none() && !matches!(slot.fate, Some(Fate::Kept(_)))
                };
                world
                    .slots
                    .iter()
                    .enumerate()
                    .all(|(index, slot)| !is_silent(slot) || world.cloud.made_by(index).count() == 0)
            }),
            Property::always(ONLY_APPROVED, |_, world: &World| !world.wrote_unapproved),
            Property::always(DELETES_ONCE, |_, world: &World| !world.cloud.successor_deleted),
            Property::always(SETTLES, settles),
        ]
    }
}

fn unapproved(object: &Object) -> Option<&Published> {
    let Verdict::Awaiting(plan) = &object.verdict else { return None };
    Some(plan).filter(|plan| object.approved.as_ref().is_none_or(|approved| approved.digest != plan.digest))
}

/// Whether nothing is left to tell of a create that reads do not show yet, or of an id that only the object knew. No
/// controller can put that right.
fn is_create_forgotten(setting: &Setting, world: &World) -> bool {
    let Slot { object: Some(Object { stored, .. }), memory, pass: None, .. } = &world.slots[0] else { return false };
    let copies = [stored.annotation.as_deref(), stored.in_status.as_deref(), memory.as_ref().map(|it| &*it.record)];
    let tells = |record: &Record| record.creating.is_some() || record.stray;
    let may_land = world.cloud.in_flight.iter().any(|(call, _)| call.verb == Verb::Create);
    let is_blank = copies.iter().all(Option::is_none) && stored.shown.name.is_none() && !stored.shown.is_creating;
    let is_hidden = |(_, thing): (_, &Thing)| thing.lags || (setting.kind.assigns_ids && !stored.shown.was_ready);
    (may_land && !copies.into_iter().flatten().any(tells) && !stored.shown.is_creating)
        || (is_blank && world.cloud.made_by(0).any(is_hidden))
}

fn happen(setting: &Setting, world: &mut World, event: Event) {
    match event {
        Event::Step(index) => manager::step(setting, world, index, None),
        Event::Tick => {
            world.cloud.in_flight.retain_mut(|(_, ticks)| ticks.checked_sub(1).map(|left| *ticks = left).is_some());
            world.cloud.things.values_mut().for_each(|thing| thing.lags = false);
            // The clock stands still and the deadlines come nearer, so that states recur.
            let deadlines = world.slots.iter_mut().filter_map(|slot| slot.memory.as_mut()?.deadline.as_mut());
            deadlines.for_each(|deadline| *deadline = (*deadline).max(NOW.steady).saturating_sub(TICK));
        }
        Event::Lands(index) => {
            let (call, _) = world.cloud.in_flight.remove(index);
            world.cloud.execute(setting, call, true);
        }
        Event::OperationEnds(index) => world.cloud.finish(setting, index, false),
        Event::Apply(index) => {
            world.slots[index] =
                Slot { object: Some(Object::new(&index.to_string())), was_applied: true, ..Slot::default() };
        }
        Event::Edit => edit(&mut world.slots[0], |object| object.value = 1),
        Event::Approve => {
            let first = &mut world.slots[0];
            if let Some(object) = &mut first.object
                && let Some(plan) = unapproved(object).cloned()
            {
                (object.approved, first.earlier) = (Some(plan), None);
            }
        }
        Event::Drift(value) => {
            world.has_drifted = true;
            world.cloud.things.values_mut().for_each(|thing| thing.value = value);
        }
        Event::Delete(index) => {
            edit(&mut world.slots[index], |object| object.is_deleting = true);
            world.slots[index].object.take_if(|object| !object.has_finalizer);
        }
        Event::Fault(fault) => {
            world.faults_left -= 1;
            strike(setting, world, fault);
            if world.faults_left == 0 {
                world.slots.iter_mut().for_each(|slot| slot.earlier = None);
            }
        }
    }
}

fn edit(slot: &mut Slot, change: impl FnOnce(&mut Object)) {
    let Some(object) = &mut slot.object else { return };
    change(object);
    object.stored.generation += 1;
    slot.earlier = None;
}

fn strike(setting: &Setting, world: &mut World, fault: Fault) {
    let first = &mut world.slots[0];
    let stale = first.earlier.clone().filter(|_| fault == Fault::CrashAndStaleCache);
    match (fault, &mut first.object) {
        (Fault::Call(index, mishap), _) => return manager::step(setting, world, index, Some(mishap)),
        (Fault::OperationFails(index), _) => return world.cloud.finish(setting, index, true),
        (Fault::Replace, Some(object)) => {
            object.stored.annotation = None;
            first.is_unprotected = std::mem::take(&mut object.has_finalizer) || first.is_unprotected;
            first.earlier = None;
            return;
        }
        (Fault::CrashInCall(index), _) => manager::step(setting, world, index, Some(Mishap::TimesOut)),
        (Fault::Restore, Some(object)) => {
            *object = object.restored();
            first.earlier = None;
        }
        _ => {}
    }
    for slot in &mut world.slots {
        (slot.pass, slot.memory, slot.stale) = (None, None, None);
    }
    world.slots[0].stale = stale;
}

/// Lets a few quiet rounds go by. A state in the middle of a pass leads to one between passes with no further fault.
fn settles(setting: &Setting, world: &World) -> bool {
    if world.slots.iter().any(|slot| slot.pass.is_some()) {
        return true;
    }
    let mut world = World { faults_left: 0, ..world.clone() };
    (0..12).any(|_| {
        if is_at_rest(setting, &world) {
            return true;
        }
        while !world.cloud.in_flight.is_empty() {
            happen(setting, &mut world, Event::Lands(0));
        }
        while let Some(index) = world.cloud.operations.iter().position(|(_, end)| end.is_none()) {
            happen(setting, &mut world, Event::OperationEnds(index));
        }
        happen(setting, &mut world, Event::Tick);
        happen(setting, &mut world, Event::Approve);
        for index in 0..world.slots.len() {
            happen(setting, &mut world, Event::Step(index));
            while world.slots[index].pass.is_some() {
                happen(setting, &mut world, Event::Step(index));
            }
        }
        false
    })
}

/// Only an object that has no way to tell may be blocked.
fn is_at_rest(setting: &Setting, world: &World) -> bool {
    let (kind, cloud) = (&setting.kind, &world.cloud);
    let is_settled = |object: &Object| match &object.verdict {
        _ if object.stored.shown.observed_generation != Some(object.stored.generation) => false,
        Verdict::Ready => cloud.things.values().any(|thing| !thing.is_tombstone && thing.value == object.value),
        Verdict::Held | Verdict::Blocked(Obstacle::Owned { .. }) => {
            world.slots.iter().all(|slot| slot.object.is_some())
        }
        Verdict::Blocked(Obstacle::NeedsConsent(_)) => setting.company == Company::Stranger || !kind.has_marker,
        // With every record lost, the resource is a stranger's, and is not replaced.
        Verdict::Blocked(Obstacle::Plan) => setting.replaces && !kind.has_marker && object.stored.annotation.is_none(),
        Verdict::Blocked(Obstacle::OutcomeUnknown(_) | Obstacle::IdLost) => kind.assigns_ids && !kind.has_marker,
        Verdict::Busy | Verdict::Awaiting(_) | Verdict::Blocked(_) => false,
    };
    let is_quiet = cloud.in_flight.is_empty() && cloud.operations.iter().all(|(_, end)| end.is_some());
    is_quiet && world.slots.iter().filter_map(|slot| slot.object.as_ref()).all(is_settled)
}
