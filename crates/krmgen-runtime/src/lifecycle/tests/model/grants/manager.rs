//! The manager and the service of the model of grants, in the order of `inquiry/iam.rs` and `cloud/part/round.rs`.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use serde_json::json;

use super::super::object::{Object, Verdict};
use super::super::setting::NAME;
use super::world::{Pass, Phase, Planned, PolicyWrite, World};
use super::{Flaw, Grants, Neighbour};
use crate::iam::{self, Change, Declaration, Declarations, Digests, Entry, Footing, Others, Policy, Reach, Standing};
use crate::k8s::{ApiType, ObjectKey};
use crate::lifecycle::tests::kinds::NOW;
use crate::lifecycle::{
    Binding, Consent, Ending, Goal, Ledger, Need, Obstacle, Outcome, Policy as DeletionPolicy, Question, Read, Refusal,
    Removal, Resource, Room, Seen, Spec, Step, Target, Verb, Wish, Write, after, before, next,
};
use crate::plan::{Action, Past, plan_policy};

/// Each grant of the model, after its digest.
static ENTRIES: LazyLock<[(String, Entry); 3]> =
    LazyLock::new(|| ["user:a", "user:b", "user:c"].map(iam::tests::grant).map(|entry| (entry.digest(), entry)));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    Refused,
    ReplyLost,
    TimesOut,
}

fn entry(grant: u8) -> (String, Entry) {
    ENTRIES[usize::from(grant)].clone()
}

fn grants_of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> BTreeSet<u8> {
    entries.into_iter().filter_map(|it| (0..3).find(|grant| ENTRIES[usize::from(*grant)].1 == *it)).collect()
}

fn entries_of(world: &World) -> Policy {
    Policy { entries: world.policy.iter().copied().map(entry).collect() }
}

fn key(index: usize) -> ObjectKey {
    ObjectKey::new(&ApiType::new("g", "v1", "Grant", "grants"), None, &index.to_string())
}

fn reach(model: &Grants, index: usize) -> Reach {
    if index == 1 && model.neighbour == Neighbour::Whole { Reach::AllGrants } else { Reach::SomeGrants }
}

/// The shipped index, as the store and the passes under way would have filled it. `own` is not in its slot.
fn others(model: &Grants, world: &World, index: usize, own: Option<&Pass>) -> Others {
    let declarations = Arc::new(Declarations::default());
    for (other, slot) in world.slots.iter().enumerate().filter(|_| model.flaw != Some(Flaw::ForgetsOthers)) {
        let Some(object) = &slot.object else { continue };
        let (stored, ledger) = (&object.stored, Ledger::open(object.stored.clone(), None, &model.setting.kind, NOW));
        let footing = match object.verdict {
            Verdict::Blocked(Obstacle::Owned { .. }) => Footing::InConflict,
            _ if stored.shown.observed_generation == Some(stored.generation) || object.is_deleting => {
                Footing::Established
            }
            _ => Footing::Edited,
        };
        let standing = Standing {
            version: (stored.uid.clone(), stored.generation),
            footing,
            created: String::new(),
            reach: reach(model, other),
            bound: ledger.binding.claims().next().cloned(),
            held: ledger.contents.applied.grants,
            is_deleting: object.is_deleting,
        };
        declarations.observe(&key(other), Some(standing));
        let declared = Some((NAME.to_owned(), [entry(object.value).0].into()));
        declarations.declare(&key(other), (&stored.uid, stored.generation), declared);
    }
    for (other, slot) in world.slots.iter().enumerate() {
        if own.filter(|_| other == index).or(slot.pass.as_ref()).is_some_and(|pass| !pass.seen.claimed.is_empty()) {
            declarations.reserve(&key(other), NAME, &reach(model, other));
        }
    }
    Others { declarations, policy: NAME.to_owned(), besides: key(index) }
}

/// Starts a pass, or makes its next call.
pub fn step(model: &Grants, world: &mut World, index: usize) {
    let mut manager = Manager { model, world, index };
    manager.world.slots[index].pass = match manager.world.slots[index].pass.take() {
        Some(pass) => manager.call(pass),
        None => manager.start(),
    };
}

struct Manager<'a> {
    model: &'a Grants,
    world: &'a mut World,
    index: usize,
}

