//! What a manager that runs with `--journal FILE` appends to that file, as one line of JSON for each [`Entry`].
//!
//! The fixture runner reads it, since nothing in the cluster shows that a pass which writes nothing has ended.

use serde::{Deserialize, Serialize};

/// One thing that the manager did for one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub object: ObjectName,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ObjectName {
    pub kind: String,
    /// None for a cluster-scoped object.
    pub namespace: Option<String>,
    pub name: String,
}

/// A write, or the end of a pass. A pass that was not due, or was put off, has none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Event {
    /// The service accepted a write other than a delete.
    Wrote,
    /// A pass over this generation left the resource up to date.
    Settled { generation: i64 },
    /// A pass left the object to a legacy controller.
    LeftAlone,
    /// A pass ended in any other way that is no failure, such as waiting for an operation.
    Unsettled,
    /// A pass failed.
    Failed { error: String },
}
