//! How a pass ended, and how to say so.

use std::time::Duration;

use krmgen_kind::health::Health;
use krmgen_kind::hooks::Verb;

use super::status::{Pending, Verdict};
use crate::catalog::LoadedKind;
use crate::inquiry::{OUTCOME_UNKNOWN, ReconcileError, in_use, some_of, why_kept};
use crate::lifecycle::{Binding, Creating, Fate, Kept, Name, Stage, Wait};
use crate::plan::{Checkup, Progress, Reason};

pub const DELETED: &str = "Successfully deleted";

/// How a pass ends when nothing is wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    UpToDate,
    /// Nothing has changed since the last pass, and no resync is due.
    NotDue,
    Waiting(Wait),
    /// The service has refused a call as too quick, and may have said for how long.
    Throttled(Duration),
    /// The object is no longer ours to keep.
    Released,
    /// It is only observed, and its resource is not as the spec says.
    Drifted(String),
    /// The resource is as the spec says, and these came of the same object's creates.
    Duplicated(Vec<Name>),
    Unapproved(Pending),
    Paused,
    /// It is a legacy controller's.
    LeftAlone,
}

/// What else the words depend on.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub kind: &'a LoadedKind,
    pub binding: &'a Binding,
    pub is_deleting: bool,
    pub checkup: Option<&'a Checkup>,
    /// How the write that is under way failed the last time.
    pub refusal: Option<&'a Verdict>,
}

pub fn verdict(result: Result<&Outcome, &ReconcileError>, at: Circumstances<'_>) -> Verdict {
    match result {
        Ok(Outcome::Waiting(wait)) => waiting(wait, at),
        Ok(Outcome::Throttled(_)) => {
            let reason = if at.is_deleting { Reason::Deleting } else { Reason::Updating };
            at.refusal.cloned().unwrap_or_else(|| Verdict::new(reason, "Waiting for the service's quota of calls"))
        }
        Ok(Outcome::Unapproved(pending)) => Verdict::new(Reason::AwaitingApproval, &pending.message),
        Ok(Outcome::Drifted(summary)) => Verdict::new(Reason::Drifted, summary),
        Ok(Outcome::Duplicated(names)) => Verdict::new(Reason::DuplicateFound, duplicates(names)),
        Ok(_) => {
            at.checkup.and_then(unready).unwrap_or_else(|| Verdict::new(Reason::UpToDate, "The resource is up to date"))
        }
        Err(error) => {
            let mut verdict = failed(error, at.is_deleting);
            if at.binding.is_name_unknown() && !verdict.message.contains(OUTCOME_UNKNOWN) {
                verdict.message = format!("{}; {OUTCOME_UNKNOWN}", verdict.message);
            }
            verdict
        }
    }
}

/// A resource that matches its spec is not Ready while it is still being created, or once it has failed. A task is,
/// however it ends.
pub fn unready(checkup: &Checkup) -> Option<Verdict> {
    let (reason, state) = match checkup.health? {
        Health::Creating => (Reason::Updating, "is still being created"),
        Health::Failing | Health::OperationFailing => (Reason::ResourceFailed, "has failed"),
        _ => return None,
    };
    Some(Verdict::new(reason, format!("The resource {state}. {}", checkup.message)))
}