impl Manager<'_> {
    fn start(&mut self) -> Option<Pass> {
        let slot = &self.world.slots[self.index];
        let view = slot.object.clone()?;
        let in_conflict = matches!(view.verdict, Verdict::Blocked(Obstacle::Owned { .. }));
        let removal = Removal { in_conflict, policy: DeletionPolicy::Delete, ..Removal::default() };
        let wish = if view.is_deleting { Wish::Delete(removal) } else { Wish::Manage };
        let goal = Goal { generation: view.stored.generation - i64::from(view.is_deleting), wish };
        let ledger = Ledger::open(view.stored.clone(), slot.memory.as_ref(), &self.model.setting.kind, NOW);
        Some(self.think(Pass {
            ledger,
            view,
            goal,
            seen: Seen::default(),
            phase: Phase::Read,
            planned: Planned::default(),
        }))
    }

    /// Goes on as far as the next call.
    fn think(&mut self, mut pass: Pass) -> Pass {
        pass.phase = loop {
            match next(&pass.ledger.binding, &self.model.setting.kind, &pass.goal, &pass.seen, NOW) {
                Step::Ask(Question::Get(_)) => break Phase::Read,
                Step::Ask(question) => self.answer(&mut pass, question),
                Step::Become(binding) => pass.ledger.rebind(binding),
                Step::Write(write) => {
                    before(&mut pass.ledger.binding, &mut pass.seen, &write, String::new);
                    let contents = &mut pass.ledger.contents;
                    if matches!(write, Write::Delete(_)) {
                        contents.pending = contents.applied.clone();
                        break Phase::Wait(Verb::Delete);
                    }
                    contents.applied.grants.clone_from(&pass.planned.applied);
                    contents.pending.grants.clone_from(&pass.planned.target);
                    break Phase::Commit;
                }
                Step::Wait(_) | Step::Fail => break Phase::Save(Verdict::Busy),
                Step::Block(obstacle) => break Phase::Save(Verdict::Blocked(obstacle)),
                Step::Done(Ending::Released(_)) => break Phase::Release,
                Step::Done(_) => {
                    pass.ledger.contents.applied.grants.clone_from(&pass.planned.applied);
                    break Phase::Save(Verdict::Ready);
                }
            }
        };
        // Nothing reads these again, and they would keep states from recurring.
        if matches!(pass.phase, Phase::Save(_) | Phase::Release) {
            pass.planned = Planned::default();
            pass.seen = Seen { claimed: pass.seen.claimed, ..Seen::default() };
        }
        pass
    }

    fn answer(&self, pass: &mut Pass, question: Question) {
        match question {
            Question::Resolve | Question::Locate => {
                pass.seen.spec = Spec::Valid(Target { name: Some(NAME.to_owned()), ..Target::default() });
            }
            Question::Claim(name) => {
                let Others { declarations, besides, .. } = others(self.model, self.world, self.index, Some(pass));
                match declarations.rival(&besides, NAME, &reach(self.model, self.index)) {
                    Some(rival) => pass.seen.rival = Some((name, rival.name.clone())),
                    None => pass.seen.claimed.push(name),
                }
            }
            Question::Consent => pass.seen.consent = Some(Consent::Adopt),
            Question::Crd => pass.seen.is_crd_going = Some(false),
            Question::Holders(_) => pass.seen.holders = Some(Vec::new()),
            other => unreachable!("a policy has no {other:?}"),
        }
    }

    fn read(&mut self, pass: &mut Pass) {
        let (policy, held) = (entries_of(self.world), &pass.ledger.contents.applied.grants);
        let declaration =
            Declaration { reach: reach(self.model, self.index), entries: [entry(pass.view.value)].into() };
        let others = others(self.model, self.world, self.index, Some(pass));
        let dropped = if pass.view.is_deleting { held | &declaration.digests() } else { held - &declaration.digests() };
        self.note_spared(&others, &dropped);
        let need = if pass.view.is_deleting {
            pass.planned = Planned { remove: dropped, spares: true, ..Planned::default() };
            Need::Blocked
        } else {
            let has_stray = matches!(&pass.ledger.binding, Binding::Bound(bound) if bound.stray.is_some());
            let known = Past { held, has_stray, others: Some(others) };
            let (plan, mut changes) = plan_policy(&declaration, &policy, known, &iam::tests::policy(json!({})));
            let Change { add, remove, sparing } = changes.remove(0);
            let (add, spares) = (grants_of(&add).into_iter().collect(), sparing.is_some());
            pass.planned = Planned { add, remove, spares, applied: plan.applied.grants, target: plan.target.grants };
            if matches!(plan.action, Action::Nothing) { Need::Nothing } else { Need::Update }
        };
        let has_our_marker = !policy.entries.values().any(|entry| declaration.reach.owns(entry));
        let resource = Some(Resource { has_our_marker, ..Resource::default() });
        pass.seen.saw(Read { name: Some(NAME.to_owned()), resource, need });
    }

    fn note_spared(&mut self, others: &Others, dropped: &Digests) {
        let is_spared = |grant: &u8| dropped.contains(&entry(*grant).0) && others.declarer(&entry(*grant).0).is_some();
        self.world.spared.extend((0..2).filter(is_spared));
    }

    /// None once the pass is over.
    fn call(&mut self, mut pass: Pass) -> Option<Pass> {
        let next = match pass.phase.clone() {
            Phase::Read => {
                self.read(&mut pass);
                return Some(self.think(pass));
            }
            Phase::Commit if self.store(&mut pass, Room::default(), true) => Some(Phase::Wait(Verb::Update)),
            Phase::Commit => {
                pass.ledger.binding = pass.seen.before.take().unwrap();
                None
            }
            Phase::Wait(_) => unreachable!("a round answers it"),
            Phase::Save(verdict) => {
                let (setting, if_unchanged) = (&self.model.setting, !pass.ledger.is_unsaved());
                let (is_stored, view) = (self.store(&mut pass, setting.room, if_unchanged), pass.view.clone());
                let at = (&view, view.stored.generation, verdict == Verdict::Ready);
                if is_stored
                    && self.write(&mut pass, false, |object, ledger| object.report(setting, ledger, at, verdict))
                {
                    pass.ledger.wrote_status();
                }
                None
            }
            Phase::Release => {
                self.world.slots[self.index].object.take_if(|object| *object == pass.view);
                None
            }
        };
        if let Some(phase) = next {
            return Some(Pass { phase, ..pass });
        }
        let slot = &mut self.world.slots[self.index];
        slot.memory = pass.ledger.close().filter(|_| slot.object.is_some());
        slot.renumber();
        None
    }

    fn store(&mut self, pass: &mut Pass, room: Room, if_unchanged: bool) -> bool {
        let Some(record) = pass.ledger.for_annotation(room) else { return true };
        let adds_finalizer = pass.ledger.binding.needs_finalizer() && !pass.view.has_finalizer;
        self.write(pass, if_unchanged || adds_finalizer, |object, ledger| {
            object.has_finalizer |= adds_finalizer;
            object.stored.annotation = Some(record.clone());
            ledger.wrote_annotation(record);
        })
    }

    fn write(&mut self, pass: &mut Pass, if_unchanged: bool, change: impl FnOnce(&mut Object, &mut Ledger)) -> bool {
        let object = self.world.slots[self.index].object.as_mut();
        let Some(object) = object.filter(|object| !if_unchanged || **object == pass.view) else { return false };
        change(object, &mut pass.ledger);
        if object.stored.generation == pass.view.stored.generation {
            pass.view = object.clone();
        }
        true
    }
}

