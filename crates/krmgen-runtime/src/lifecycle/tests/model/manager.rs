//! The manager of the model. It decides with the shipped `next` and stores with the shipped ledger, in the order of
//! `reconcile/pass.rs`.

use super::approving::{self, Gate};
use super::cloud::Call;
use super::object::{Object, Verdict};
use super::setting::{Flaw, NAME, Setting};
use super::world::{Pass, Phase, Slot, World};
use crate::lifecycle::tests::kinds::NOW;
use crate::lifecycle::{
    Approval, Binding, Bound, Candidates, Consent, Ending, Fate, Goal, Ledger, Name, Need, Obstacle, Outcome, Poll,
    Question, Read, Refusal, Removal, Resource, Room, Seen, Spec, Step, Target, Verb, Wait, Wish, Write, after, before,
    next,
};

/// What goes wrong with a call to the service.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    /// A Get does not find what the object has made.
    StrayNotFound,
    Refused,
    /// The write takes effect, and reads do not show that until the next tick.
    ReadsLag,
    /// The write takes effect, and is answered with an error.
    ReplyLost,
    /// The write times out, and may yet take effect.
    TimesOut,
    OperationForgotten,
}

/// The mishaps that can befall the next call of a pass.
pub fn mishaps(setting: &Setting, world: &World, index: usize) -> &'static [Mishap] {
    let Some(pass) = &world.slots[index].pass else { return &[] };
    match (&pass.phase, decide(setting, pass)) {
        (Phase::Send(Write::Create(_)), _) => &[Mishap::Refused, Mishap::ReadsLag, Mishap::ReplyLost, Mishap::TimesOut],
        (Phase::Send(_), _) => &[Mishap::ReplyLost, Mishap::TimesOut],
        (Phase::Decide, Step::Ask(Question::Get(Some(name))))
            if world.cloud.visible(&name).is_some_and(|it| it.maker.is_some()) =>
        {
            &[Mishap::StrayNotFound]
        }
        (Phase::Decide, Step::Ask(Question::Poll(_))) => &[Mishap::OperationForgotten],
        _ => &[],
    }
}

fn decide(setting: &Setting, pass: &Pass) -> Step {
    let step = next(&pass.ledger.binding, &setting.kind, &pass.goal, &pass.seen, NOW);
    let trusts_read = setting.flaw == Some(Flaw::TrustsOneNotFound) && pass.seen.absences > 0;
    if trusts_read && matches!(step, Step::Write(Write::Delete(_))) {
        return Step::Done(Ending::Released(Fate::Deleted { duplicates: Vec::new() }));
    }
    let outruns = setting.flaw == Some(Flaw::OutrunsItsDelete) && pass.seen.absences > 0;
    match (&step, &pass.ledger.binding) {
        (Step::Wait(Wait::Delete), Binding::Bound(bound)) if outruns => {
            Step::Become(Binding::Bound(Bound { replacing: None, ..bound.clone() }))
        }
        _ => step,
    }
}

/// Starts a pass, or makes its next call. All that needs no call happens along with that.
pub fn step(setting: &Setting, world: &mut World, index: usize, mishap: Option<Mishap>) {
    let mut manager = Manager { setting, world, index };
    let pass = match manager.world.slots[index].pass.take() {
        Some(pass) => manager.call(pass, mishap),
        None => manager.start(),
    };
    manager.world.slots[index].pass = pass.map(|pass| manager.think(pass));
}

struct Manager<'a> {
    setting: &'a Setting,
    world: &'a mut World,
    index: usize,
}

