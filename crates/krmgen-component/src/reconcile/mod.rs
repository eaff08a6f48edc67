//! Running components against a cluster.

mod applied;
mod cluster;
mod condition;
mod converge;
mod inventory;
mod inventory_store;
mod owner;
mod pass;
mod prune;
mod schema;
mod suspend;
mod task;

use std::time::Duration;

use cluster::Cluster;
use krmgen_kind::health::Health;
use kube::Client;
use owner::Owner;
pub use pass::Pass;

use crate::{Cells, Error, Object, ObjectId, Reason};

/// Runs passes. Keep one for as long as the operator runs: it remembers what it applied, and the schemas of CRDs.
pub struct Reconciler {
    cluster: Cluster,
}

impl Reconciler {
    /// `field_manager` names the operator in server-side apply. Never change it.
    pub fn new(client: Client, field_manager: &str) -> Self {
        Self { cluster: Cluster::new(client, field_manager) }
    }

    /// Starts a pass over the components of `owner`. None if the owner is gone or is being deleted, since its children
    /// must then not come back.
    pub async fn pass(&self, owner: &impl Object) -> Result<Option<Pass<'_>>, Error> {
        let (id, metadata) = (ObjectId::of(owner), owner.object_meta());
        // A watch's copy may lack the last pass's status.
        let Some(stored) = self.cluster.get(&id).await.map_err(|cause| cause.at(&id))? else { return Ok(None) };
        let is_replaced = metadata.uid.as_ref().is_some_and(|uid| stored["metadata"]["uid"] != *uid);
        if is_replaced || owner::is_being_deleted(&stored) {
            return Ok(None);
        }
        Ok(Some(Pass::new(&self.cluster, Owner { id, generation: metadata.generation, stored })))
    }
}

/// What running a component came to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The reason of the component's condition.
    pub reason: Reason,
    /// The message of that condition.
    pub message: String,
    /// What its resources filled in. A suspended component fills nothing.
    pub cells: Cells,
}

/// The worst that a run has met so far.
#[derive(Default)]
struct Findings {
    worst: Option<(Reason, String)>,
    /// How soon a grace period ends.
    deadline: Option<Duration>,
    cells: Cells,
}

impl Findings {
    /// Among equals, the first stays.
    fn add(&mut self, reason: Reason, message: String) {
        if self.worst.as_ref().is_none_or(|(worst, _)| reason.priority() > worst.priority()) {
            self.worst = Some((reason, message));
        }
    }

    fn into_outcome(self) -> Outcome {
        let (reason, message) = self.worst.unwrap_or((Reason::Health(Health::Healthy), String::new()));
        let message = if reason.is_converged() { "Every resource has converged".to_owned() } else { message };
        Outcome { reason, message, cells: self.cells }
    }
}
