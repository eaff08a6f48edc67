//! Calls to the services.

pub mod transport;
