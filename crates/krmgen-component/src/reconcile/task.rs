//! What is remembered of a task, so that one that has ended and gone is not run again.

use krmgen_kind::health::{Category, Health};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cluster::Cluster;
use super::inventory::Inventory;
use super::owner::Owner;
use crate::member::Member;
use crate::{Assessment, Cause, Component, Error};

// All annotations of the owner share 256 KiB.
const MESSAGE_BYTES: usize = 1024;
const REMAINS_BYTES: usize = 16 * 1024;

const KEPT_METADATA: [&str; 5] = ["uid", "generation", "creationTimestamp", "labels", "annotations"];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TaskRecord {
    /// The digest of the manifest that was last applied.
    pub digest: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<End>,
}

/// How a task ended.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub health: Health,
    pub message: String,
    /// Its status and some metadata, if it fills cells. A cell's own value can be of any type, and cannot be stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    remains: Option<Value>,
}

impl End {
    /// None while it has not ended.
    pub fn of(member: &Member, object: &Value) -> Result<Option<Self>, Cause> {
        let Some(Assessment { health, mut message }) = member.handlers.end(object)? else { return Ok(None) };
        message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
        let remains = (!member.settings.fills.is_empty()).then(|| {
            let mut remains = json!({});
            copy_remains(object, &mut remains);
            remains
        });
        Ok(Some(Self { health, message, remains: remains.filter(|it| it.to_string().len() <= REMAINS_BYTES) }))
    }

    /// The object to fill cells from, now that the task is gone. None if nothing was kept for that.
    pub fn stand_in(&self, mut manifest: Value) -> Option<Value> {
        copy_remains(self.remains.as_ref()?, &mut manifest);
        Some(manifest)
    }
}

fn copy_remains(from: &Value, to: &mut Value) {
    if let Some(status) = from.get("status") {
        to["status"] = status.clone();
    }
    for name in KEPT_METADATA {
        if let Some(value) = from["metadata"].get(name) {
            to["metadata"][name] = value.clone();
        }
    }
}

pub fn is_task(member: &Member) -> bool {
    member.settings.category == Category::Task && member.settings.read_only.is_none()
}

/// FNV-1a, over sorted keys. It is stored, so it must never change, which std's hasher may.
pub fn digest(manifest: &Value) -> String {
    const OFFSET: u128 = 0x6c62_272e_07bb_0142_62b8_2175_6295_c58d;
    const PRIME: u128 = 0x0100_0000_0000_0000_0000_013b;
    let mut sorted = manifest.clone();
    sorted.sort_all_objects();
    let hash = sorted.to_string().bytes().fold(OFFSET, |hash, byte| (hash ^ u128::from(byte)).wrapping_mul(PRIME));
    format!("{hash:032x}")
}

/// Records how the task stands, under the manifest that it was last applied from.
pub fn note(inventory: &mut Inventory, member: &Member, object: &Value) -> Result<(), Cause> {
    let Some(TaskRecord { digest, .. }) = inventory.task(&member.id).cloned() else { return Ok(()) };
    inventory.set_task(&member.id, TaskRecord { digest, end: End::of(member, object)? });
    Ok(())
}

/// Looks at the tasks that were still running. One can end while a block, a failure or a suspension keeps runs from it.
pub async fn note_running(
    cluster: &Cluster,
    owner: &Owner,
    component: &Component,
    inventory: &mut Inventory,
) -> Result<(), Error> {
    for member in component.members.iter().filter(|member| is_task(member)) {
        if inventory.task(&member.id).is_none_or(|task| task.end.is_some()) {
            continue;
        }
        let object = cluster.get(&member.id).await.map_err(|cause| cause.at(&member.id))?;
        if let Some(object) = object.filter(|object| owner.check_holds(object).is_ok()) {
            note(inventory, member, &object).map_err(|cause| cause.at(&member.id))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_is_the_same_in_every_release() {
        assert_eq!(digest(&json!({"b": [1], "a": "x"})), "55c198dc7227b6fb0520fc223c4c30b1");
    }
}
