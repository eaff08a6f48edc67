//! Why a pass or a preview failed.

use crate::{BuildError, ObjectId};

/// A failure with one object.
#[derive(Debug, thiserror::Error)]
#[error("{object}: {cause}")]
#[non_exhaustive]
pub struct Error {
    /// The owner or child that the step was about.
    pub object: Box<ObjectId>,
    /// The step, and why it failed.
    pub cause: Box<Cause>,
}

/// The step that failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's fields are the blanks of its message")]
pub enum Cause {
    /// The component has mistakes.
    #[error("its component cannot be built: {0}")]
    Build(BuildError),
    /// Reading the object failed.
    #[error("cannot read it: {0}")]
    Get(kube::Error),
    /// Reading the CRD of its kind failed.
    #[error("cannot read its CRD, which takes `get` on customresourcedefinitions: {0}")]
    GetCrd(kube::Error),
    /// Applying it failed.
    #[error("cannot apply it: {0}")]
    Apply(kube::Error),
    /// Deleting it failed.
    #[error("cannot delete it: {0}")]
    Delete(kube::Error),
    /// Writing the owner's status failed.
    #[error("cannot write its status: {0}")]
    WriteStatus(kube::Error),
    /// Writing the owner's inventory of its children failed.
    #[error("cannot write its inventory, which takes `patch` on it, and not only on its status: {0}")]
    WriteInventory(kube::Error),
    /// The annotation that holds the inventory cannot be read as one.
    #[error("its annotation {annotation} is no inventory ({cause}); restore it, or remove it to start an empty one")]
    BadInventory { annotation: String, cause: String },
    /// The owner changed while its inventory was being written.
    #[error("it changed while its inventory was being written; the next pass tries again")]
    InventoryOvertaken,
    /// Removing a child that is no longer declared failed.
    #[error("it is no longer declared, and pruning it takes `get` and `delete` on {plural}: {cause}")]
    Prune { plural: String, cause: Box<Cause> },
    /// The object cannot be written as JSON.
    #[error("it cannot be written as JSON: {0}")]
    Encode(serde_json::Error),
    /// The API server's JSON does not fit the object's Rust type.
    #[error("it does not fit its Rust type: {0}")]
    Decode(serde_json::Error),
    /// The object has fields that its CRD lacks.
    #[error("its CRD does not declare {}; leave that out, or install a CRD that has it", .paths.join(", "))]
    Undeclared { paths: Vec<String> },
    /// The object exists, and another owner controls it.
    #[error("it exists and belongs to {holder}; give one of the two another name")]
    HeldByAnother { holder: String },
    /// The object exists, and has no owner.
    #[error("it exists and has no owner; delete it, or hand it over with a controller reference to its owner")]
    Unowned,
    /// A cell that it needs has no value.
    #[error("the cell {cell:?} is empty")]
    EmptyCell { cell: &'static str },
    /// One of its mutations failed.
    #[error("the mutation {mutation:?} {cause}")]
    Mutation { mutation: String, cause: String },
    /// A mutation changed which object it is.
    #[error("a mutation turned it into {to}; give the object its name and namespace before wrapping it")]
    Renamed { to: String },
    /// Its suspension gives another object each time that it runs.
    #[error("its suspension changes it anew each time; make the mutation set values, and not add to them")]
    RestlessSuspension,
}

impl Cause {
    pub(crate) fn at(self, object: &ObjectId) -> Error {
        Error { object: Box::new(object.clone()), cause: Box::new(self) }
    }
}
