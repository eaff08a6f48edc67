//! What a project's tests are made of: round-trip fuzzing, a real API server on loopback, and managers to run on it.
//!
//! It needs a Unix system. `docs/testing.md` is its manual.

#![warn(missing_docs)]

mod cluster;
mod crds;
// Public only for `krmgen dev`.
#[doc(hidden)]
pub mod dev;
mod error;
pub mod fuzz;
mod manager;
mod oauth2_stub;
mod process;
pub mod suite;
pub mod tls;
mod token_stub;
mod wait;

pub use cluster::{Account, Cluster, Object};
pub use crds::render_crds;
pub use error::Error;
pub use manager::{Manager, ManagerCommand};
