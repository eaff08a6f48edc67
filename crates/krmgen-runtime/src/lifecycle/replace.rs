//! Replacing a resource: one that cannot be edited is deleted, and the next is created only once it is gone for good.

use super::binding::{Binding, Bound, Origin, Replacing};
use super::create::{self, read_held};
use super::facts::{Deletion, Need, Target};
use super::situation::{Known, Situation};
use super::step::{Question, Step, Wait, Write};

/// Nothing is deleted from under another object, whatever `force-destroy` says: that object would not come back whole.
pub fn start(at: Situation<'_>, bound: &Bound) -> Known<Step> {
    let names = || std::iter::once(&bound.name).chain(&bound.alias).cloned().collect();
    let holders = at.seen.holders.as_ref().ok_or_else(|| Step::Ask(Question::Holders(names())))?;
    Ok(if holders.is_empty() { delete(at, bound) } else { Step::Wait(Wait::Holders(holders.clone())) })
}

fn delete(at: Situation<'_>, bound: &Bound) -> Step {
    let replacing = Some(Replacing::Deleting(at.now.steady + at.kind.call_timeout));
    Step::Write(Write::Replace(Bound { replacing, ..bound.clone() }))
}

pub fn go_on(at: Situation<'_>, bound: &Bound, target: &Target) -> Known<Step> {
    let Some(lands_by) = bound.delete_lands_by() else {
        return create::unnamed(at, &Binding::Bound(bound.clone()), target);
    };
    let read = read_held(at, &bound.name)?;
    let with = |origin, replacing| Step::Become(Binding::Bound(Bound { origin, replacing, ..bound.clone() }));
    Ok(match (&read.resource, at.seen.deletion) {
        (Some(_), Some(Deletion::Done | Deletion::Polled)) => Step::Wait(Wait::Delete),
        (Some(_), _) if read.need == Need::Replace => start(at, bound)?,
        // A Delete that lands late would take the new resource.
        _ if at.now.steady < lands_by => Step::Wait(Wait::Delete),
        // The edit was taken back in time.
        (Some(_), _) => with(bound.origin, None),
        // A read can be stale, so only the Delete can say that the resource is gone.
        (None, None) => delete(at, bound),
        (None, Some(_)) => with(Origin::Created, at.kind.assigns_ids.then_some(Replacing::Deleted)),
    })
}
