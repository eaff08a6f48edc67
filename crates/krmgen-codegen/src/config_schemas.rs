//! The JSON Schemas of the config files, for editors.

use krmgen_model::config::{Config, PROJECT_SCHEMA, RESOURCE_SCHEMA, SERVICE_SCHEMA};

use crate::{Files, json};

pub const FOLDER: &str = ".krmgen";

pub(crate) fn emit(config: &Config, files: &mut Files) {
    let mut add = |name, schema| files.insert(format!("{FOLDER}/{name}.schema.json"), json::marked(schema).into());
    add("krmgen", &PROJECT_SCHEMA);
    if config.has_manager() {
        add("service", &SERVICE_SCHEMA);
        add("resource", &RESOURCE_SCHEMA);
    }
}

/// The config file at `path` from the project's root, with a first line that names its schema.
pub fn with_modeline(path: &str, text: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".yaml");
    let to_root = "../".repeat(path.matches('/').count());
    format!("# yaml-language-server: $schema={to_root}{FOLDER}/{name}.schema.json\n{text}")
}
