//! The spec and status of a kind, and where each field lands in the resource message.
//!
//! The typed mappers convert values. The layout tells the runtime the rest: what to resolve before mapping, which
//! proto fields a spec has an opinion on, and what to call them when speaking to people.

use std::collections::BTreeMap;

use krmgen_kind::NamePattern;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::is_default;

/// An index into [`Layout::objects`]. Objects are shared, and may be recursive.
pub type ObjectId = usize;

/// The objects of a kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    pub spec: ObjectId,
    /// Without `conditions`, `observedGeneration` and `externalRef`, which are the runtime's own.
    pub status: ObjectId,
    pub objects: Vec<Object>,
    /// Whether the spec may have fields that its object lacks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub open_spec: bool,
    /// Outer fields come before those within them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defaults: Vec<FieldDefault>,
}

/// A value that the API server fills in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldDefault {
    /// The names that lead to it from the spec.
    pub path: Vec<String>,
    pub value: Value,
}

impl FieldDefault {
    /// The step of a path that stands for every element of a list or a map.
    pub const EACH: &str = "*";

    /// Fills it in as the API server does: where it is absent or null, in each object that is there to hold it.
    pub fn apply(&self, spec: &mut Value) {
        self.apply_at(&self.path, spec);
    }

    fn apply_at(&self, path: &[String], holder: &mut Value) {
        match (path, holder) {
            ([name], Value::Object(members)) if members.get(name).is_none_or(Value::is_null) => {
                members.insert(name.clone(), self.value.clone());
            }
            ([_, rest @ ..], Value::Array(items)) => items.iter_mut().for_each(|item| self.apply_at(rest, item)),
            ([step, rest @ ..], Value::Object(members)) => {
                for (_, member) in members.iter_mut().filter(|(name, _)| step == Self::EACH || *name == step) {
                    self.apply_at(rest, member);
                }
            }
            _ => {}
        }
    }
}

/// A JSON object with known fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Object {
    pub fields: Vec<Field>,
}

impl Object {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// A field of an object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub name: String,
    #[serde(flatten)]
    pub source: Source,
    pub shape: Shape,
    /// Whether the CRD requires it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// Whether the objects that it holds may have fields that they do not declare. Those are never sent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub open: bool,
}

/// What a field stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Source {
    /// The dotted path from the object's message, through singular messages only. The empty path is that message
    /// itself: the field is an object that only groups others. When several fields have one path they are
    /// alternatives, and a spec may give only one of them.
    Proto(String),
    /// `{name, namespace?}` of a basic-auth Secret. The mappers skip it: the runtime puts the Secret's two values in
    /// these fields of the object's message.
    BasicAuth { username: Option<String>, password: String },
    /// Something beside the message: a part of the name, a request option, or an input of a hook.
    Beside,
    /// Accepted, and blocks the object that sets it, for this reason.
    Unsupported(String),
    /// Accepted, and ignored with a warning, for this reason.
    Ignored(String),
}

/// The JSON that a field holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Shape {
    String,
    Boolean,
    Integer,
    /// An integer, or its digits as a string.
    IntegerOrString,
    Number,
    /// Anything.
    Json,
    Object(ObjectId),
    List(Box<Shape>),
    Map(Box<Shape>),
    /// `{external}`, or `{name, namespace?, kind?}`. The runtime resolves it to `{external}` before mapping.
    Reference(Box<Reference>),
    /// A string that holds a resource name. The runtime rewrites it before mapping, as it does an `external`.
    Name(Box<Reference>),
    /// `{value}`, or `{valueFrom: {secretKeyRef: {name, key}}}`. The runtime resolves it to `{value}` before mapping.
    Secret,
    /// A boolean for a message: true sets it, empty, and false says nothing.
    Presence,
    /// A list of at most one, for a singular proto field.
    Wrapped(Box<Shape>),
    /// One value, for a repeated proto field.
    Single(Box<Shape>),
    /// A list of objects, for a proto map. The object's message is the map's entry, with `key` and `value`.
    Entries(ObjectId),
}

/// What a reference may point at, and how its value is sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Reference {
    /// The kinds that `name` can mean: the first, unless `kind` picks another. With none, only `external` works.
    #[serde(skip_serializing_if = "is_default")]
    pub targets: Vec<Target>,
    /// Completes a bare id, which has no `/`: the id is the last variable, and the others are those of the
    /// referrer's own name.
    #[serde(skip_serializing_if = "is_default")]
    pub expand: Option<NamePattern>,
    /// Rewrites a value that has a `/`. `{name}` is all of it, `{id}` its last segment, and any other `{word}` the
    /// segment after that word, as in `{projects}.{datasets}`.
    #[serde(skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// Whether the CRD has `apiVersion` beside `kind`.
    #[serde(skip_serializing_if = "is_default")]
    pub api_version: bool,
}

/// How the spec of another controller's object gives its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReferentName {
    /// The references that may give its parent, by spec field. With none set, the parent is its project.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parents: BTreeMap<String, Reference>,
    /// What follows the parent's name. Each variable is a spec field, and the last defaults to the object's name.
    pub path: NamePattern,
}

/// A kind that can be referred to by name. Any controller may own it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub kind: String,
    pub group: String,
    pub version: String,
    pub plural: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster_scoped: bool,
    /// Dotted paths in the referent, such as `status.externalRef`. The first that holds a string is the value; with
    /// none, the referent is not ready.
    pub value_from: Vec<String>,
}
