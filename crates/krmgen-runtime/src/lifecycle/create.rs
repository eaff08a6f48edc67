//! Creating a resource exactly once, whatever becomes of the reply or of this process.

use std::time::Duration;

use k8s_openapi::jiff::SignedDuration;

use super::binding::{Binding, Bound, Creating, Name, Origin, Stage};
use super::facts::{Need, Poll, Read, Resource, Target, Wish};
use super::situation::{Known, Situation};
use super::step::{Obstacle, Question, Step, Wait, Write};

/// How long services promise to recognise a request id.
const REQUEST_ID_LIFE: SignedDuration = SignedDuration::from_hours(1);

/// Reads a resource that the object may have: one that no other holds, unless the kind's objects share theirs.
pub fn read_held<'a>(at: Situation<'a>, name: &Name) -> Known<&'a Read> {
    if at.kind.is_shared { at.read(Some(name)) } else { at.read_own(name) }
}

/// The create of `name`, or of a resource under `parent`. `binding` tells what may have been sent before.
pub fn send(at: Situation<'_>, binding: &Binding, name: Option<&Name>, parent: Option<&Name>) -> Step {
    if at.seen.has_created {
        return Step::Wait(Wait::Create);
    }
    let (earlier, resent) = match binding {
        // Where the name is ours, a second create fails once the first has landed. The first matters only until then.
        Binding::Creating(last) if name.is_some() => {
            let unanswered = last.resent || last.stage == Stage::Sent;
            (last.earlier, unanswered && at.now.steady < last.lands_by)
        }
        Binding::Creating(last) => (None, last.resent || last.stage == Stage::Sent),
        Binding::Bound(bound) => (name.map(|_| bound.origin), bound.stray.is_some_and(|until| at.now.steady < until)),
        Binding::Inherited(inherited) => (inherited.name.as_ref().map(|_| inherited.origin), false),
        _ => (None, false),
    };
    Step::Write(Write::Create(Creating {
        name: name.cloned(),
        parent: parent.filter(|_| name.is_none()).cloned(),
        request_id: None,
        generation: at.goal.generation,
        since: at.now.wall,
        stage: Stage::Sent,
        earlier,
        resent,
        lands_by: at.now.steady + at.kind.call_timeout,
    }))
}

/// The create of a resource whose id the service assigns.
pub fn unnamed(at: Situation<'_>, binding: &Binding, target: &Target) -> Known<Step> {
    Ok(match at.read(None)?.need {
        Need::Create => send(at, binding, None, target.parent.as_ref()),
        _ => Step::Block(Obstacle::Plan),
    })
}

/// The same create under the same request id, which the service carries out at most once.
fn replay(at: Situation<'_>, creating: &Creating) -> Step {
    if at.seen.has_created {
        return Step::Wait(Wait::Create);
    }
    Step::Write(Write::Create(Creating { lands_by: at.now.steady + at.kind.call_timeout, ..creating.clone() }))
}

fn can_replay(at: Situation<'_>, creating: &Creating) -> bool {
    at.kind.has_request_id && creating.stage == Stage::Sent && creating.request_id.is_some() && !is_old(at, creating)
}

fn is_old(at: Situation<'_>, creating: &Creating) -> bool {
    at.now.wall.duration_since(creating.since) > REQUEST_ID_LIFE
}

fn shows_by(at: Situation<'_>, creating: &Creating) -> Duration {
    let has_ended = matches!(creating.stage, Stage::Succeeded { .. } | Stage::Ended) && !creating.resent;
    creating.lands_by + if has_ended { at.kind.read_lag } else { at.kind.start_lag }
}

/// Passes once a resource that reads do not show is not on its way either.
pub fn wait_for_it(at: Situation<'_>, creating: &Creating) -> Known<()> {
    match creating.stage {
        Stage::Running(_) if at.seen.poll == Some(Poll::Denied) && !is_old(at, creating) => Err(Step::Fail),
        _ if at.now.steady < shows_by(at, creating) => Err(Step::Wait(Wait::Create)),
        _ => Ok(()),
    }
}

/// The binding once a read has found the resource, or a create is known to have made it.
pub fn arrived(at: Situation<'_>, creating: &Creating, name: &Name, found: Option<&Resource>) -> Binding {
    let is_marked = found.is_some_and(|resource| resource.has_our_marker);
    let origin = match creating.earlier {
        _ if creating.stage != Stage::Sent || is_marked => Origin::Created,
        Some(origin) => origin,
        // Someone else was quicker, and our create will fail if it lands.
        None if at.kind.has_marker && found.is_some() => return Binding::Unbound,
        None => Origin::Created,
    };
    // What was found may be the resource from before, and not the work of the create.
    let is_unaccounted = creating.resent || (creating.stage == Stage::Sent && creating.earlier.is_some());
    let stray = is_unaccounted.then(|| shows_by(at, creating));
    Binding::Bound(Bound { stray, ..Bound::new(name, origin) })
}

