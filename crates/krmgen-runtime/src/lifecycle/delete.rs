//! What comes next for an object that is being deleted. When in doubt the resource is kept, and that is said.

use super::binding::{Binding, Bound, Creating, Name, Origin, Stage, Verb};
use super::facts::{Deletion, Policy, Removal};
use super::situation::{Known, Situation};
use super::step::{Ending, Fate, Kept, Obstacle, Question, Step, Wait, Write};
use super::{create, manage};

pub fn delete(at: Situation<'_>, binding: &Binding, removal: Removal) -> Known<Step> {
    may_delete(at, binding, removal)?;
    // How an earlier create or update ended no longer matters.
    if at.seen.failed.is_some_and(|(verb, was_polled)| verb == Verb::Delete || !was_polled) {
        return Ok(Step::Fail);
    }
    at.follow_operation(binding)?;
    match binding {
        Binding::Unbound | Binding::Unreadable | Binding::Observing { .. } => Ok(released(Fate::NeverHad)),
        Binding::Restored(binding) => {
            Ok(at.target(Question::Locate)?.map_or(kept(Kept::Unsure), |target| create::restored(binding, target)))
        }
        Binding::Inherited(inherited) => {
            let name = match &inherited.name {
                None if manage::vouches(at, inherited) => {
                    at.target(Question::Locate)?.ok_or(Step::Block(Obstacle::Spec))?.name.as_ref()
                }
                name => name.as_ref(),
            };
            Ok(name.map_or(kept(Kept::Unsure), |name| bind(name, inherited.origin)))
        }
        Binding::Misnamed { made }
        | Binding::Creating(Creating { stage: Stage::Succeeded { made: Some(made) }, .. }) => {
            Ok(bind(made, Origin::Created))
        }
        Binding::Creating(creating) => settle_create(at, creating),
        Binding::Bound(bound) => remove(at, bound, removal),
    }
}

fn released(fate: Fate) -> Step {
    Step::Done(Ending::Released(fate))
}

fn kept(why: Kept) -> Step {
    released(Fate::Kept(why))
}

fn bind(name: &Name, origin: Origin) -> Step {
    Step::Become(Binding::Bound(Bound::new(name, origin)))
}

/// Passes unless the resource is to stay, which needs no call to the service.
fn may_delete(at: Situation<'_>, binding: &Binding, removal: Removal) -> Known<()> {
    let is_creating = matches!(binding, Binding::Creating(_));
    Err(match binding {
        _ if removal.only_observed => kept(Kept::Observed),
        _ if removal.policy == Policy::Abandon => kept(Kept::Abandoned),
        Binding::Unbound | Binding::Observing { .. } => released(Fate::NeverHad),
        // The owner may have let go since, and would not expect this object to delete what it abandoned.
        _ if removal.in_conflict && !is_creating => kept(Kept::Owned(None)),
        // Deleting a CRD deletes its objects, and only the CRD shows the difference.
        _ if at.seen.is_crd_going.ok_or(Step::Ask(Question::Crd))? => kept(Kept::CrdGoing),
        Binding::Unreadable => Step::Block(Obstacle::Record),
        _ if removal.policy == Policy::Misspelt => Step::Block(Obstacle::DeletionPolicy),
        _ if !at.kind.has_delete => kept(Kept::NoDelete),
        _ if at.kind.delete_needs_force && !removal.force => kept(Kept::NeedsForce),
        _ if binding.origin() == Some(Origin::Adopted) && !is_creating && removal.policy != Policy::Delete => {
            kept(Kept::Adopted)
        }
        _ => return Ok(()),
    })
}

/// The object stays until its create has shown, or no longer can.
fn settle_create(at: Situation<'_>, creating: &Creating) -> Known<Step> {
    let Some(name) = &creating.name else {
        // What the spec refers to may have been deleted first, and the marker does without it.
        create::recover(at, creating, at.target(Question::Resolve)?)?;
        return Ok(released(Fate::NeverHad));
    };
    let found = at.read(Some(name))?.resource.as_ref();
    if found.is_none() {
        create::wait_for_it(at, creating)?;
    }
    Ok(Step::Become(create::arrived(at, creating, name, found)))
}

fn remove(at: Situation<'_>, bound: &Bound, removal: Removal) -> Known<Step> {
    let own = |name: &Name| at.owner(name)?.map_or(Ok(()), |owner| Err(kept(Kept::Owned(Some(owner.clone())))));
    let names = || std::iter::once(&bound.name).chain(&bound.alias);
    if !at.kind.is_shared {
        names().try_for_each(own)?;
    }
    let awaits_stray = bound.stray.filter(|_| !at.kind.assigns_ids);
    let gone = || match awaits_stray {
        // A stray create could bring the resource back, so the last Delete must be sent after its time.
        Some(_) => Ok(Step::Wait(Wait::Create)),
        None => Ok(released(Fate::Deleted { duplicates: at.duplicates(bound)? })),
    };
    match at.seen.deletion {
        Some(Deletion::Done) => return gone(),
        Some(Deletion::Polled) if at.kind.deletes_by_reset => return gone(),
        None if awaits_stray.is_some_and(|until| at.now.steady >= until) => {
            return Ok(Step::Become(Binding::Bound(Bound { stray: None, ..bound.clone() })));
        }
        None if !removal.force => {
            let holders =
                at.seen.holders.as_ref().ok_or_else(|| Step::Ask(Question::Holders(names().cloned().collect())))?;
            match holders.first() {
                Some(other) if at.kind.is_shared => return Ok(kept(Kept::Owned(Some(other.clone())))),
                Some(_) => return Ok(Step::Wait(Wait::Holders(holders.clone()))),
                None => {}
            }
        }
        _ => {}
    }
    match (&at.read(Some(&bound.name))?.resource, at.seen.deletion) {
        (Some(resource), _) if resource.alias.is_some() && resource.alias != bound.alias => {
            Ok(Step::Become(Binding::Bound(Bound { alias: resource.alias.clone(), ..bound.clone() })))
        }
        (Some(resource), _) if resource.is_tombstone => gone(),
        (Some(_), Some(Deletion::Polled)) => Ok(Step::Wait(Wait::Delete)),
        (None, Some(Deletion::Polled)) => gone(),
        (None, _) if awaits_stray.is_some() || at.kind.deletes_by_reset => gone(),
        (None, Some(Deletion::Refused)) => Ok(released(Fate::NotFound)),
        // A read can be stale, so only the Delete can say that there is nothing to delete.
        _ => Ok(Step::Write(Write::Delete(bound.name.clone()))),
    }
}
