//! Remembers which objects have left their resource behind on purpose.
//!
//! Such a resource still has the marker of the object's name, so a later object of that name would pass for its creator,
//! and delete it. The note is an empty Lease in the manager's namespace: the manager may write those already, and it
//! outlives the object's namespace.

use serde_json::json;

use super::shared::Shared;
use crate::inquiry::{Inquiry, ReconcileError};
use crate::k8s::{ClusterError, ObjectKey};
use crate::lifecycle::{Fate, Kept, Origin, digest};
use crate::plan::{Blocked, marker_for};

fn note_of(shared: &Shared, key: &ObjectKey) -> ObjectKey {
    let name = format!("krmgen-abandoned-{}", digest(&format!("{} {key}", key.api.group)));
    ObjectKey::lease(&shared.settings.own_namespace, &name)
}

/// Objects that go with their CRD come back with it, as in a new cluster.
pub fn needs_note(inquiry: &Inquiry<'_>, fate: &Fate) -> bool {
    matches!(fate, Fate::Kept(why) if !matches!(why, Kept::CrdGoing | Kept::NoDelete))
        && inquiry.ledger.binding.origin() != Some(Origin::Adopted)
        && marker_for(inquiry.kind, inquiry.object).is_some()
}

/// Fails unless a later object would be taken for an adopter, with the note or without.
pub async fn note(shared: &Shared, key: &ObjectKey) -> Result<(), ReconcileError> {
    let note = note_of(shared, key);
    let metadata = json!({"name": note.name, "annotations": {"krmgen-object": key.to_string()}});
    let lease = json!({"apiVersion": note.api.api_version(), "kind": note.api.kind, "metadata": metadata});
    match shared.cluster.create(&note, &lease).await {
        Err(error) if matches!(error.code(), Some(403 | 404)) => {
            let why = format!(
                "the resource is to be kept, and that cannot be noted ({error}); give the manager a --lease-namespace in \
                 which it can create Leases"
            );
            if is_noted(shared, key).await? { Ok(()) } else { Err(Blocked::new(why).into()) }
        }
        Err(error) if error.is_conflict() => Ok(()),
        stored => Ok(stored?),
    }
}

/// A manager that may not read the notes cannot have stored one either, so it takes the side that keeps the resource.
pub async fn is_noted(shared: &Shared, key: &ObjectKey) -> Result<bool, ClusterError> {
    match shared.cluster.get_metadata(&note_of(shared, key)).await {
        Err(error) if error.code() == Some(403) => Ok(true),
        found => Ok(found?.is_some()),
    }
}
