//! The settings of a kind that is a part of a shared document.

use schemars::JsonSchema;
use serde::Deserialize;

/// Where a part lies: it is one element of a list in another kind's resource.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct PartConfig {
    /// The kind whose resource holds it. Both kinds lie in one service.
    pub of: Option<String>,
}