fn waiting(wait: &Wait, at: Circumstances<'_>) -> Verdict {
    let is_unanswered = matches!(at.binding, Binding::Creating(Creating { stage: Stage::Sent, .. }));
    let (reason, message) = match (wait, at.refusal) {
        (Wait::Holders(holders), _) if !at.is_deleting => (Reason::UpdateFailed, in_use(holders)),
        (Wait::Holders(holders), _) => {
            let [policy, force] = ["deletion-policy", "force-destroy"].map(|name| at.kind.qualified(name));
            let message = format!(
                "Waiting for the objects that use the resource: {}. Delete or change them, set the annotation {policy} \
                 to `abandon` to keep the resource, or set {force} to `true` to delete it anyway",
                some_of(holders)
            );
            (Reason::Deleting, message)
        }
        (Wait::Create, _) if at.is_deleting => {
            (Reason::Deleting, "Waiting until no earlier create can take effect".into())
        }
        (_, Some(refusal)) => return refusal.clone(),
        (Wait::Create, _) if is_unanswered => {
            (Reason::Updating, "Waiting to see if an earlier create takes effect".into())
        }
        _ if at.is_deleting => (Reason::Deleting, "Deletion in progress".into()),
        _ => (Reason::Updating, "Update in progress".into()),
    };
    Verdict::new(reason, message)
}

pub fn failed(error: &ReconcileError, is_deleting: bool) -> Verdict {
    let may_pass = match error {
        ReconcileError::Cloud(failure) => failure.may_pass(),
        ReconcileError::Cluster(error) => !error.is_denied() && !error.is_too_much(),
        ReconcileError::Superseded | ReconcileError::Deferred(_) => true,
        ReconcileError::Blocked(_) | ReconcileError::Record(_) | ReconcileError::Panicked => false,
    };
    let verdict = describe(error, is_deleting);
    if may_pass { Verdict { progress: Progress::Busy, ..verdict } } else { verdict }
}

fn describe(error: &ReconcileError, is_deleting: bool) -> Verdict {
    match error {
        ReconcileError::Cloud(failure) if failure.is_wait() => {
            let (reason, what) = match failure.write {
                _ if is_deleting => (Reason::Deleting, "delete the resource, which is in use or busy"),
                Some(Verb::Create) => (Reason::Updating, "create the resource, since something that it needs is busy"),
                _ => (Reason::Updating, "update the resource, since it or something that it needs is busy"),
            };
            Verdict::new(reason, format!("Waiting to {what}: {failure}"))
        }
        _ if is_deleting => Verdict::new(Reason::DeleteFailed, format!("Delete call failed: {error}")),
        ReconcileError::Blocked(blocked) if blocked.reason != Reason::UpdateFailed => {
            Verdict::new(blocked.reason, blocked.to_string())
        }
        ReconcileError::Cloud(failure) if failure.write == Some(Verb::Create) => {
            Verdict::new(Reason::UpdateFailed, format!("Create call failed: {failure}"))
        }
        _ => Verdict::new(Reason::UpdateFailed, format!("Update call failed: {error}")),
    }
}

fn duplicates(names: &[Name]) -> String {
    format!("A create that had no answer also made {}; delete that in the service", some_of(names))
}

/// The events of an object that goes. What nobody asked to keep gets a warning too.
pub fn farewell(kind: &LoadedKind, fate: Fate, name: Option<&Name>) -> Vec<(Reason, String)> {
    let name = name.map_or("the resource", String::as_str);
    let (why, warning) = match fate {
        Fate::NeverHad => (None, None),
        Fate::Deleted { duplicates: names } => (None, (!names.is_empty()).then(|| duplicates(&names))),
        Fate::NotFound => {
            (None, Some(format!("Reads do not find {name}, and the service refused its Delete; check that it is gone")))
        }
        Fate::Kept(kept) => {
            let (why, annotation) = (why_kept(kind, &kept), kind.qualified("deletion-policy"));
            let warning = match kept {
                Kept::Adopted => {
                    Some(format!("{name} is kept, since the object adopted it and {annotation} was not `delete`"))
                }
                Kept::Unsure => Some(format!("The object's resource is kept, since {why}")),
                _ => None,
            };
            (Some(why), warning)
        }
    };
    let told = why.map_or_else(|| DELETED.to_owned(), |why| format!("{DELETED}; the resource is kept, since {why}"));
    warning.map(|warning| (Reason::ResourceKept, warning)).into_iter().chain([(Reason::Deleted, told)]).collect()
}
