//! Runs the `krmgen` executable as its users do.

mod cargo;
mod config_reference;
mod config_schemas;
mod crd_options;
mod diagnostics;
mod dockerfile;
mod fixtures;
mod generating;
mod golden;
mod google_client;
mod help;
mod inspecting;
mod installing;
mod matching;
mod mock;
mod odd_resources;
mod presets;
mod project;
mod proto_sources;
mod protocols;
mod rbac;
mod reference;
mod scaffold;
mod schema_changes;
mod standalone;
mod tutorial;
