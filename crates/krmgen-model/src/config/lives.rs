//! The settings for resources whose life is not a plain Create, Get and Delete.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::InputConfig;

/// A read that succeeds, and means that the resource does not exist. Give `unset`, or `field` and `values`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct AbsentWhenConfig {
    /// Proto paths, none of which is set.
    pub unset: Vec<String>,
    /// The proto path of an enum.
    pub field: Option<String>,
    /// Its values that mean absent, such as `DISABLED`.
    pub values: Vec<String>,
}

/// Edits that the service takes only while the resource is stopped. Routes with `sets` must stop it first, and start it last.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StopConfig {
    /// The proto paths of those edits.
    pub fields: Vec<String>,
    /// The top-level field that says whether it runs.
    pub state: String,
    /// That field's value when it is stopped.
    pub stopped: String,
    /// The annotation under the domain that allows a stop, by being `true`. Without it, such an edit blocks.
    pub annotation: String,
}

/// A field that the kind treats as one of its message, although the service does not have it there.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct AddedField {
    /// By default `string`.
    #[serde(rename = "type")]
    pub field_type: AddedType,
    /// Its description.
    pub description: Option<String>,
    /// Makes it an output, made from parts of the name and from top-level fields, as in `user:{email}`.
    pub text: Option<String>,
    /// Makes it an output: what follows the last `/` at this proto path.
    pub last_segment_of: Option<String>,
    /// The method that reads it. An input that has none is `unreadable`.
    pub read: Option<SideReadConfig>,
    /// For a list of steps, such as statements: whether each is sent once, so that an edit may only add to its end.
    pub append_only: bool,
}

/// The type of an added field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum AddedType {
    #[default]
    String,
    Bytes,
    /// A list of strings.
    Strings,
    Boolean,
    /// A message of the same file, by its name.
    Message(String),
    /// A list of those.
    Messages(String),
}

/// The method that reads an added field.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SideReadConfig {
    /// `Method`, `Service.Method`, or the full name, which may be of another API.
    pub name: String,
    /// The proto path of the value in its reply. One such as `items.name` gives a list.
    pub from: String,
    /// What goes in fields of the request, over what is inferred.
    #[serde(default)]
    pub request: BTreeMap<String, InputConfig>,
}

/// What one value of an annotation does.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub enum AnnotationEffectConfig {
    /// The same as no annotation.
    Nothing,
    /// The same as the deletion policy `abandon`.
    Abandon,
    /// Nothing, and the condition `Applied` gives this reason.
    Ignored(String),
    /// Puts the value in this added field, a string, as if the spec had given it.
    Gives(String),
}

/// A value that only the reply to a create holds. It goes into a Secret with the object's name.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct IssuedSecretConfig {
    /// Its top-level proto field, a secret output.
    pub field: String,
    /// Its key in the Secret. By default the field's name.
    pub key: Option<String>,
    /// Lets an object ask for it in status, in place of the Secret.
    pub in_status: Option<IssuedInStatusConfig>,
    /// Where a create's reply has the value beside the resource: the proto path of the message that holds both. `field` is then an added field, named as it is there.
    pub within: Option<String>,
}

/// How an object asks for an issued value in its status, where all who can read the object see it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct IssuedInStatusConfig {
    /// The member of status, one of `extraFields`. It holds a string as it is, and bytes in base64.
    pub field: String,
    /// The annotation under the domain that asks for this by being `false`.
    pub unless: String,
}
