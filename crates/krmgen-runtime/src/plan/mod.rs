//! From an object and its resource to what should be done, with no I/O. The controller and `plan` both decide here.
//!
//! [`Checked`] reads a spec and lists what it depends on. With a [`Snapshot`] of those it gives [`Desired`], and
//! [`plan`] holds that against the resource as [`Observed`] and the object's [`History`].

mod blocked;
mod check;
mod comparison;
mod defaults;
mod desired;
mod diff;
mod exclusion;
mod given;
mod health;
mod history;
mod identity;
mod labels;
mod links;
mod mask;
mod object;
mod outputs;
mod overlay;
mod place;
mod planner;
mod proof;
mod record;
mod reference;
mod referent_name;
mod removal;
mod respelling;
mod rotation;
mod secret;
mod spec_path;
mod spelling;
#[cfg(test)]
pub mod tests;
mod update;
mod want;

pub use blocked::{Blocked, Reason};
pub use check::{Checked, object_name};
pub use desired::Desired;
pub use health::Checkup;
pub use history::History;
pub use identity::{Location, assigned_name, container_of, known_name, stated_id, stated_name};
pub use labels::{LabelPattern, is_reserved, is_taken_over, marker_for, marker_on, read_labels};
pub use links::{Links, differ_in_project_spelling};
pub use object::{
    ADOPTED_CONDITION, AdoptionPolicy, ApiType, DeletionPolicy, FINALIZER, INTERVAL_ANNOTATION, KeyParts,
    MANAGED_CONDITION, Mode, Object, ObjectKey, Snapshot, json_at,
};
pub use outputs::{Output, has_outputs, outputs};
pub use place::Place;
pub use planner::{Action, Observed, Plan, is_tombstone, plan, revision, same_unique_key};
pub use record::{Applied, Intent, Operation, OperationVerb, RECORD_ANNOTATION, Record};
pub use referent_name::Unnamed;
pub use secret::{Secrets, secret_bytes, without_secrets};
pub use spec_path::spec_path;
pub use update::{Cause, Difference, Update};
