//! From an object and its resource to what should be done, with no I/O. The controller and `plan` both decide here.
//!
//! [`Checked`] reads a spec and lists what it depends on. With a [`Snapshot`] of those it gives [`Desired`], and
//! [`plan`] holds that against the resource as [`Observed`] and the object's [`History`].

mod annotations;
mod appending;
mod applied;
mod blocked;
mod canonical;
mod check;
mod comparison;
mod defaults;
mod desired;
mod diff;
mod difference;
mod elements;
mod exclusion;
mod given;
mod health;
mod history;
mod iam_plan;
mod iam_spec;
mod identity;
mod labels;
mod links;
mod mask;
pub(crate) mod membership;
mod outcome;
mod outputs;
mod overlay;
mod pairing;
mod place;
mod planner;
mod position;
mod proof;
mod readiness;
mod reason;
mod redaction;
mod reference;
mod referent_name;
mod removal;
mod respelling;
mod rotation;
mod secret;
mod shown;
mod spec_path;
mod spelling;
mod stated;
mod stopping;
#[cfg(test)]
pub mod tests;
mod update;
mod want;

pub use annotations::{
    APPROVAL_ANNOTATION, AdoptionPolicy, Annotations, DeletionPolicy, FINALIZER, INTERVAL_ANNOTATION, Mode,
    RECORD_ANNOTATION,
};
pub use applied::Applied;
pub use blocked::Blocked;
pub use canonical::{canonical_goal, canonical_resource};
pub use check::Checked;
pub use desired::Desired;
pub use difference::{Cause, Difference};
pub use health::Checkup;
pub use history::History;
pub use iam_plan::{Past, plan_policy};
pub use identity::{Location, assigned_name, container_of, name_in_status, stated_id, stated_name};
pub use labels::{is_reserved, marker_for, marker_on, read_labels};
pub use links::{Links, differ_in_project_spelling};
pub use outcome::{Action, Observed, Plan, revision};
pub use outputs::{Output, has_outputs, output_target, outputs};
pub use place::Place;
pub use planner::{is_tombstone, plan, same_unique_key};
pub use position::object_name;
pub use reason::{
    ADOPTED_CONDITION, APPLIED_CONDITION, APPROVED_CONDITION, CREATED_CONDITION, MANAGED_CONDITION, Progress,
    RECONCILING_CONDITION, Reason, STALLED_CONDITION,
};
pub use redaction::redact;
pub use referent_name::Unnamed;
pub use secret::{Secrets, secret_bytes, without_secrets};
pub use shown::status_fields;
pub use spec_path::spec_path;
pub use stated::Stated;
pub use update::{Update, scalar_at};
