//! What comes next for an object that manages or observes its resource.

use super::binding::{Binding, Bound, Inherited, Name, Origin};
use super::create::{self, read_held};
use super::facts::{Consent, Need, Read, Resource, Target};
use super::replace;
use super::situation::{Known, Situation};
use super::step::{Ending, Obstacle, Question, Step, Wait, Write};

pub fn manage(at: Situation<'_>, binding: &Binding) -> Known<Step> {
    let target = begin(at, binding)?;
    match binding {
        Binding::Misnamed { made } if target.name.as_ref() == Some(made) => {
            Ok(Step::Become(Binding::Bound(Bound::new(made, Origin::Created))))
        }
        // Another create would only make one more.
        Binding::Misnamed { made } => Ok(Step::Block(Obstacle::Misnamed(made.clone()))),
        Binding::Creating(creating) => {
            if let Some(name) = &creating.name {
                return create::named(at, creating, name, target);
            }
            create::recover(at, creating, Some(target))?;
            if target.name.is_some() {
                Ok(Step::Become(Binding::Unbound))
            } else {
                create::unnamed(at, binding, target)
            }
        }
        Binding::Bound(bound) if bound.replacing.is_some() => replace::go_on(at, bound, target),
        Binding::Bound(bound) => keep_up(at, bound),
        _ => first_look(at, binding, target),
    }
}

pub fn observe(at: Situation<'_>, binding: &Binding) -> Known<Step> {
    let target = begin(at, binding)?;
    let name = sought(at, binding, target)?;
    Ok(match (binding, name.zip(at.read(name)?.resource.as_ref())) {
        (Binding::Creating(creating), Some((name, resource))) => {
            Step::Become(create::arrived(at, creating, name, Some(resource)))
        }
        (Binding::Inherited(inherited), _) if vouches(at, inherited) => Step::Done(Ending::Compared),
        (Binding::Unbound | Binding::Inherited(_), Some((name, _))) => {
            Step::Become(Binding::Observing { name: Some(name.clone()) })
        }
        _ => Step::Done(Ending::Compared),
    })
}

/// An operation is followed to its end even if the spec has gone bad, since it may hold the resource's name.
fn begin<'a>(at: Situation<'a>, binding: &Binding) -> Known<&'a Target> {
    if *binding == Binding::Unreadable {
        return Err(Step::Block(Obstacle::Record));
    } else if at.seen.failed.is_some() {
        return Err(Step::Fail);
    }
    let target = at.target(Question::Resolve)?;
    at.follow_operation(binding)?;
    let target = target.ok_or(Step::Block(Obstacle::Spec))?;
    if let Binding::Restored(binding) = binding { Err(create::restored(binding, target)) } else { Ok(target) }
}

/// Whether having been Ready says which resource is the object's.
pub fn vouches(at: Situation<'_>, inherited: &Inherited) -> bool {
    inherited.name.is_some() || at.has_spec_of(inherited.generation)
}

/// The resource to read. None if the service assigns the id, and nothing there is the object's.
fn sought<'a>(at: Situation<'a>, binding: &'a Binding, target: &'a Target) -> Known<Option<&'a Name>> {
    if let Some(name) = binding.name().or(target.name.as_ref()) {
        return Ok(Some(name));
    }
    let found = at.search(target.parent.as_ref())?;
    match (found.best(), &found.taken[..]) {
        ([], []) if matches!(binding, Binding::Inherited(_)) => Err(Step::Block(Obstacle::IdLost)),
        ([], []) => Ok(None),
        ([only], _) => Ok(Some(only)),
        ([], taken) => Err(Step::Block(Obstacle::KeyTaken(taken.to_vec()))),
        (several, _) => Err(Step::Block(Obstacle::Ambiguous(several.to_vec()))),
    }
}

/// The object has yet to be compared with a resource of its own.
fn first_look(at: Situation<'_>, binding: &Binding, target: &Target) -> Known<Step> {
    let Some(name) = sought(at, binding, target)? else { return create::unnamed(at, binding, target) };
    let read = read_held(at, name)?;
    let origin = match (binding, &read.resource, read.need) {
        (Binding::Inherited(_), _, Need::Blocked) | (_, None, Need::Blocked) => return Ok(Step::Block(Obstacle::Plan)),
        (_, None, Need::Create) => return Ok(create::send(at, binding, Some(name), None)),
        (Binding::Inherited(inherited), ..) if vouches(at, inherited) => inherited.origin,
        (_, Some(resource), _) if !resource.has_our_marker => adopt(at, name, read, resource)?,
        // The marker tells only the object's name, which an earlier object may have had.
        (_, Some(_), _) if at.kind.has_marker && at.seen.was_abandoned.ok_or(Step::Ask(Question::Abandoned))? => {
            match at.seen.consent.ok_or(Step::Ask(Question::Consent))? {
                Consent::Never => return Ok(Step::Block(Obstacle::NeverAdopt(name.clone()))),
                Consent::Adopt | Consent::Unstated => Origin::Adopted,
            }
        }
        (Binding::Observing { .. }, None, Need::Nothing) => return Ok(Step::Done(Ending::Compared)),
        _ => Origin::Created,
    };
    Ok(Step::Become(Binding::Bound(Bound::new(name, origin))))
}

/// Takes over a resource that nothing shows to be the object's work.
fn adopt(at: Situation<'_>, name: &Name, read: &Read, resource: &Resource) -> Known<Origin> {
    match (at.seen.consent.ok_or(Step::Ask(Question::Consent))?, read.need) {
        (Consent::Never, _) => Err(Step::Block(Obstacle::NeverAdopt(name.clone()))),
        (_, Need::Blocked) => Err(Step::Block(Obstacle::Plan)),
        // Nobody made the first, and an undelete stands in for a create.
        _ if !at.kind.has_create || resource.is_tombstone => Ok(Origin::Created),
        (Consent::Adopt, _) | (_, Need::Nothing) => Ok(Origin::Adopted),
        (Consent::Unstated, _) => Err(Step::Block(Obstacle::NeedsConsent(name.clone()))),
    }
}

fn keep_up(at: Situation<'_>, bound: &Bound) -> Known<Step> {
    let read = read_held(at, &bound.name)?;
    let alias = read.resource.as_ref().map_or(&bound.alias, |resource| &resource.alias);
    // A stray create under our own name changes nothing while the resource is there. One under a new id is a duplicate.
    let stray = bound.stray.filter(|until| at.kind.assigns_ids || at.now.steady < *until);
    if (alias, stray) != (&bound.alias, bound.stray) {
        return Ok(Step::Become(Binding::Bound(Bound { alias: alias.clone(), stray, ..bound.clone() })));
    }
    Ok(match read.need {
        Need::Nothing => Step::Done(Ending::Synced { duplicates: at.duplicates(bound)? }),
        Need::Create => create::send(at, &Binding::Bound(bound.clone()), Some(&bound.name), None),
        Need::Undelete if at.seen.has_created => Step::Wait(Wait::Create),
        Need::Undelete => Step::Write(Write::Undelete(bound.clone())),
        Need::Update => Step::Write(Write::Update(bound.clone())),
        Need::Replace => replace::start(at, bound)?,
        Need::Blocked => Step::Block(Obstacle::Plan),
    })
}
