//! Keeps the inventory in an annotation of the owner, since the owner's status may have room for conditions only.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cluster::Cluster;
use super::inventory::Inventory;
use super::owner::{Owner, is_being_deleted};
use crate::{Cause, Error};

const ANNOTATION: &str = "inventory";
const WRITE_ATTEMPTS: usize = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Annotation {
    /// A copy of the owner has the annotation too, but none of the children, and its tasks have yet to run.
    owner_uid: String,
    #[serde(flatten)]
    inventory: Inventory,
}

pub struct InventoryStore {
    /// Changes reach the cluster with [`Self::save`].
    pub inventory: Inventory,
    saved: Inventory,
    /// The owner's metadata, as last read or written.
    metadata: Value,
    /// Why the annotation could not be read. It is then never overwritten.
    damage: Option<String>,
    /// Whether someone else was seen to change the owner during the pass.
    is_overtaken: bool,
}

impl InventoryStore {
    pub fn read(owner: &Owner) -> Self {
        let metadata = owner.stored["metadata"].clone();
        let text = metadata["annotations"][owner.annotation(ANNOTATION)].as_str();
        let (saved, damage) = match text.map(serde_json::from_str::<Annotation>) {
            Some(Ok(annotation)) if metadata["uid"] == annotation.owner_uid => (annotation.inventory, None),
            Some(Err(error)) => (Inventory::default(), Some(error.to_string())),
            _ => (Inventory::default(), None),
        };
        Self { inventory: saved.clone(), saved, metadata, damage, is_overtaken: false }
    }

    /// The owner's version after this pass's own writes. None if someone else has written in between.
    pub fn own_version(&self) -> Option<&Value> {
        (!self.is_overtaken).then(|| &self.metadata["resourceVersion"])
    }

    /// Writes the inventory if it has changed.
    pub async fn save(&mut self, cluster: &Cluster, owner: &Owner) -> Result<(), Error> {
        self.write(cluster, owner).await.map_err(|cause| cause.at(&owner.id))
    }

    async fn write(&mut self, cluster: &Cluster, owner: &Owner) -> Result<(), Cause> {
        if self.inventory == self.saved {
            return Ok(());
        }
        let name = owner.annotation(ANNOTATION);
        if let Some(cause) = self.damage.clone() {
            return Err(Cause::BadInventory { annotation: name, cause });
        }
        let owner_uid = self.metadata["uid"].as_str().unwrap_or_default().to_owned();
        let annotation = Annotation { owner_uid, inventory: self.inventory.clone() };
        let text = serde_json::to_string(&annotation).map_err(Cause::Encode)?;
        for _ in 0..WRITE_ATTEMPTS {
            let written = cluster.annotate(&owner.id, &self.metadata["resourceVersion"], &name, &text).await;
            if let Some(mut written) = written.map_err(Cause::WriteInventory)? {
                self.metadata = written["metadata"].take();
                self.saved = annotation.inventory;
                return Ok(());
            }
            self.is_overtaken = true;
            // An edit elsewhere in the owner must not lose the end of a task, which may be gone by the next pass.
            let Some(mut latest) = cluster.get(&owner.id).await?.filter(|it| !is_being_deleted(it)) else { break };
            let latest = latest["metadata"].take();
            if latest["uid"] != self.metadata["uid"]
                || latest["annotations"][&name] != self.metadata["annotations"][&name]
            {
                break;
            }
            self.metadata = latest;
        }
        Err(Cause::InventoryOvertaken)
    }
}

/// Takes the inventory out of a manifest that copies its owner's annotations. Each write of the inventory would
/// otherwise change the manifest, and so run a task again.
pub fn remove_copies(owner: &Owner, manifest: &mut Value) {
    match manifest {
        Value::Object(members) => {
            if let Some(Value::Object(annotations)) = members.get_mut("annotations")
                && annotations.remove(&owner.annotation(ANNOTATION)).is_some()
                && annotations.is_empty()
            {
                members.remove("annotations");
            }
            members.values_mut().for_each(|member| remove_copies(owner, member));
        }
        Value::Array(elements) => elements.iter_mut().for_each(|element| remove_copies(owner, element)),
        _ => {}
    }
}
