//! Each test has a namespace, a mock and a manager of its own, so that it sees every call and no other test's.

mod admission;
mod annotations;
mod api;
mod cluster_scope;
mod creates;
mod credentials;
mod deletion;
mod diff;
mod faults;
mod fields;
mod hooks;
mod labels;
mod leaders;
mod life;
mod ownership;
mod pace;
mod plan;
mod plan_input;
mod quirks;
mod references;
mod scene;
mod secrets;
mod shapes;
mod soak;
mod standalone;
mod tenancy;
