//! The settings of a kind that is a part of a shared document.

use schemars::JsonSchema;
use serde::Deserialize;

/// Where a part lies: it is one element of a list in another kind's resource.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PartConfig {
    /// The kind whose resource holds it. Both kinds lie in one service.
    pub of: String,
    /// The proto path of the list, or of a map by strings. By default the only top-level one of the part's message.
    /// A list of strings holds the names or ids of its parts.
    pub field: Option<String>,
    /// The field of an element that holds its id. By default `name`. In a map, the id is the key. For a list of
    /// strings there is no default.
    pub key: Option<String>,
    /// Accepts a document that has no concurrency token, where a write can undo another client's of the same moment.
    #[serde(default)]
    pub without_token: bool,
    /// For a map: whether an update changes only the entries that it holds, and removes those that are empty.
    #[serde(default)]
    pub merged: bool,
    /// Accepts a document whose spec has the list too. An object that gives that list can then undo the parts.
    #[serde(default)]
    pub also_in_spec: bool,
}
