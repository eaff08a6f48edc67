//! The settings for how calls travel and end.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::InputConfig;

/// How to follow an operation. Paths are proto paths in the message that `methods.poll` returns.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct OperationConfig {
    /// What goes in fields of the poll's request, such as `{job_id: operation}`.
    pub request: BTreeMap<String, InputConfig>,
    /// The field with the operation's name.
    pub name: Option<String>,
    /// The field that tells of its end: a flag, an enum or a string.
    pub state: Option<String>,
    /// The states in which it has ended, well unless it holds an error.
    pub done: Vec<String>,
    /// The states in which it has ended badly.
    pub failed: Vec<String>,
    /// The field with its error: a `google.rpc.Status`, a string, or messages that have a `message`.
    pub error: Option<String>,
    /// The field with the resource, or with its name or id.
    pub target: Option<String>,
}

/// What an Update with no mask does with the fields that its JSON leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum UpdateStyleConfig {
    /// It keeps them.
    MergePatch,
    /// It clears them.
    Replace,
}

/// What carries a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum TransportConfig {
    Grpc,
    Rest,
}

/// Which project is charged for a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum QuotaProject {
    /// That of the credentials.
    Caller,
    /// The one that the resource lies in.
    Resource,
}
