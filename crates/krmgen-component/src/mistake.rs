//! What is wrong with a component as it was put together.

/// All the mistakes in one component.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .mistakes.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
#[non_exhaustive]
pub struct BuildError {
    /// The type of the component's condition.
    pub condition: String,
    /// All that were found, and never none.
    pub mistakes: Vec<Mistake>,
}

/// One mistake. A `resource` reads as `Deployment shop/web`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's fields are the blanks of its message")]
pub enum Mistake {
    /// The component's name cannot be the type of a condition.
    #[error("{condition:?} cannot be the type of a condition; use a word such as BackendReady")]
    BadCondition { condition: String },
    /// The component's version cannot be parsed.
    #[error("{version:?} is not a version ({cause}); give one such as 1.4.2")]
    BadVersion { version: String, cause: String },
    /// A resource has no name.
    #[error("{resource} has no name; set metadata.name")]
    MissingName { resource: String },
    /// A resource of a namespaced kind has no namespace.
    #[error("{resource} has no namespace; set metadata.namespace")]
    MissingNamespace { resource: String },
    /// A resource of a cluster-scoped kind has a namespace.
    #[error("{resource} is of a cluster-scoped kind; leave out metadata.namespace")]
    NeedlessNamespace { resource: String },
    /// Two resources apply the same object.
    #[error("{resource} is applied twice; make it one resource, with mutations")]
    DuplicateResource { resource: String },
    /// Two mutations of one resource have the same name.
    #[error("{resource} has two mutations called {mutation:?}; rename one")]
    DuplicateMutation { resource: String, mutation: String },
    /// A read-only resource has a mutation.
    #[error("{resource} is read-only, so its mutation {mutation:?} would do nothing; remove one or the other")]
    MutatedReadOnly { resource: String, mutation: String },
    /// A mutation's range of versions cannot be parsed.
    #[error("{resource}: the mutation {mutation:?} has the range {range:?} ({cause}); write it as in \">=1.2, <2\"")]
    BadRange { resource: String, mutation: String, range: String, cause: String },
    /// A mutation has a range of versions, and the component has no version.
    #[error("{resource}: the mutation {mutation:?} has a range of versions; give the component a version")]
    MissingVersion { resource: String, mutation: String },
    /// A resource reads a cell that no earlier one fills.
    #[error("{resource} reads the cell {cell:?} before anything fills it; fill it from an earlier resource")]
    UnfilledCell { resource: String, cell: &'static str },
    /// A cell is filled twice.
    #[error("{resource} fills the cell {cell:?}, which is filled already; give each value a cell of its own")]
    RefilledCell { resource: String, cell: &'static str },
}