impl Manager<'_> {
    fn open(&self, object: &Object, index: usize) -> Ledger {
        let mut stored = object.stored.clone();
        if self.setting.flaw == Some(Flaw::DropsRestoredRecord) {
            stored.annotation.take_if(|record| record.uid != stored.uid);
        }
        Ledger::open(stored, self.world.slots[index].memory.as_ref(), &self.setting.kind, NOW)
    }

    fn start(&mut self) -> Option<Pass> {
        let slot = &mut self.world.slots[self.index];
        let view = slot.stale.take().or(slot.object.clone())?;
        let in_conflict = matches!(view.verdict, Verdict::Blocked(Obstacle::Owned { .. } | Obstacle::NeedsConsent(_)));
        let wish =
            if view.is_deleting { Wish::Delete(Removal { in_conflict, ..Removal::default() }) } else { Wish::Manage };
        let goal = Goal { generation: view.stored.generation - i64::from(view.is_deleting), wish };
        Some(Pass {
            ledger: self.open(&view, self.index),
            view,
            goal,
            seen: Seen::default(),
            phase: Phase::Decide,
            approval_before: Approval::default(),
            found: None,
        })
    }

    fn think(&mut self, mut pass: Pass) -> Pass {
        while pass.phase == Phase::Decide {
            pass.phase = match decide(self.setting, &pass) {
                Step::Ask(Question::Get(Some(_)) | Question::Search(_) | Question::Poll(_)) => break,
                Step::Ask(question) => {
                    self.answer(&mut pass, question, None);
                    Phase::Decide
                }
                Step::Become(binding) => {
                    pass.ledger.rebind(binding);
                    Phase::Decide
                }
                Step::Write(write) => self.begin(&mut pass, write),
                Step::Wait(Wait::Holders(_)) => Phase::Save(Verdict::Held),
                Step::Wait(_) | Step::Fail => Phase::Save(Verdict::Busy),
                Step::Block(obstacle) => Phase::Save(Verdict::Blocked(obstacle)),
                Step::Done(Ending::Released(fate)) => Phase::Release(fate),
                Step::Done(_) => {
                    pass.ledger.contents.approval.finish();
                    Phase::Save(Verdict::Ready)
                }
            };
        }
        pass
    }

    fn begin(&mut self, pass: &mut Pass, write: Write) -> Phase {
        let approval = match approving::gate(self.setting, pass, &write) {
            Gate::Closed(published) => return Phase::Save(Verdict::Awaiting(published)),
            Gate::Open(approval) => approval,
        };
        before(&mut pass.ledger.binding, &mut pass.seen, &write, || self.unused_request_id());
        let is_recorded = approval.is_some() || write.verb() != Verb::Delete;
        pass.approval_before = pass.ledger.contents.approval.clone();
        match approval {
            Some(approval) => pass.ledger.contents.approval = approval,
            None => pass.ledger.contents.approval.finish(),
        }
        if is_recorded {
            return Phase::Commit(write);
        }
        self.world.deleted_under_rival |= !self.rivals().is_empty();
        Phase::Send(write)
    }

    /// The lowest, so that states recur.
    fn unused_request_id(&mut self) -> String {
        let records = self.world.slots.iter_mut().flat_map(Slot::records);
        let stored: Vec<_> = records.filter_map(|record| record.creating.as_ref()?.request_id.clone()).collect();
        let is_unused = |id: &String| !stored.contains(id) && !self.world.cloud.knows_request(id);
        (0..u8::MAX).map(|id| id.to_string()).find(|id| !self.setting.kind.has_request_id || is_unused(id)).unwrap()
    }

    fn rivals(&self) -> Vec<String> {
        let is_rival = |index: &usize| {
            *index != self.index && self.world.slots[*index].object.as_ref().is_some_and(|it| !it.is_deleting)
        };
        (0..self.world.slots.len()).filter(is_rival).map(|index| index.to_string()).collect()
    }

    /// A claim that is stored goes before one that a pass has only just made, and then the first object's.
    fn owner(&self, name: &Name) -> Option<usize> {
        let slots = || self.world.slots.iter().enumerate();
        let stored = slots().find(|(index, slot)| {
            slot.object.as_ref().is_some_and(|it| self.open(it, *index).binding.claims().any(|claimed| claimed == name))
        });
        let reserved =
            || slots().find(|(_, slot)| slot.pass.as_ref().is_some_and(|pass| pass.seen.claimed.contains(name)));
        stored.or_else(reserved).map(|(index, _)| index).filter(|owner| *owner != self.index)
    }

    fn answer(&mut self, pass: &mut Pass, question: Question, mishap: Option<Mishap>) {
        let (kind, cloud, seen) = (&self.setting.kind, &self.world.cloud, &mut pass.seen);
        match question {
            Question::Resolve | Question::Locate => {
                let binding =
                    if let Binding::Restored(binding) = &pass.ledger.binding { binding } else { &pass.ledger.binding };
                let name = (!kind.assigns_ids).then(|| NAME.to_owned());
                seen.spec = Spec::Valid(Target { name, parent: None, admits: binding.name().cloned() });
            }
            Question::Claim(name) => match self.owner(&name) {
                Some(owner) => seen.rival = Some((name, owner.to_string())),
                None => seen.claimed.push(name),
            },
            Question::Consent => seen.consent = Some(Consent::Unstated),
            Question::Abandoned => seen.was_abandoned = Some(false),
            Question::Crd => seen.is_crd_going = Some(false),
            Question::Holders(_) if self.setting.flaw == Some(Flaw::DeletesUnderRival) => {
                seen.holders = Some(Vec::new());
            }
            Question::Holders(_) => seen.holders = Some(self.rivals()),
            Question::Search(_) => {
                let is_blind = self.setting.flaw == Some(Flaw::ResendsWithoutSearch);
                let found = cloud.made_by(self.index).filter(|(_, thing)| !thing.lags && !is_blind);
                let those = |has: bool| found.filter(|_| has).map(|(name, _)| name.clone()).collect();
                seen.candidates = Some(match those(kind.has_marker || kind.has_unique_key) {
                    marked if kind.has_marker => Candidates { marked, ..Candidates::default() },
                    keyed => Candidates { keyed, ..Candidates::default() },
                });
            }
            Question::Get(name) => {
                let thing = name.as_ref().and_then(|name| cloud.visible(name)).filter(|_| mishap.is_none());
                let need = match thing {
                    Some(thing) if thing.is_tombstone => Need::Undelete,
                    Some(thing) if thing.value == pass.view.value => Need::Nothing,
                    Some(_) if self.setting.replaces && matches!(pass.ledger.binding, Binding::Bound(_)) => {
                        Need::Replace
                    }
                    Some(_) if self.setting.replaces => Need::Blocked,
                    Some(_) => Need::Update,
                    None if kind.assigns_ids && name.is_some() => Need::Blocked,
                    None => Need::Create,
                };
                let resource = thing.map(|thing| Resource {
                    is_tombstone: thing.is_tombstone,
                    has_our_marker: kind.has_marker && thing.maker == Some(self.index),
                    alias: None,
                });
                pass.found = thing.filter(|_| self.setting.approves || self.setting.replaces).map(|thing| thing.value);
                seen.saw(Read { name, resource, need });
            }
            Question::Poll(operation) => match cloud.operations[operation.name.parse::<usize>().unwrap()].1.clone() {
                None => seen.poll = Some(Poll::Pending),
                Some(outcome) => self.took(pass, operation.verb, mishap.map_or(outcome, |_| Outcome::Expired)),
            },
        }
    }

    fn took(&self, pass: &mut Pass, verb: Verb, outcome: Outcome) {
        after(&mut pass.ledger.binding, &mut pass.seen, (verb, outcome), &self.setting.kind, &pass.goal, NOW);
        pass.ledger.note_news();
    }

    /// None once the pass is over.
    fn call(&mut self, mut pass: Pass, mishap: Option<Mishap>) -> Option<Pass> {
        let has_read = pass.seen.read.as_ref().is_some_and(|read| read.resource.is_some())
            && matches!(pass.ledger.binding, Binding::Bound(_))
            && !pass.view.is_deleting;
        let shows_name = self.setting.room.for_name && pass.view.stored.shown.name.is_some();
        let next = match pass.phase.clone() {
            Phase::Decide => {
                let Step::Ask(question) = decide(self.setting, &pass) else { unreachable!("it has thought") };
                self.answer(&mut pass, question, mishap);
                Some(Phase::Decide)
            }
            Phase::Commit(write) if self.commit(&mut pass, shows_name) => {
                Some(if pass.ledger.binding.must_be_announced() { Phase::Announce(write) } else { Phase::Send(write) })
            }
            Phase::Commit(_) => {
                pass.ledger.binding = pass.seen.before.take().unwrap();
                pass.ledger.contents.approval = std::mem::take(&mut pass.approval_before);
                None
            }
            Phase::Announce(write) => self.report(&mut pass, false, Verdict::Busy).then_some(Phase::Send(write)),
            Phase::Send(write) => Some(self.send(&mut pass, &write, mishap)),
            Phase::SaveName => self.store(&mut pass, Room::default(), false).then_some(Phase::Decide),
            Phase::Save(verdict) => {
                let room =
                    Room { for_name: shows_name || (self.setting.room.for_name && has_read), ..self.setting.room };
                let if_unchanged = !pass.ledger.is_unsaved();
                self.store(&mut pass, room, if_unchanged).then_some(Phase::Report(verdict))
            }
            Phase::Report(verdict) => {
                // The API server refuses a status that rests on a stale copy alone.
                let is_ready =
                    verdict == Verdict::Ready && self.world.slots[self.index].object.as_ref() == Some(&pass.view);
                if self.report(&mut pass, has_read, verdict) {
                    pass.ledger.wrote_status();
                    self.world.spent = self.world.used.take_if(|_| is_ready).or(self.world.spent.take());
                }
                None
            }
            Phase::Release(fate) => {
                let slot = &mut self.world.slots[self.index];
                if slot.object.take_if(|object| *object == pass.view).is_some() {
                    (slot.fate, slot.earlier, slot.memory) = (Some(fate), None, None);
                    return None;
                }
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

    fn send(&mut self, pass: &mut Pass, write: &Write, mishap: Option<Mishap>) -> Phase {
        let binding = &pass.ledger.binding;
        let request_id = if let Binding::Creating(creating) = binding { creating.request_id.clone() } else { None };
        let call = Call {
            sender: self.index,
            verb: write.verb(),
            name: binding.name().cloned(),
            value: pass.view.value,
            request_id,
            is_replacement: matches!(write, Write::Replace(_)),
        };
        approving::witness(self.setting, self.world, pass, write);
        let (cloud, was_unnamed) = (&mut self.world.cloud, binding.is_name_unknown());
        let outcome = match mishap {
            Some(Mishap::Refused) => Outcome::Refused(Refusal::Other),
            Some(Mishap::TimesOut) => {
                cloud.in_flight.push((call, 1));
                Outcome::Unanswered
            }
            Some(Mishap::ReplyLost) => {
                cloud.execute(self.setting, call, false);
                Outcome::Uncertain
            }
            _ => cloud.execute(self.setting, call, mishap == Some(Mishap::ReadsLag)),
        };
        let earlier = std::mem::take(&mut pass.approval_before);
        match (&outcome, write) {
            (Outcome::Refused(_), Write::Create(_)) => pass.ledger.contents.approval = earlier,
            (Outcome::Succeeded(_) | Outcome::Running(_), Write::Update(_)) => {
                pass.ledger.contents.approval.wrote(&[approving::FIELD.to_owned()]);
            }
            _ => {}
        }
        self.took(pass, write.verb(), outcome);
        if was_unnamed && pass.ledger.binding.name().is_some() { Phase::SaveName } else { Phase::Decide }
    }

    fn commit(&mut self, pass: &mut Pass, shows_name: bool) -> bool {
        let must_be_current =
            matches!(pass.ledger.binding, Binding::Creating(_)) || pass.ledger.contents.approval.is_under_way();
        self.store(pass, Room { for_record: false, for_name: shows_name }, true)
            && (!must_be_current || self.write(pass, true, |_, _| {}))
    }

    /// False if the API server refuses, because the object is not as the pass has seen it.
    fn store(&mut self, pass: &mut Pass, room: Room, if_unchanged: bool) -> bool {
        let record = pass.ledger.for_annotation(room);
        let adds_finalizer =
            pass.ledger.binding.needs_finalizer() && !pass.view.has_finalizer && !pass.view.is_deleting;
        if record.is_none() && !adds_finalizer {
            return true;
        }
        let is_stored = self.write(pass, if_unchanged || adds_finalizer, |object, _| {
            object.has_finalizer |= adds_finalizer;
            object.stored.annotation = record.clone().or(object.stored.annotation.take());
        });
        record.into_iter().filter(|_| is_stored).for_each(|record| pass.ledger.wrote_annotation(record));
        is_stored
    }

    fn report(&mut self, pass: &mut Pass, has_read: bool, verdict: Verdict) -> bool {
        let (setting, generation) = (self.setting, pass.goal.generation + i64::from(pass.goal.wish != Wish::Manage));
        let view = pass.view.clone();
        self.write(pass, false, |object, ledger| object.report(setting, ledger, (&view, generation, has_read), verdict))
    }

    fn write(&mut self, pass: &mut Pass, if_unchanged: bool, change: impl FnOnce(&mut Object, &mut Ledger)) -> bool {
        let slot = &mut self.world.slots[self.index];
        let Some(object) = slot.object.as_mut().filter(|object| !if_unchanged || **object == pass.view) else {
            return false;
        };
        let earlier = object.clone();
        change(object, &mut pass.ledger);
        if *object != earlier && self.world.faults_left > 0 {
            slot.earlier = Some(earlier);
        }
        slot.is_unprotected &= !object.has_finalizer;
        // A pass that finds the object edited commits nothing more, so its view may keep the spec that it began with.
        if (object.value, object.is_deleting, &object.approved)
            == (pass.view.value, pass.view.is_deleting, &pass.view.approved)
        {
            pass.view = object.clone();
        }
        true
    }
}
