//! The controller that runs generated kinds. A manager's whole `main` is a call to [`main`].
//!
//! `plan` decides and `policy` permits, with no I/O. `cloud` calls the services, `reconcile` follows the cluster, and
//! `cli` is the manager's command line. Nothing is generic over the kind: resources are dynamic messages.

mod backoff;
mod catalog;
mod cli;
pub mod cloud;
mod cluster;
mod export;
mod hooks;
mod lease;
mod mandate;
mod message;
mod plan;
mod policy;
mod reconcile;
mod sighting;
mod telemetry;
mod watch;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cli::main;

/// No lock here is held across a hook, so a panic leaves none of them half-changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
