//! The controller that runs generated kinds. A manager's whole `main` is a call to [`main`].
//!
//! `lifecycle` decides what comes next, `plan` and `iam` what is lacking, and `policy` what is allowed, with no I/O.
//! `inquiry` reads what they ask for. `cloud` calls the services and `k8s` the API server. `reconcile` is the
//! controller, and `cli` the command line. Nothing is generic over the kind: resources are dynamic messages.

#![warn(missing_docs)]

mod backoff;
mod catalog;
mod cli;
mod clock;
// Public only so that the command line's tests can call a mock as a manager would.
#[doc(hidden)]
pub mod cloud;
mod config_connector;
mod duration;
mod export;
mod fence;
mod hooks;
mod iam;
mod inquiry;
mod k8s;
mod label_pattern;
mod lifecycle;
mod message;
mod plan;
mod policy;
mod reconcile;
mod telemetry;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use cli::main;

/// No lock here is held across a hook, so a panic leaves none of them half-changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
