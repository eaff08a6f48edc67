//! The settings of one field.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{ColumnConfig, ExternalDocs, Switch, Validation};

/// The settings of one field.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct FieldConfig {
    /// Its name in the CRD.
    pub name: Option<String>,
    /// Its place in the CRD: a dotted path under `spec` or `status`, name included. It cannot leave a list or map.
    pub move_to: Option<String>,
    /// Its type in the CRD.
    #[serde(rename = "type")]
    pub shown_as: Option<ShownAs>,
    /// The type in the CRD of each element or map value.
    pub item_type: Option<ShownAs>,
    /// Shows a map as a list of entries.
    pub entries: Option<EntriesConfig>,
    /// For a flag or an enum: the values that the CRD takes in place of its own, each with the one that it means, as in
    /// `{OPEN: true, CLOSED: false, EITHER: ""}`. The empty string leaves the field unset.
    pub values: BTreeMap<String, Value>,
    /// For a list of strings: shows each as an object that has one of these fields. The last is the one exported.
    pub choices: Vec<ChoiceConfig>,
    /// Shows a message as the value of this one field of it.
    pub unwrap: Option<String>,
    /// Makes it a reference. Inferred from `resource_reference`; `false` keeps it a string.
    #[serde(rename = "ref")]
    pub reference: Option<Switch<RefConfig>>,
    /// For a string: completes a bare id to this name pattern, with the variables of the resource's own name.
    pub expand: Option<String>,
    /// Further fields in the CRD for the same proto field, such as a choice of references. A spec may give one.
    pub also: Vec<FieldConfig>,
    /// For a password: a field beside it that names a basic-auth Secret.
    pub basic_auth: Option<BasicAuthConfig>,
    /// Whether functions in the kind's `mapper.rs` map it.
    pub manual: Option<bool>,
    /// Leaves it out of the CRD. Needs `because`.
    pub omit: Option<Omission>,
    /// Why the field has these settings.
    pub because: Option<String>,
    /// Its description, in place of the proto's comment.
    pub description: Option<String>,
    /// A link to more about it.
    pub external_docs: Option<ExternalDocs>,
    /// Shows it in a column of `kubectl get`.
    pub column: Option<Switch<ColumnConfig>>,
    /// For a message: whether the CRD keeps fields that it lacks, and still checks the others.
    pub preserve_unknown_fields: Option<bool>,
    /// For a `Struct`: whether it is a Kubernetes object, whose `apiVersion`, `kind` and `metadata` are checked.
    pub embedded_resource: Option<bool>,
    /// Whether the CRD takes any JSON here. The controller still checks and maps it.
    pub schemaless: Option<bool>,
    /// The value that the API server fills in when it is left out.
    pub default: Option<Value>,
    /// What the API server checks. That of a path merges with that of `Message.field`.
    pub validate: Option<Validation>,
    /// Whether it must be given.
    pub required: Option<bool>,
    /// Whether only the service sets it.
    pub output_only: Option<bool>,
    /// Whether it is fixed once the resource exists.
    pub immutable: Option<bool>,
    /// Whether the service does not return what was sent.
    pub unreadable: Option<bool>,
    /// Whether it is never shown. A string becomes `{value}` or `{valueFrom}`, unless it has `type: string`.
    pub secret: Option<bool>,
    /// Whether the order of a list means nothing.
    pub unordered: Option<bool>,
    /// Whether it compares as a resource name: full or relative, by project number or id.
    pub resource_name: Option<bool>,
    /// The fields that identify an element of a list, which are then matched and merged by them.
    pub list_key: Vec<String>,
    /// Keys of a map that the service owns. A trailing `*` matches any rest. If a top-level map has `onRemove: keep`
    /// too, the condition `Applied` names those that the spec lacks.
    pub service_keys: Vec<String>,
    /// What happens when it is removed from the spec.
    pub on_remove: Option<OnRemove>,
    /// Members that the service adds to a list, by value or by their first `listKey`. A trailing `*` matches any rest.
    pub service_members: Vec<String>,
    /// Whether the service picks it, although the spec may give it. The spec's value is then not sent or compared.
    pub service_assigned: bool,
    /// Proto JSON to send when the spec leaves it out and the message around it is new. Strings may hold `{name}`,
    /// `{parent}`, `{id}`, `{container}`, `{containerKind}` and the variables of the name.
    pub create_default: Option<Value>,
    /// Proto fields beside it that are left to the service while the spec sets this one.
    pub excludes: Vec<String>,
    /// For a string: whether the service makes it more exact, as `2.1` becomes `2.1.35`.
    pub alias: bool,
    /// For a string or an enum: what a read may show for a value that was sent. A trailing `*` matches any rest.
    pub reads_as: BTreeMap<String, Vec<String>>,
    /// For a time: the duration beside it by which the service moves it on.
    pub advances_by: Option<String>,
    /// Whether Create leaves it out, and the update that follows sends it.
    pub sent_after_create: bool,
    /// Makes it `unreadable`, and sent again only when its input changes: not on adoption, or after an outside change.
    pub sent_only_on_edit: bool,
}

