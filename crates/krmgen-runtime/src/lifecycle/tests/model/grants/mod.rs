//! Grants in one policy. The shipped code decides, keeps the record, and edits the policy.
//!
//! The first object declares grant 0, and may be edited to grant 1. Either object may be deleted between any two calls.

mod manager;
mod world;

use manager::{Mishap, Service};
use stateright::{Model, Property};
use world::{Slot, World};

use super::object::{Object, Verdict};
use super::setting::Setting;
use crate::lifecycle::Obstacle;
use crate::lifecycle::tests::kinds::{NOW, TICK};

pub const OUTSIDERS_STAYS: &str = "the outside writer's grant stays";
pub const READY_HAS_ITS_GRANT: &str = "an object that is Ready has its grant";
pub const NO_GRANT_IS_LEFT: &str = "no grant outlives all objects";
const SETTLES: &str = "once faults stop, the policy comes to hold just what is declared";
const OUTSIDERS: u8 = 2;

/// Who else writes to the policy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Neighbour {
    Outsider,
    /// An object that declares grant 0 too.
    Twin,
    /// An object that declares grant 1.
    Successor,
    /// An `IAMPolicy` with grant 1, and consent.
    Whole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    SendsNoToken,
    ForgetsOthers,
}

pub struct Grants {
    pub neighbour: Neighbour,
    pub setting: Setting,
    pub flaw: Option<Flaw>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Apply(usize),
    Edit,
    Delete(usize),
    OutsiderGrants,
    Step(usize),
    /// The round's read, or its write.
    Round(Option<Mishap>),
    Lands,
    Tick,
    Crash,
    Restore,
}

impl Grants {
    pub fn beside(neighbour: Neighbour, setting: Setting) -> Self {
        let faults = setting.faults.saturating_sub(u8::from(neighbour != Neighbour::Outsider));
        Self { neighbour, setting: Setting { faults, ..setting }, flaw: None }
    }

    fn happen(&self, world: &mut World, event: Event) {
        world.faults_left -= u8::from(matches!(event, Event::Round(Some(_)) | Event::Crash | Event::Restore));
        let edit = |slot: &mut Slot, change: fn(&mut Object)| {
            slot.object.iter_mut().for_each(|object| {
                change(object);
                object.stored.generation += 1;
            });
        };
        match event {
            Event::Apply(index) => {
                let value = u8::from(index == 1 && self.neighbour != Neighbour::Twin);
                let object = Some(Object { value, ..Object::new(&index.to_string()) });
                world.slots[index] = Slot { object, was_applied: true, ..Slot::default() };
            }
            Event::Edit => edit(&mut world.slots[0], |object| object.value = 1),
            Event::Delete(index) => {
                edit(&mut world.slots[index], |object| object.is_deleting = true);
                world.slots[index].object.take_if(|object| !object.has_finalizer);
            }
            Event::OutsiderGrants => {
                world.has_outsider_written = true;
                world.set_policy(world.policy.iter().copied().chain([OUTSIDERS]).collect());
            }
            Event::Step(index) => manager::step(self, world, index),
            Event::Round(mishap) => Service(self, world).round(mishap),
            Event::Lands => {
                if let Some(write) = world.in_flight.take() {
                    world.has_landed_late |= Service(self, world).execute(&write);
                }
            }
            Event::Tick => {
                world.in_flight = None;
                let deadlines = world.slots.iter_mut().filter_map(|slot| slot.memory.as_mut()?.deadline.as_mut());
                deadlines.for_each(|deadline| *deadline = deadline.saturating_sub(TICK).max(NOW.steady));
            }
            Event::Crash | Event::Restore => {
                world.in_flight = world.round.take().map(|(write, _)| write).or(world.in_flight.take());
                world.slots.iter_mut().for_each(|slot| (slot.pass, slot.memory) = (None, None));
                world.slots[0].object.iter_mut().filter(|_| event == Event::Restore).for_each(|it| *it = it.restored());
            }
        }
    }

    fn settles(&self, world: &World) -> bool {
        if world.slots.iter().any(|slot| slot.pass.is_some()) {
            return true;
        }
        let mut world = world.clone();
        (0..8).any(|_| {
            if world.in_flight.is_none() && self.is_at_rest(&world) {
                return true;
            }
            self.happen(&mut world, Event::Lands);
            self.happen(&mut world, Event::Tick);
            for index in 0..2 {
                self.happen(&mut world, Event::Step(index));
                while world.slots[index].pass.is_some() {
                    let event = if world.slots[index].waits() { Event::Round(None) } else { Event::Step(index) };
                    self.happen(&mut world, event);
                }
            }
            false
        })
    }

