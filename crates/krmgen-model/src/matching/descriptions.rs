//! Finds the description of a field of the CRD.

use serde_json::Value;

/// The schema of a field, by a path such as `spec.rules.networkRef`. Lists add no step.
pub fn schema_at<'a>(root: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(root, |holder, name| &element(holder)["properties"][name])
}

pub fn element(schema: &Value) -> &Value {
    schema.get("items").unwrap_or(schema)
}

/// On one line, so that a phrase is found wherever the text was wrapped.
pub fn of(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn at(root: &Value, path: &str) -> String {
    of(schema_at(root, path))
}

pub fn is_immutable(root: &Value, path: &str) -> bool {
    at(root, path).starts_with("Immutable.")
}
