//! How the fields of a resource behave.

use std::collections::BTreeMap;

use prost_reflect::FieldDescriptor;
use serde::{Deserialize, Serialize};

use crate::is_default;

/// The rules of each field that has any, keyed by proto path or by the field's full name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Rules(pub BTreeMap<String, FieldRules>);

impl Rules {
    /// The rules of `field`, found at the proto path `path`. Those of the path replace those of the full name.
    pub fn of(&self, path: &str, field: &FieldDescriptor) -> &FieldRules {
        self.0.get(path).or_else(|| self.0.get(field.full_name())).unwrap_or(&NO_RULES)
    }
}

static NO_RULES: FieldRules = FieldRules {
    output_only: false,
    required: false,
    wrongly_required: false,
    immutable: false,
    unreadable: false,
    secret: false,
    unordered: false,
    resource_name: false,
    keep_on_remove: None,
    list_key: Vec::new(),
    service_keys: Vec::new(),
};

/// How one field behaves. `output_only`, `immutable`, `unreadable` and `secret` hold for all beneath it too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct FieldRules {
    /// The service sets it.
    #[serde(skip_serializing_if = "is_default")]
    pub output_only: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    /// The protos mark it required, and config says that it is not.
    #[serde(skip_serializing_if = "is_default")]
    pub wrongly_required: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub immutable: bool,
    /// The service does not return what was sent.
    #[serde(skip_serializing_if = "is_default")]
    pub unreadable: bool,
    /// Its value is never shown.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    /// A list that compares as a set.
    #[serde(skip_serializing_if = "is_default")]
    pub unordered: bool,
    /// Strings that compare as resource names: full or relative, by project number or id.
    #[serde(skip_serializing_if = "is_default")]
    pub resource_name: bool,
    /// Whether it keeps its value when removed from the spec. None leaves that to the kind.
    #[serde(skip_serializing_if = "is_default")]
    pub keep_on_remove: Option<bool>,
    /// The fields that identify an element of this list. Elements are then matched and merged by them.
    #[serde(skip_serializing_if = "is_default")]
    pub list_key: Vec<String>,
    /// Keys of this map that the service owns. A trailing `*` matches any rest.
    #[serde(skip_serializing_if = "is_default")]
    pub service_keys: Vec<String>,
}
