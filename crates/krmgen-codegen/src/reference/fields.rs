//! A row for each field of a CRD's schema.

use krmgen_definition::ObjectId;
use krmgen_model::Kind;
use krmgen_model::schema::dotted;
use prost_reflect::FieldDescriptor;
use serde_json::Value;

use super::markdown::{code, text};

/// The keywords of a schema that a row shows, with their names there.
const KEYWORDS: [(&str, &str); 9] = [
    ("default", "Default"),
    ("pattern", "Pattern"),
    ("minimum", "Minimum"),
    ("maximum", "Maximum"),
    ("minLength", "Least length"),
    ("maxLength", "Greatest length"),
    ("minItems", "Fewest items"),
    ("maxItems", "Most items"),
    ("enum", "Values"),
];

/// The path, type and description of each field beneath `schema`, which shows `object`.
pub fn rows(kind: &Kind, object: ObjectId, schema: &Value) -> Vec<[String; 3]> {
    let mut rows = Vec::new();
    add_rows(kind, &At { path: String::new(), object: Some(object), proto: Vec::new() }, schema, &mut rows);
    rows
}

/// An object in the CRD.
struct At {
    /// Such as `rules[].`.
    path: String,
    /// None within a reference, a secret or a condition, which have no fields in the model.
    object: Option<ObjectId>,
    proto: Vec<FieldDescriptor>,
}

fn add_rows(kind: &Kind, at: &At, schema: &Value, rows: &mut Vec<[String; 3]>) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let field = at.object.and_then(|object| kind.schema.find(object, name));
        let steps = field.and_then(|field| field.mapping()).map_or(&[][..], |mapping| &mapping.path);
        let proto = [&at.proto, steps].concat();
        let is_required = schema["required"].as_array().is_some_and(|names| names.iter().any(|other| other == name));
        let is_immutable = (at.proto.len()..proto.len())
            .any(|end| kind.definition.rules.of(&dotted(&proto[..=end]), &proto[end]).immutable);
        let (element, suffix, mut shown) = innermost(property);
        for (holds, word) in [(is_required, ", required"), (is_immutable, ", immutable")] {
            shown.extend(holds.then_some(word));
        }
        rows.push([code(&format!("{}{name}", at.path)), shown, describe(property, element)]);
        let path = format!("{}{name}{suffix}.", at.path);
        add_rows(kind, &At { path, object: field.and_then(|field| field.ty.object()), proto }, element, rows);
    }
}

/// What lies within any lists and maps, the way there, and the whole type in words.
fn innermost(schema: &Value) -> (&Value, String, String) {
    for (keyword, step, word) in [("items", "[]", "list"), ("additionalProperties", ".*", "map")] {
        if let Some(inner) = schema.get(keyword) {
            let (element, way, shown) = innermost(inner);
            return (element, format!("{step}{way}"), format!("{word} of {shown}"));
        }
    }
    let untyped = if schema.get("x-kubernetes-int-or-string").is_some() { "integer or string" } else { "any" };
    (schema, String::new(), schema["type"].as_str().unwrap_or(untyped).to_owned())
}

fn describe(property: &Value, element: &Value) -> String {
    let description = property["description"].as_str().unwrap_or_default();
    let limits = KEYWORDS.iter().filter_map(|(keyword, name)| {
        let value = property.get(keyword).or_else(|| element.get(keyword))?;
        let is_told = *keyword == "enum" && description.contains("One of: ");
        (!is_told).then(|| format!("{name}: {}.", code(&value.as_str().map_or_else(|| value.to_string(), Into::into))))
    });
    let parts = std::iter::once(text(description)).chain(limits);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}
