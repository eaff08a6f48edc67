//! Suspends a component's resources, last first, each once those after it have stopped.
//!
//! It starts from the objects as they are, and not from the spec. No guard or empty cell can then hold a suspension
//! up, and no change that a guard holds back can slip through with one.

use serde_json::Value;

use super::cluster::Cluster;
use super::owner::{Owner, is_being_deleted};
use super::{Findings, applied};
use crate::member::{Member, Suspending};
use crate::{Cause, Component, Error, Reason, patch};

const DELETING: &str = "is being deleted";

pub(super) async fn run(
    cluster: &Cluster,
    owner: &Owner,
    component: &Component,
    findings: &mut Findings,
) -> Result<(), Error> {
    for member in component.members.iter().rev() {
        if let Some(wait) = suspend(cluster, owner, member).await.map_err(|cause| cause.at(&member.id))? {
            findings.add(Reason::Suspending, format!("{} {wait}", member.id));
            return Ok(());
        }
    }
    findings.add(Reason::Suspended, "Every resource is suspended".to_owned());
    Ok(())
}

/// What there is still to wait for.
async fn suspend(cluster: &Cluster, owner: &Owner, member: &Member) -> Result<Option<&'static str>, Cause> {
    if member.settings.read_only.is_some() || member.handlers.is_kept_when_suspended() {
        return Ok(None);
    }
    let Some(mut object) = cluster.get(&member.id).await? else { return Ok(None) };
    if is_being_deleted(&object) {
        return Ok(Some(DELETING));
    }
    owner.check_holds(&object)?;

    if let Some(Suspending { before, after, .. }) = state(cluster, member, &object).await?
        && before != after
    {
        let mut manifest = applied::manifest(&object, &cluster.field_manager);
        patch::carry(&mut manifest, &before, &after);
        object = cluster.apply(&member.id, manifest, Some(object)).await?;
    }
    Ok(match state(cluster, member, &object).await? {
        None | Some(Suspending { deletes: false, passes_check: true, .. }) => None,
        Some(Suspending { deletes: false, .. }) => Some("has not stopped yet"),
        // Admission may have undone it, and then the controller has seen nothing that is safe.
        Some(Suspending { before, after, .. }) if before != after => {
            Some("is not deleted, since the API server did not keep the change that makes that safe")
        }
        Some(Suspending { passes_check: false, .. }) => Some("is deleted once its controller has seen that it is safe"),
        Some(_) => {
            cluster.delete(&member.id, &object).await?;
            cluster.get(&member.id).await?.map(|_| DELETING)
        }
    })
}

/// Both sides are trimmed, so that what an apply would drop is no difference.
async fn state(cluster: &Cluster, member: &Member, object: &Value) -> Result<Option<Suspending>, Cause> {
    let Some(mut suspending) = member.handlers.suspend(object)? else { return Ok(None) };
    for side in [&mut suspending.before, &mut suspending.after] {
        // The apply reports an undeclared field, if the mutation sets it. Others are the type's own defaults.
        match cluster.trim(&member.id.object_type, side).await {
            Ok(()) | Err(Cause::Undeclared { .. }) => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok(Some(suspending))
}
