//! A stateful gRPC and HTTP server for any resource-oriented API, driven by definitions and descriptors.
//!
//! It is awkward by default, as real services are, and shares no diff, request or routing code with the runtime, so
//! that one cannot hide a mistake in the other. `docs/mock.md` describes its behaviour.

#![warn(missing_docs)]

mod catalog;
mod cloud;
mod contract;
mod error;
mod faults;
mod fields;
mod gate;
mod log;
mod mock;
mod options;
mod request;
mod resource;
mod response;
mod rest;
mod routing;
mod server;
mod shared;
mod stable;
mod wildcard;

pub use error::Error;
pub use faults::{Fault, Faults, FaultsError, HttpReply, Mistake, RateLimit};
pub use gate::{Gate, Moment};
pub use krmgen_definition::Transport;
pub use krmgen_kind::call::Code;
pub use log::Call;
pub use mock::{Api, Mock};
pub use options::{MockArgs, Options, Switches, Tls};
pub use stable::project_number;
