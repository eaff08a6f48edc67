//! The settings that shape a CRD, besides its validation.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Rule;

/// The CRD's names and columns.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct CrdConfig {
    /// By default `<service folder>.<domain>`, or the domain for a standalone kind. A name with no dot gets the domain added.
    pub group: Option<String>,
    /// The version that is stored. By default `v1alpha1`.
    pub version: Option<String>,
    /// Further versions to serve, with the same schema.
    pub other_versions: Vec<String>,
    /// The served versions that are deprecated, each with the warning that its users get.
    pub deprecated_versions: BTreeMap<String, String>,
    /// By default the lower-case plural of the kind.
    pub plural: Option<String>,
    /// Short names for kubectl. `{singular}` and `{plural}` stand for the kind's own.
    pub short_names: Vec<String>,
    /// Categories for kubectl.
    pub categories: Vec<String>,
    /// Whether objects have no namespace.
    pub cluster_scoped: bool,
    /// Columns for `kubectl get`, after the standard ones.
    pub printer_columns: Vec<PrinterColumn>,
    /// Whether outputs stand directly under `status`, not under `status.observedState`.
    pub flat_status: bool,
    /// Paths under `spec` that the CRD does not require, although the service or the name does.
    pub optional: Vec<String>,
    /// Whether an object must have a `spec`. By default it must when a field directly under `spec` is required.
    pub require_spec: Option<bool>,
    /// The kind's description, in place of the message's comment.
    pub description: Option<String>,
    /// A link to more about the kind.
    pub external_docs: Option<ExternalDocs>,
    /// Whether the API server also checks formats, oneofs, list types, immutable fields and `buf.validate` rules,
    /// as the protos and the
    /// fields' settings imply them. True by default. The controller checks oneofs and immutable fields either way.
    pub infer_validation: Option<bool>,
    /// Whether the API server lets an edit of an immutable field through, so that an object can ask for a replacement.
    pub allow_replacement: bool,
    /// Whether a recursive message is an error, and not a warning.
    pub strict: bool,
    /// The scale subresource.
    pub scale: Option<ScaleConfig>,
    /// Whether there is a status subresource. True by default, and only a standalone kind can do without.
    pub status_subresource: Option<bool>,
}

/// A column of `kubectl get`.
#[derive(Clone, Debug, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PrinterColumn {
    /// The heading.
    pub name: String,
    /// Such as `.spec.author`.
    pub json_path: String,
    /// How the value is shown. By default as the schema has it.
    #[serde(rename = "type")]
    pub column_type: Option<ColumnType>,
    /// Above 0, it is shown only with `-o wide`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<u16>,
}

/// How a column's value is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ColumnType {
    #[default]
    String,
    Integer,
    Number,
    Boolean,
    Date,
}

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