/// Goes on with a create whose name is known.
pub fn named(at: Situation<'_>, creating: &Creating, name: &Name, target: &Target) -> Known<Step> {
    let read = read_held(at, name)?;
    if let Some(resource) = &read.resource {
        return Ok(Step::Become(arrived(at, creating, name, Some(resource))));
    }
    let fits = target.fits(name);
    match &creating.stage {
        Stage::Succeeded { made: Some(made) } => return Ok(Step::Become(Binding::Misnamed { made: made.clone() })),
        // Under our own name, a second create can only fail.
        Stage::Sent | Stage::Ended if fits && !at.kind.assigns_ids => {}
        _ => wait_for_it(at, creating)?,
    }
    let has_existed = matches!(creating.stage, Stage::Succeeded { .. }) || creating.earlier.is_some();
    Ok(match read.need {
        _ if at.kind.assigns_ids || (has_existed && !fits) => Step::Become(arrived(at, creating, name, None)),
        _ if !fits && at.seen.absences < 2 => Step::Ask(Question::Get(Some(name.clone()))),
        // Nothing was ever created, so the spec is free to name another resource.
        _ if !fits => Step::Become(Binding::Unbound),
        Need::Create if can_replay(at, creating) && at.has_spec_of(creating.generation) => replay(at, creating),
        Need::Create => send(at, &Binding::Creating(creating.clone()), Some(name), None),
        Need::Blocked | Need::Replace => Step::Block(Obstacle::Plan),
        Need::Nothing | Need::Undelete | Need::Update => Step::Become(arrived(at, creating, name, None)),
    })
}

/// Finds the resource of a create whose id we never learnt. Passes only if there is none, and none can come.
pub fn recover(at: Situation<'_>, creating: &Creating, target: Option<&Target>) -> Known<()> {
    let parent = creating.parent.as_ref().or(target.and_then(|target| target.parent.as_ref()));
    let found = at.search(parent)?;
    let become_named = |name: &Name| {
        let (name, stage) = (Some(name.clone()), Stage::Succeeded { made: None });
        let lands_by = at.now.steady;
        Step::Become(Binding::Creating(Creating { name, parent: None, stage, lands_by, ..creating.clone() }))
    };
    // After an edit, the key may be that of a resource which is not ours.
    let key_holds = at.kind.has_unique_key && target.is_some() && at.has_spec_of(creating.generation);
    let would_show = at.kind.has_list && (key_holds || at.kind.has_marker);
    let same_place = target.is_some_and(|target| target.name.is_none() && target.parent.as_ref() == parent);
    match found.best() {
        [only] if key_holds || !found.marked.is_empty() => return Err(become_named(only)),
        [] if creating.stage == Stage::Ended => return wait_for_it(at, creating),
        _ if same_place && can_replay(at, creating) => {
            let may_send = at.read(None)?.need == Need::Create;
            return Err(if may_send { replay(at, creating) } else { Step::Block(Obstacle::Plan) });
        }
        [] if would_show => {
            wait_for_it(at, creating)?;
            if !matches!(creating.stage, Stage::Succeeded { .. }) {
                return Ok(());
            }
        }
        _ if matches!(creating.stage, Stage::Running(_)) => wait_for_it(at, creating)?,
        _ => {}
    }
    // Only the user can tell now, by putting the id in the spec.
    match target.and_then(|target| target.name.as_ref()) {
        Some(name) if at.read(Some(name))?.resource.is_some() => Err(become_named(name)),
        None if target.is_none() && matches!(at.goal.wish, Wish::Delete(_)) => Err(Step::Block(Obstacle::Spec)),
        _ => Err(Step::Block(Obstacle::OutcomeUnknown(found.best().to_vec()))),
    }
}

/// What a record that was written under another UID comes to, once the spec has been read.
pub fn restored(binding: &Binding, target: &Target) -> Step {
    let fits = match (binding.name(), binding) {
        (Some(name), _) => target.fits(name),
        (None, Binding::Creating(Creating { parent: Some(parent), .. })) => target.parent.as_ref() == Some(parent),
        (None, _) => true,
    };
    Step::Become(if fits { binding.clone() } else { Binding::Unbound })
}
