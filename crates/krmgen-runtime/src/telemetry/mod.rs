//! What the manager tells of itself over HTTP: its metrics, and whether its watches work.

pub mod metrics;
mod server;
mod watches;

pub use server::{Source, serve};
pub use watches::{WatchHealth, Watches};
