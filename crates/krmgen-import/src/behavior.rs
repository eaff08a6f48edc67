//! The `field_behavior` of a property or a parameter.

use crate::document::Schema;

const REQUIRED: &str = "REQUIRED";
const OUTPUT_ONLY: &str = "OUTPUT_ONLY";

/// What the document states, and what the description starts with, which would be lost with the descriptions.
pub fn of(name: &str, schema: &Schema) -> Vec<&'static str> {
    let mut behaviors = tags(&schema.description);
    // An update may need more than a create does, and takes that from what it has read.
    let creates = |method: &String| matches!(method.rsplit('.').next(), Some("insert" | "create"));
    if schema.required || schema.annotations.required.iter().any(creates) {
        behaviors.push(REQUIRED);
    }
    let is_conventional = name == "selfLink" || name == "kind" && !schema.default.is_null();
    if schema.read_only || is_conventional && schema.location.is_empty() && !behaviors.contains(&REQUIRED) {
        behaviors.push(OUTPUT_ONLY);
    }
    behaviors.sort_unstable();
    behaviors.dedup();
    behaviors
}

/// As in `Optional. Input only. The …` or `[Output Only] The …`.
fn tags(description: &str) -> Vec<&'static str> {
    let behavior = |sentence: &str| match sentence.trim_matches(['[', ' ']).to_lowercase().replace('-', " ").as_str() {
        "required" => Some(REQUIRED),
        "output only" | "read only" => Some(OUTPUT_ONLY),
        "optional" => Some("OPTIONAL"),
        "input only" | "write only" => Some("INPUT_ONLY"),
        "immutable" => Some("IMMUTABLE"),
        "unordered list" => Some("UNORDERED_LIST"),
        "identifier" => Some("IDENTIFIER"),
        _ => None,
    };
    description.split(['.', ']', ':']).filter(|sentence| !sentence.trim().is_empty()).map_while(behavior).collect()
}
