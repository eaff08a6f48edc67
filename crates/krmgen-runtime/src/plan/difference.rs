//! One way in which a resource is not as its spec says.

use serde::Serialize;
use serde_json::Value;

/// Why a field is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The resource has another value.
    Differs,
    /// It was applied, and the spec no longer gives it.
    Removed,
    /// It cannot be read, and the record does not prove it.
    Unproven,
}

/// One leaf that an update changes. Secrets are redacted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// In the object, such as `spec.rules[0].ttl`.
    pub path: String,
    pub actual: Value,
    pub desired: Value,
    #[serde(skip)]
    pub cause: Cause,
    /// The proto path, as far as its outermost list or map.
    #[serde(skip)]
    pub field: String,
    /// The proto paths that stand for it in the mask.
    #[serde(skip)]
    pub mask: Vec<String>,
}
