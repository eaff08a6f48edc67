//! The controller: watches feed one queue, and workers take each object through a pass.
//!
//! - An object is in at most one pass at a time, and a pass never waits for an operation of its own.
//! - A pass calls only while its project's budget has room. Until then the object waits in that project's line.
//! - The finalizer and the intent are stored before the first write to the service.
//! - The process may stop between any two calls. What must outlive it is in the sync record.

mod abandoned;
mod admission;
mod backlog;
mod claims;
mod contexts;
mod controller;
mod converge;
mod drift;
mod events;
mod findings;
mod gate;
mod grants;
mod holders;
mod issued;
mod journal;
mod lines;
mod list_checks;
mod memory;
mod namespaces;
mod outputs;
mod owned;
mod packing;
mod pass;
mod queue;
mod referents;
mod report;
mod request;
mod schedule;
mod shared;
mod status;
mod store;
mod surroundings;
mod verdict;
mod waits;
mod watch;
mod writer;

pub use controller::{Controller, Stopped};
pub use journal::Journal;
pub use shared::Settings;