impl FieldConfig {
    /// Whether it says how the field is sent, or what the service makes of it.
    pub fn steers_writes(&self) -> bool {
        self.service_assigned
            || self.alias
            || self.sent_after_create
            || self.sent_only_on_edit
            || self.create_default.is_some()
            || self.advances_by.is_some()
            || !(self.service_members.is_empty() && self.excludes.is_empty() && self.reads_as.is_empty())
    }
}

/// A field's type in the CRD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ShownAs {
    /// A number or a boolean as a string. With `manual`, a message too.
    String,
    /// A string or a float as a whole number.
    Integer,
    /// A string or a 32-bit integer as a number.
    Number,
    /// A string as a boolean, or a message, which `true` sets empty.
    Boolean,
    /// Bytes as UTF-8, not base64.
    Text,
    /// A message as its proto JSON, with no schema.
    Json,
    /// A singular field as a list of at most one.
    List,
    /// A repeated field as one value.
    Single,
}

/// How a map is shown as a list.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EntriesConfig {
    /// The name of each entry's key.
    pub key: String,
    /// The name of each entry's value. Without one, the fields of a message stand beside the key.
    pub value: Option<String>,
    /// Makes the key a reference.
    #[serde(rename = "ref")]
    pub reference: Option<RefConfig>,
}

/// One way to give an element of a list of strings.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChoiceConfig {
    /// Its name in the CRD.
    pub name: String,
    /// Makes it a reference.
    #[serde(rename = "ref")]
    pub reference: Option<RefConfig>,
}

/// What a reference points at, and how its value is sent.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct RefConfig {
    /// The kind that `name` means: one of the project's or of its `externalKinds`, or any with `apiVersion`.
    pub kind: Option<String>,
    /// The group and version of `kind` and `otherKinds`, used while the project neither has nor declares them.
    pub api_version: Option<String>,
    /// Other kinds, which the reference's own `kind` can pick.
    pub other_kinds: Vec<String>,
    /// Where the referent holds the value, in order, if not where its kind holds its name.
    pub value_from: Vec<String>,
    /// Completes a bare id to this name pattern, with the variables of the resource's own name.
    pub expand: Option<String>,
    /// Rewrites a name before it is sent: `{name}`, `{id}`, or `{word}` for the segment after that word.
    /// `{locations}` takes a region too.
    pub format: Option<String>,
    /// Whether the reference may give an `apiVersion` too, which must be of the referent's group.
    pub takes_api_version: bool,
}

/// A field that names a Secret of type `kubernetes.io/basic-auth`.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BasicAuthConfig {
    /// Its name in the CRD, such as `secretRef`.
    pub name: String,
    /// The proto field beside the password that takes the user name.
    pub username: Option<String>,
}

/// Why a field is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Omission {
    Internal,
    NotYetTriaged,
}

/// What happens to a field that the controller applied and the user then removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum OnRemove {
    Reset,
    Keep,
}

/// A field that is not in the message. In the spec it is there for requests and hooks to read, unless marked.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ExtraField {
    /// `string` (the default), `integer`, `number`, `boolean`, `json` or `ref`; `[TYPE]` for a list; `{"*": TYPE}` for
    /// a map; `{name: TYPE, …}` for an object.
    #[serde(rename = "type")]
    pub sketch: Option<Value>,
    /// Makes it a reference, in place of a `type`.
    #[serde(rename = "ref")]
    pub reference: Option<RefConfig>,
    /// Its description.
    pub description: Option<String>,
    /// Why an object that sets it is blocked.
    pub unsupported: Option<String>,
    /// Why it has no effect. An object that sets it gets a warning.
    pub ignored: Option<String>,
    /// For a string in the spec: what each value does, as for an annotation. Any other value blocks.
    pub effects: BTreeMap<String, super::AnnotationEffectConfig>,
}
