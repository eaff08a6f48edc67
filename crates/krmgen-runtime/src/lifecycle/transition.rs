//! How a write, and what comes of it, move the binding on.

use super::binding::{Binding, Bound, Creating, Name, Operation, Replacing, Stage, Verb};
use super::facts::{Deletion, Goal, Now, Poll, Seen, Traits};
use super::situation::Situation;
use super::step::Write;

/// What has come of a write, by its own reply or by a poll.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// With the name of what a create made, unless that is the name that was asked for.
    Succeeded(Option<Name>),
    /// The operation of this name is under way.
    Running(String),
    /// Its operation ended in an error.
    Failed(Refusal),
    /// The service no longer knows its operation.
    Expired,
    /// It had no effect.
    Refused(Refusal),
    /// The call ended in an error, and may have had its effect by then.
    Uncertain,
    /// No answer came, so the service may still be at work on it.
    Unanswered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Refusal {
    /// There is nothing to delete.
    Absent,
    /// The resource has appeared or changed since it was read.
    Conflict,
    /// The request is wrong in itself.
    Invalid,
    /// The same call would be turned down again.
    Denied,
    Other,
}

/// Takes the binding that must be stored before `write` is sent.
pub fn before(binding: &mut Binding, seen: &mut Seen, write: &Write, new_request_id: impl FnOnce() -> String) {
    let new = match write.clone() {
        Write::Create(mut creating) => {
            creating.request_id.get_or_insert_with(new_request_id);
            Binding::Creating(creating)
        }
        Write::Undelete(bound) | Write::Update(bound) | Write::Replace(bound) => Binding::Bound(bound),
        Write::Delete(_) => binding.clone(),
    };
    seen.before = Some(std::mem::replace(binding, new));
    seen.has_created |= matches!(write, Write::Create(_) | Write::Undelete(_));
}

/// Takes in the outcome of the write that [`before`] began, or else of a poll.
pub fn after(
    binding: &mut Binding,
    seen: &mut Seen,
    (verb, outcome): (Verb, Outcome),
    kind: &Traits,
    goal: &Goal,
    now: Now,
) {
    let before = seen.before.take();
    let was_blind = seen.read.take().is_some_and(|read| read.resource.is_none()) && seen.deletion.is_none();
    seen.candidates = None;
    seen.absences = 0;
    // An operation is polled at once, and need not be stored if it has ended. But one that alone can tell what a create
    // made is stored first.
    let is_findable = kind.has_request_id || (kind.has_list && (kind.has_marker || kind.has_unique_key));
    let polls_now = before.is_some() && (is_findable || !binding.is_name_unknown());
    seen.poll = (matches!(outcome, Outcome::Running(_)) && !polls_now).then_some(Poll::Pending);
    match (&outcome, verb) {
        (
            Outcome::Succeeded(_) | Outcome::Failed(Refusal::Absent) | Outcome::Refused(Refusal::Absent),
            Verb::Delete,
        ) => {
            seen.deletion = Some(if before.is_some() { Deletion::Done } else { Deletion::Polled });
        }
        (Outcome::Refused(Refusal::Invalid | Refusal::Denied), Verb::Delete) if was_blind => {
            seen.deletion = Some(Deletion::Refused);
        }
        (Outcome::Succeeded(_) | Outcome::Running(_) | Outcome::Expired, _) => {}
        _ => seen.failed = Some((verb, before.is_none())),
    }
    match binding {
        Binding::Creating(creating) => {
            *binding = after_create(Situation { kind, goal, seen, now }, creating.clone(), before, outcome);
        }
        Binding::Bound(bound) => {
            if let Some(before) = before {
                let is_astray = outcome == Outcome::Unanswered;
                let lands_by = if is_astray { Some(now.steady + kind.call_timeout) } else { before.deadline() };
                if verb == Verb::Update && kind.updates_can_stray {
                    bound.stray = lands_by;
                } else if bound.delete_lands_by().is_some() {
                    bound.replacing = Some(Replacing::Deleting(lands_by.unwrap_or_default()));
                }
            }
            bound.operation = if let Outcome::Running(name) = outcome { Some(Operation { name, verb }) } else { None };
        }
        _ => {}
    }
}

fn after_create(at: Situation<'_>, mut creating: Creating, before: Option<Binding>, outcome: Outcome) -> Binding {
    // This call has ended, and one before it may not have.
    let others_land_by = before.as_ref().map_or(Some(creating.lands_by), Binding::deadline);
    let may_be_others = creating.resent || outcome == Outcome::Uncertain;
    creating.lands_by = others_land_by.filter(|_| may_be_others).unwrap_or_default().max(at.now.steady);
    match outcome {
        Outcome::Succeeded(named) if creating.name.is_some() => creating.stage = Stage::Succeeded { made: named },
        Outcome::Succeeded(named) => {
            creating.parent.take_if(|_| named.is_some());
            creating.name = named;
            creating.stage = Stage::Succeeded { made: None };
        }
        Outcome::Running(operation) => creating.stage = Stage::Running(operation),
        Outcome::Refused(refusal) => {
            return match before {
                // What is invalid now was invalid when it was first sent.
                Some(Binding::Creating(Creating { name: None, resent: false, generation, .. }))
                    if refusal == Refusal::Invalid && at.has_spec_of(generation) =>
                {
                    Binding::Unbound
                }
                before => before.unwrap_or_default(),
            };
        }
        Outcome::Failed(Refusal::Conflict) if !creating.resent => {
            let earlier = creating.name.zip(creating.earlier);
            return earlier.map_or(Binding::Unbound, |(name, origin)| Binding::Bound(Bound::new(&name, origin)));
        }
        // A replay may tell what an operation that is forgotten has made.
        Outcome::Expired if creating.name.is_none() => creating.stage = Stage::Sent,
        Outcome::Failed(_) | Outcome::Expired => {
            // After a conflict, what is there may be the work of the create before this one, or a stranger's.
            creating.stage = if outcome == Outcome::Failed(Refusal::Conflict) { Stage::Sent } else { Stage::Ended };
            creating.request_id = None;
        }
        Outcome::Uncertain => {}
        Outcome::Unanswered => creating.lands_by = at.now.steady + at.kind.call_timeout,
    }
    Binding::Creating(creating)
}
