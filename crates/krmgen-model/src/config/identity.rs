//! The settings that say where a resource's name comes from.

use std::collections::BTreeMap;

use krmgen_kind::IdForm;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{InputConfig, RefConfig, Switch};

/// How the spec gives the resource's name.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct IdentityConfig {
    /// The forms of the name. By default those of the `google.api.resource` annotation, else of Get's HTTP path. Of a global, a regional and a zonal collection, they pick some.
    pub patterns: Vec<String>,
    /// Who picks the id. Inferred from Create's request and the name field.
    pub id: Option<IdPicker>,
    /// The proto path, in Create's reply, of an id that the service picks, where the reply does not hold the resource.
    pub id_in_reply: Option<String>,
    /// How an id that holds a `/` stands in the name. By default no id may hold one.
    pub id_form: Option<IdFormConfig>,
    /// How the id in the name is made from the one in the spec, such as `{id}@{farm}.example.com`.
    pub id_template: Option<String>,
    /// The same for the parent's id. A bare id that fits it gives those variables too.
    pub parent_id_template: Option<String>,
    /// How the service spells the name, where that fits no pattern, such as `laws/{escapedParent}/rules/{id}`.
    pub service_name: Option<String>,
    /// The proto field that holds the resource's folder or organization. Their annotations fill it if the spec does not.
    pub parent_field: Option<String>,
    /// The spec field that holds the id. By default `resourceID`.
    pub id_field: Option<String>,
    /// Where each variable of the name comes from.
    pub variables: BTreeMap<String, VariableConfig>,
    /// The fields of the message that hold the name or a part of it.
    pub fields: BTreeMap<String, InputConfig>,
    /// Whether Create's body carries those fields. Inferred.
    pub sent_at_create: Option<bool>,
    /// The field under `status` where another controller left the name, such as `selfLink`.
    pub legacy_status_field: Option<String>,
    /// Proto paths whose values tell a resource from its siblings, to find one with a server-assigned id again.
    pub unique_key: Vec<String>,
}

/// The style of an API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Convention {
    /// Resources have names such as `shelves/1/books/2`, as in the AIPs and in converted REST APIs.
    Named,
    /// Resources have ids, and a field is in the spec if Create or Update can carry it.
    Plain,
}

/// Who picks the id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum IdPicker {
    Client,
    Server,
}

/// How an id that holds a `/` stands in the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum IdFormConfig {
    /// With `%2F` for each `/`.
    Escaped,
    /// As it is.
    Path,
    /// As it is, with a `/` at the end, which is added if it is missing.
    Folder,
}

impl From<IdFormConfig> for IdForm {
    fn from(config: IdFormConfig) -> Self {
        match config {
            IdFormConfig::Escaped => Self::Escaped,
            IdFormConfig::Path => Self::Path,
            IdFormConfig::Folder => Self::Folder,
        }
    }
}

/// Where a variable of the name comes from.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct VariableConfig {
    /// The spec field, which may be dotted.
    pub name: Option<String>,
    /// Makes the field a reference that gives this variable and those before it. `false` makes it a string.
    #[serde(rename = "ref")]
    pub reference: Option<Switch<RefConfig>>,
    /// Whether a string field gives this variable and those before it, as a whole name. With `ref: {format: "{id}"}`
    /// it is a string of which only the last segment counts.
    pub whole: bool,
    /// The value when the spec has none.
    pub default: Option<String>,
    /// A constant, in place of a spec field.
    pub value: Option<String>,
    /// Whether the CRD requires the field. By default it does when every form of the name needs it.
    pub required: Option<bool>,
}
