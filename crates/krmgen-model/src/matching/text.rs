//! Writes a `resource.yaml` as a person would: one line for each setting, and one for each field.

use serde_json::Value;

use crate::diagnostic::{Diagnostic, Place};

const ORDER: [&str; 10] =
    ["kind", "message", "crd", "acronyms", "identity", "methods", "labels", "fields", "status", "extraFields"];
const WIDTH: usize = 120;

pub fn resource_yaml(config: &Value) -> Result<String, Diagnostic> {
    let mut lines = Vec::new();
    for key in ORDER.into_iter().filter(|key| !config[*key].is_null()) {
        let line = to_line(key, &config[key])?;
        let is_table = matches!(key, "fields" | "status" | "extraFields");
        match config[key]
            .as_object()
            .filter(|members| line.len() > WIDTH || is_table && members.values().any(has_settings))
        {
            Some(members) => {
                lines.push(format!("{key}:"));
                for (name, member) in members {
                    lines.push(format!("  {}", to_line(name, member)?));
                }
            }
            None => lines.push(line),
        }
    }
    Ok(lines.join("\n") + "\n")
}

fn has_settings(entry: &Value) -> bool {
    entry.as_object().is_some_and(|settings| !settings.is_empty())
}

fn to_line(key: &str, value: &Value) -> Result<String, Diagnostic> {
    krmgen_yaml::to_line(key, value).map_err(|error| {
        Place::file("resource.yaml").says(format!("`{key}` cannot be written: {error}"), "add the kind without its CRD")
    })
}
