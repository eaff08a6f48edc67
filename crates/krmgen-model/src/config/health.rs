//! The `health` settings of `resource.yaml`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

/// How the resource says whether it works. With `false`, it is ready once it exists.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct HealthConfig {
    /// Inferred from the names of the states.
    pub category: Option<CategoryConfig>,
    /// The proto path of the enum that holds its state. By default the first with a usual name, such as `state`.
    pub field: Option<String>,
    /// What values of that enum mean, over what their names say, such as `REPAIRING: Degraded`.
    pub states: BTreeMap<String, String>,
    /// How long it may take to converge before it counts as Degraded or Down. By default 3600.
    pub grace_seconds: Option<u32>,
}

/// What sort of life a resource has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum CategoryConfig {
    Static,
    Workload,
    Task,
    Integration,
}