pub struct Service<'a>(pub &'a Grants, pub &'a mut World);

impl Service<'_> {
    /// False if the service turns it down as stale.
    pub fn execute(&mut self, write: &PolicyWrite) -> bool {
        let is_taken = write.is_current || self.0.flaw == Some(Flaw::SendsNoToken);
        if is_taken {
            self.1.set_policy(write.policy.clone());
        }
        is_taken
    }

    /// Reads the policy and lays the waiting changes over it, or sends the write that came of that.
    pub fn round(&mut self, mishap: Option<Mishap>) {
        let Some((write, shares)) = self.1.round.take() else { return self.decide() };
        let outcome = match mishap {
            // After a conflict they wait for the next round.
            None if !self.execute(&write) => return,
            None => Outcome::Succeeded(None),
            Some(Mishap::Refused) => Outcome::Refused(Refusal::Other),
            Some(Mishap::ReplyLost) => {
                self.execute(&write);
                Outcome::Uncertain
            }
            Some(Mishap::TimesOut) => {
                self.1.in_flight = Some(write);
                Outcome::Unanswered
            }
        };
        self.answer(&shares, &outcome);
    }

    fn decide(&mut self) {
        let Self(model, world) = self;
        let shares: Vec<_> = (0..2).filter(|index| world.slots[*index].waits()).collect();
        let mut changes = Vec::new();
        for (index, Planned { add, remove, spares, .. }) in
            shares.iter().map(|it| (*it, world.slots[*it].pass.clone().unwrap().planned)).collect::<Vec<_>>()
        {
            let others = others(model, world, index, None);
            Manager { model, world, index }.note_spared(&others, &remove);
            changes.push(Change {
                add: add.into_iter().map(|it| entry(it).1).collect(),
                remove,
                sparing: spares.then_some(others),
            });
        }
        let entries = entries_of(world);
        let read = iam::tests::policy(json!({"bindings": entries.bindings(|_| true)}));
        match iam::apply((&read, &entries), &changes.iter().collect::<Vec<_>>()).unwrap() {
            Some((body, _)) => {
                let policy = grants_of(Policy::of(&body).entries.values());
                world.round = Some((PolicyWrite { policy, is_current: true }, shares));
            }
            None => self.answer(&shares, &Outcome::Succeeded(None)),
        }
    }

    fn answer(&mut self, shares: &[usize], outcome: &Outcome) {
        let Self(model, world) = self;
        for index in shares.iter().copied() {
            let mut pass = world.slots[index].pass.take().unwrap();
            let Phase::Wait(verb) = pass.phase else { unreachable!("it has a share") };
            if *outcome == Outcome::Succeeded(None) {
                pass.ledger.contents.applied = std::mem::take(&mut pass.ledger.contents.pending);
            }
            after(
                &mut pass.ledger.binding,
                &mut pass.seen,
                (verb, outcome.clone()),
                &model.setting.kind,
                &pass.goal,
                NOW,
            );
            pass.ledger.note_news();
            pass.planned = Planned::default();
            world.slots[index].pass = Some(Manager { model, world, index }.think(pass));
        }
    }
}
