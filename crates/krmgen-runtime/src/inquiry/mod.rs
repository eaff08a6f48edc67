//! Runs the lifecycle for one object, and answers its questions, up to the first write.
//!
//! The controller sends that write and goes on. `plan` and the drift check stop there.

mod error;
mod evidence;
mod history;
mod iam;
mod messages;
mod progress;
mod proposal;
mod reader;
mod replacement;
mod run;
mod updates;

pub use error::ReconcileError;
pub use evidence::{STATUS_RECORD, binding_of, recorded_name, standing_of};
pub use iam::declared;
pub use messages::{OUTCOME_UNKNOWN, conflict, in_use, name_paths, some_of, why_kept};
pub use proposal::{differences, proposal};
pub use reader::{Backend, Reads, Remote, Surroundings};
pub use run::{Inquiry, Turn};
pub use updates::Updates;
