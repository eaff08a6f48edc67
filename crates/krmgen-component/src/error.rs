//! Why a pass or a preview failed.

use crate::{BuildError, ObjectId};

/// A failure with one object.
#[derive(Debug, thiserror::Error)]
#[error("{object}: {cause}")]
#[non_exhaustive]
pub struct Error {
    pub object: Box<ObjectId>,
    pub cause: Box<Cause>,
}

/// The step that failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    #[error("its component cannot be built: {0}")]
    Build(BuildError),
    #[error("cannot read it: {0}")]
    Get(kube::Error),
    #[error("cannot read its CRD, which takes `get` on customresourcedefinitions: {0}")]
    GetCrd(kube::Error),
    #[error("cannot apply it: {0}")]
    Apply(kube::Error),
    #[error("cannot delete it: {0}")]
    Delete(kube::Error),
    #[error("cannot write its status: {0}")]
    WriteStatus(kube::Error),
    #[error("cannot write its inventory, which takes `patch` on it, and not only on its status: {0}")]
    WriteInventory(kube::Error),
    #[error("its annotation {annotation} is no inventory ({cause}); restore it, or remove it to start an empty one")]
    BadInventory { annotation: String, cause: String },
    #[error("it changed while its inventory was being written; the next pass tries again")]
    InventoryOvertaken,
    #[error("it is no longer declared, and pruning it takes `get` and `delete` on {plural}: {cause}")]
    Prune { plural: String, cause: Box<Cause> },
    #[error("it cannot be written as JSON: {0}")]
    Encode(serde_json::Error),
    #[error("it does not fit its Rust type: {0}")]
    Decode(serde_json::Error),
    #[error("its CRD does not declare {}; leave that out, or install a CRD that has it", .paths.join(", "))]
    Undeclared { paths: Vec<String> },
    #[error("it exists and belongs to {holder}; give one of the two another name")]
    HeldByAnother { holder: String },
    #[error("it exists and has no owner; delete it, or hand it over with a controller reference to its owner")]
    Unowned,
    #[error("the cell {cell:?} is empty")]
    EmptyCell { cell: &'static str },
    #[error("the mutation {mutation:?} {cause}")]
    Mutation { mutation: String, cause: String },
    #[error("a mutation turned it into {to}; give the object its name and namespace before wrapping it")]
    Renamed { to: String },
    #[error("its suspension changes it anew each time; make the mutation set values, and not add to them")]
    RestlessSuspension,
}

impl Cause {
    pub(crate) fn at(self, object: &ObjectId) -> Error {
        Error { object: Box::new(object.clone()), cause: Box::new(self) }
    }
}
