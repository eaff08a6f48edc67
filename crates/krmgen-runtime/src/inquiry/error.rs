//! What cuts a pass short.

use std::time::Duration;

use crate::cloud::Failure;
use crate::k8s::ClusterError;
use crate::plan::Blocked;

#[derive(Debug, thiserror::Error)]
pub enum ReconcileError {
    #[error(transparent)]
    Blocked(#[from] Blocked),
    #[error(transparent)]
    Cloud(#[from] Failure),
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    #[error(
        "the sync record cannot be stored ({0}); make room in the object's annotations, as `kubectl apply --server-side` does"
    )]
    Record(ClusterError),
    #[error("the object changed during the pass")]
    Superseded,
    /// For so long, or with None until there is room in the project's budget.
    #[error("the pass is put off")]
    Deferred(Option<Duration>),
    /// The panic's own text may hold a secret.
    #[error("a hook, a mapper or the controller panicked; the manager's log says where")]
    Panicked,
}

impl ReconcileError {
    /// Whether the pass worked from an old copy of the object.
    pub fn is_outdated(&self) -> bool {
        matches!(self, Self::Superseded) || matches!(self, Self::Cluster(error) if error.is_outdated())
    }
}
