//! The settings that shape a CRD, besides its validation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Rule;

/// The settings of a message, wherever it is used.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct MessageConfig {
    /// CEL rules for each use of it in the spec. They come before those of the field that holds it.
    pub rules: Vec<Rule>,
    /// Whether the CRD keeps fields that the message lacks. They are not sent to the service.
    pub preserve_unknown_fields: bool,
}

/// A link to more documentation.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ExternalDocs {
    /// Where it is.
    pub url: String,
    /// What is there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// A column of `kubectl get` for a field.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ColumnConfig {
    /// The heading. By default the field's name.
    pub name: Option<String>,
    /// Above 0, it is shown only with `-o wide`.
    pub priority: Option<u16>,
}

/// What `kubectl scale` and autoscalers read and write.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ScaleConfig {
    /// An integer under `.spec`, such as `.spec.nodeCount`.
    pub spec_replicas_path: String,
    /// An integer under `.status`. List a spec field in `status` to have it there too.
    pub status_replicas_path: String,
    /// A string under `.spec` or `.status` that holds a label selector.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_selector_path: Option<String>,
}
