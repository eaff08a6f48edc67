//! Runs the `krmgen` executable as its users do.

mod config_reference;
mod config_schemas;
mod crd_options;
mod diagnostics;
mod fixtures;
mod generating;
mod golden;
mod google_client;
mod inspecting;
mod matching;
mod mock;
mod odd_resources;
mod presets;
mod project;
mod proto_sources;
mod rbac;
mod schema_changes;
mod standalone;
