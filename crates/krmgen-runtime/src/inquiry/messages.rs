//! The lifecycle's obstacles in words, each with the way on.

use std::fmt::Display;

use crate::catalog::LoadedKind;
use crate::lifecycle::{Kept, Name, Obstacle};
use crate::plan::{Action, Blocked, Difference, Plan, Reason};

pub const OUTCOME_UNKNOWN: &str = "an earlier create may have succeeded";
/// The most things that one message names.
const NAMED: usize = 20;

/// The mistakes that the lifecycle only knows to be there.
#[derive(Default)]
pub struct Mistakes {
    pub record: Option<Blocked>,
    pub spec: Option<Blocked>,
    pub plan: Option<Blocked>,
    pub deletion_policy: Option<Blocked>,
}

pub fn some_of(things: impl IntoIterator<Item = impl Display>) -> String {
    let mut things = things.into_iter();
    let named: Vec<_> = things.by_ref().take(NAMED).map(|thing| thing.to_string()).collect();
    match things.count() {
        0 => named.join(", "),
        rest => format!("{} and {rest} more", named.join(", ")),
    }
}

pub fn name_paths<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> String {
    let mut paths: Vec<_> = differences.into_iter().map(|difference| &difference.path).collect();
    paths.dedup();
    some_of(paths)
}

pub fn conflict(kind: &LoadedKind, name: &str, owner: &impl Display) -> Blocked {
    let remedy = match kind.definition.policy() {
        Some(_) => "each would undo the other's work, so declare it all in one of them and delete the other",
        None => "name another resource, or to move it here, delete that object",
    };
    let message = format!("{name} is managed by {owner}; {remedy} with the deletion policy `abandon`");
    Blocked::because(Reason::ManagementConflict, message)
}

/// Why a resource outlives its object.
pub fn why_kept(kind: &LoadedKind, kept: &Kept) -> String {
    match kept {
        Kept::Adopted => "the object did not create it".into(),
        Kept::Unsure => "nothing shows for certain which it is".into(),
        Kept::Observed => "it is only observed".into(),
        Kept::Abandoned => "the deletion policy is `abandon`".into(),
        Kept::Owned(owner) => format!("{} manages it", owner.as_deref().unwrap_or("another object")),
        Kept::CrdGoing => "the CRD is being deleted".into(),
        Kept::NoDelete => "the service has no method that deletes it".into(),
        Kept::NeedsForce => format!("it is destroyed only with the annotation {}", kind.qualified("force-destroy")),
    }
}

/// Why a resource is not replaced yet.
pub fn in_use(holders: impl IntoIterator<Item = impl Display>) -> String {
    format!(
        "the resource cannot be replaced while {} use it; delete or change those, or revert the edit",
        some_of(holders)
    )
}

pub fn explain(kind: &LoadedKind, obstacle: Obstacle, mistakes: &Mistakes, plan: Option<&Plan>) -> Blocked {
    let id = kind.definition.identity.id_field.as_deref().unwrap_or("resourceID");
    let either = |names: &[Name]| names.join(" or ");
    let known = |mistake: &Option<Blocked>| mistake.clone().unwrap_or_else(|| Blocked::new("no create can be planned"));
    let adoption = |why: String| {
        let annotation = kind.qualified("adoption-policy");
        let message = format!("{why}; use another name, or set the annotation {annotation} to `adopt`");
        Blocked::because(Reason::ManagementConflict, message)
    };
    match obstacle {
        Obstacle::Record => known(&mistakes.record),
        Obstacle::Spec => known(&mistakes.spec),
        Obstacle::Plan => known(&mistakes.plan),
        Obstacle::DeletionPolicy => known(&mistakes.deletion_policy),
        Obstacle::Owned { name, owner } => conflict(kind, &name, &owner),
        Obstacle::NeedsConsent(name) if kind.definition.policy().is_some() => {
            let differences = match plan.map(|plan| &plan.action) {
                Some(Action::Update(update)) => &update.differences[..],
                _ => &[],
            };
            let message = format!(
                "{name} has entries that this object does not list, and it would remove them: {}. List them, or set \
                 the annotation {} to `adopt`",
                some_of(differences.iter().filter_map(|difference| difference.actual.as_str())),
                kind.qualified("adoption-policy")
            );
            Blocked::because(Reason::ManagementConflict, message)
        }
        Obstacle::NeverAdopt(name) => adoption(format!("{name} exists already, and the adoption policy is `never`")),
        Obstacle::NeedsConsent(name) => {
            let paths = match plan.map(|plan| &plan.action) {
                Some(Action::Update(update)) => name_paths(&update.differences),
                _ => "it".to_owned(),
            };
            adoption(format!(
                "{name} exists already, this object did not create it, and adopting it would change {paths}"
            ))
        }
        Obstacle::Ambiguous(names) => {
            Blocked::new(format!("the resource may be {}; put the id of the right one in spec.{id}", either(&names)))
        }
        Obstacle::KeyTaken(names) => Blocked::new(format!(
            "{} has the same unique key, and was created for another object; change the key, or put that id in spec.{id}",
            either(&names)
        )),
        Obstacle::OutcomeUnknown(names) => {
            let listed = if names.is_empty() { String::new() } else { format!(" (it may be {})", either(&names)) };
            Blocked::new(format!(
                "{OUTCOME_UNKNOWN}, and the id that the service assigned is not known{listed}. If the resource exists, \
                 put its id in spec.{id}. If not, set the annotation {} to `abandon`, delete this object and create it \
                 again",
                kind.qualified("deletion-policy")
            ))
        }
        Obstacle::IdLost => Blocked::new(format!(
            "the object has been Ready, and no longer says which id the service assigned; put it in spec.{id}, or \
             delete this object and create it again for a new resource"
        )),
        Obstacle::Misnamed(made) => Blocked::new(format!(
            "the service ignored the id that it was given, and created {made} instead; put that id in spec.{id}, and \
             have the kind's resource.yaml say that the service assigns ids"
        )),
    }
}
