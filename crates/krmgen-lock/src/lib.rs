//! The outline of a CRD: all that decides which objects it accepts, one line a field. `schema.lock` stores it.

mod diff;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeMap;

pub use diff::{Change, diff};
use serde_json::Value;

/// A file that is neither a CRD nor a `schema.lock`.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("is not a CustomResourceDefinition: it has no {0}")]
    NotACrd(&'static str),
    #[error("line {0} is not a line of a schema.lock; restore the file from version control")]
    Line(usize),
    #[error("has format {0}, which is newer than this krmgen; upgrade krmgen")]
    Format(String),
}

/// What a CRD accepts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// `<plural>.<group>`.
    pub name: String,
    pub kind: String,
    pub scope: String,
    pub storage_version: String,
    /// The fields of each served version, by path. `[]` is a list's element and `{}` a map's value.
    pub versions: BTreeMap<String, Fields>,
}

/// Fields by path, such as `spec.rules[].ttl`.
pub type Fields = BTreeMap<String, Field>;

/// One field.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Field {
    /// An OpenAPI type, `int-or-string`, or `any`.
    pub type_name: String,
    pub required: bool,
    /// Whether fields that are not declared are kept beneath it.
    pub open: bool,
    /// The other OpenAPI keywords that bear on it.
    pub keywords: BTreeMap<String, Value>,
}

/// The path of the object itself, which is listed only when it has rules.
const ROOT: &str = ".";

impl Outline {
    pub fn of_crd(crd: &Value) -> Result<Self, Error> {
        let text = |pointer, name| crd.pointer(pointer).and_then(Value::as_str).ok_or(Error::NotACrd(name));
        if crd["kind"] != "CustomResourceDefinition" {
            return Err(Error::NotACrd("`kind: CustomResourceDefinition`"));
        }
        let mut outline = Self {
            name: format!(
                "{}.{}",
                text("/spec/names/plural", "spec.names.plural")?,
                text("/spec/group", "spec.group")?
            ),
            kind: text("/spec/names/kind", "spec.names.kind")?.to_owned(),
            scope: text("/spec/scope", "spec.scope")?.to_owned(),
            ..Self::default()
        };
        for version in crd["spec"]["versions"].as_array().into_iter().flatten() {
            let name = version["name"].as_str().ok_or(Error::NotACrd("name for a version"))?;
            if version["storage"] == true {
                name.clone_into(&mut outline.storage_version);
            }
            if version["served"] == true {
                let mut fields = Fields::new();
                flatten(&version["schema"]["openAPIV3Schema"], ROOT, false, &mut fields);
                fields.retain(|path, field| match path.split('.').next() {
                    Some("apiVersion" | "kind" | "metadata") => false,
                    _ => path != ROOT || field.open || !field.keywords.is_empty(),
                });
                outline.versions.insert(name.to_owned(), fields);
            }
        }
        if outline.storage_version.is_empty() { Err(Error::NotACrd("storage version")) } else { Ok(outline) }
    }
}

fn flatten(schema: &Value, path: &str, required: bool, fields: &mut Fields) {
    let untyped = if schema["x-kubernetes-int-or-string"] == true { "int-or-string" } else { "any" };
    let mut field =
        Field { type_name: schema["type"].as_str().unwrap_or(untyped).to_owned(), required, ..Field::default() };
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        match keyword.as_str() {
            "properties" => {
                for (name, property) in value.as_object().into_iter().flatten() {
                    let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
                    let path = if path == ROOT { name.clone() } else { format!("{path}.{name}") };
                    flatten(property, &path, required, fields);
                }
            }
            "items" => flatten(value, &format!("{path}[]"), false, fields),
            "additionalProperties" if value.is_object() => flatten(value, &format!("{path}{{}}"), false, fields),
            "additionalProperties" | "x-kubernetes-preserve-unknown-fields" => field.open |= value == true,
            "anyOf" if untyped == "int-or-string" => {}
            "type"
            | "required"
            | "description"
            | "title"
            | "example"
            | "externalDocs"
            | "x-kubernetes-int-or-string" => {}
            _ => drop(field.keywords.insert(keyword.clone(), value.clone())),
        }
    }
    fields.insert(path.to_owned(), field);
}
