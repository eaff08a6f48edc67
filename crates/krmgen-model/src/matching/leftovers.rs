//! Spec fields that nothing in the API takes. One blocks the object that sets it, unless going without does no harm.

use super::foreign::{Node, Property};
use super::likeness::words;
use crate::schema::JsonType;

/// Why the field at `path` can be accepted and ignored.
pub fn why_harmless(path: &str, property: &Property) -> Option<&'static str> {
    let name = path.strip_prefix("spec.")?.rsplit('.').next()?;
    let text = property.description.to_lowercase();
    let lifts_a_guard = words(name).first().is_some_and(|verb| matches!(verb.as_str(), "force" | "ignore"));
    match property.node {
        _ if text.trim_start_matches("immutable. ").starts_with("output only") => Some("the service sets it"),
        Node::Scalar(JsonType::String) if name == "description" => Some("the API has no place for this text"),
        // Without it the service refuses the deletion, and nothing is lost.
        Node::Scalar(JsonType::Boolean) if lifts_a_guard && text.contains("delet") => {
            Some("no field of the delete request is known to take it")
        }
        _ => None,
    }
}