    fn is_at_rest(&self, world: &World) -> bool {
        let objects = || world.slots.iter().filter_map(|slot| slot.object.as_ref());
        let has_lost = |object: &Object| {
            matches!(object.verdict, Verdict::Blocked(Obstacle::Owned { .. }))
                && self.neighbour == Neighbour::Whole
                && objects().any(is_ready)
        };
        let is_wanted =
            |grant: &u8| *grant == OUTSIDERS || world.was_left_to_a_passer_by || objects().any(|it| it.value == *grant);
        objects().all(|object| has_lost(object) || (is_ready(object) && world.policy.contains(&object.value)))
            && world.policy.iter().all(is_wanted)
    }
}

fn is_ready(object: &Object) -> bool {
    object.verdict == Verdict::Ready && object.stored.shown.observed_generation == Some(object.stored.generation)
}

impl Model for Grants {
    type State = World;
    type Action = Event;

    fn init_states(&self) -> Vec<World> {
        let mut world = World { faults_left: self.setting.faults, ..World::default() };
        self.happen(&mut world, Event::Apply(0));
        vec![world]
    }

    fn actions(&self, world: &World, events: &mut Vec<Event>) {
        let has_outsider = self.neighbour == Neighbour::Outsider;
        for (index, slot) in world.slots.iter().enumerate().take(if has_outsider { 1 } else { 2 }) {
            let live = slot.object.as_ref().filter(|object| !object.is_deleting);
            let is_held_up = slot.waits() || (slot.reads() && world.round.is_some());
            events.extend((!slot.was_applied).then_some(Event::Apply(index)));
            events.extend(live.map(|_| Event::Delete(index)));
            events.extend(live.filter(|object| index == 0 && object.value == 0).map(|_| Event::Edit));
            // A resync of what is in order changes nothing.
            let is_idle =
                |object: &Object| is_ready(object) && world.policy.contains(&object.value) && !slot.has_stray();
            let has_work = slot.pass.is_some() || slot.object.as_ref().is_some_and(|object| !is_idle(object));
            events.extend((has_work && !is_held_up).then_some(Event::Step(index)));
        }
        events.extend((has_outsider && !world.has_outsider_written).then_some(Event::OutsiderGrants));
        events.extend(world.slots.iter().any(Slot::waits).then_some(Event::Round(None)));
        events.extend(world.in_flight.is_some().then_some(Event::Lands));
        events.extend(world.slots.iter().all(|slot| slot.pass.is_none()).then_some(Event::Tick));
        if world.faults_left > 0 {
            let mishaps = [Mishap::Refused, Mishap::ReplyLost, Mishap::TimesOut];
            events.extend(mishaps.map(|it| Event::Round(Some(it))).into_iter().filter(|_| world.round.is_some()));
            events.push(Event::Crash);
            events.extend(
                world.slots[0].object.iter().filter(|it| has_outsider && !it.is_deleting).map(|_| Event::Restore),
            );
        }
    }

    fn next_state(&self, world: &World, event: Event) -> Option<World> {
        let mut world = world.clone();
        // An object with no finalizer goes unseen, and takes nothing with it.
        if let Event::Delete(index) = event {
            let object = world.slots[index].object.as_ref().filter(|object| !object.has_finalizer);
            world.was_left_to_a_passer_by |= object.is_some_and(|object| world.spared.contains(&object.value));
        }
        // The same goes for an edit that overtakes the object's first pass.
        if event == Event::Edit {
            world.was_left_to_a_passer_by |=
                world.spared.contains(&0) && world.slots[0].object.iter().any(|it| !it.has_finalizer);
        }
        self.happen(&mut world, event);
        // What can no longer matter would only keep states from recurring.
        world.in_flight.take_if(|write| !write.is_current && self.flaw.is_none());
        if world.slots.iter().all(|slot| slot.was_applied && slot.object.as_ref().is_none_or(|it| it.has_finalizer)) {
            world.spared.clear();
        }
        Some(world)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always(OUTSIDERS_STAYS, |_, world: &World| {
                !world.has_outsider_written || world.policy.contains(&OUTSIDERS)
            }),
            // A revocation that lands after it has timed out is put right only by the next resync.
            Property::always(READY_HAS_ITS_GRANT, |_, world: &World| {
                let mut ready = world.slots.iter().filter_map(|slot| slot.object.as_ref()).filter(|it| is_ready(it));
                world.has_landed_late || ready.all(|object| world.policy.contains(&object.value))
            }),
            Property::always(NO_GRANT_IS_LEFT, |_, world: &World| {
                let are_gone = world.slots.iter().all(|slot| slot.object.is_none());
                !are_gone || world.was_left_to_a_passer_by || world.policy.iter().all(|grant| *grant == OUTSIDERS)
            }),
            Property::always(SETTLES, Self::settles),
        ]
    }
}
