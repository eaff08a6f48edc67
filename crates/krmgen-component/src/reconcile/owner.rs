//! Which objects are an owner's.

use serde_json::{Value, json};

use crate::{Cause, ObjectId};

const OWNER: &str = "owner";

pub struct Owner {
    pub id: ObjectId,
    /// That of the spec which the components were built from.
    pub generation: Option<i64>,
    /// As read at the start of the pass.
    pub stored: Value,
}

pub fn is_being_deleted(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

impl Owner {
    /// Marks a child's manifest as this owner's. Kubernetes would take a reference from outside the owner's namespace
    /// for a dangling one, so such a child has only the annotation, and is not collected.
    pub fn claim(&self, child: &ObjectId, manifest: &mut Value) {
        let metadata = &mut manifest["metadata"];
        metadata["annotations"][self.annotation(OWNER)] = self.id.to_string().into();
        if !self.can_own(child) {
            return;
        }
        let uid = &self.stored["metadata"]["uid"];
        let reference = json!({
            "apiVersion": self.id.object_type.api_version, "kind": self.id.object_type.kind, "name": self.id.name,
            "uid": uid, "controller": true, "blockOwnerDeletion": true,
        });
        let others = references(metadata).filter(|other| other["uid"] != *uid).cloned();
        metadata["ownerReferences"] = others.chain([reference]).collect();
    }

    /// Fails unless `object` is this owner's to change. To take over another would be to delete it with the owner.
    pub fn check_holds(&self, object: &Value) -> Result<(), Cause> {
        let metadata = &object["metadata"];
        let controller = references(metadata).find(|reference| reference["controller"] == true);
        match (controller, metadata["annotations"][self.annotation(OWNER)].as_str()) {
            (Some(controller), _) if controller["uid"] == self.stored["metadata"]["uid"] => Ok(()),
            (Some(controller), _) => {
                let [kind, name, uid] = ["kind", "name", "uid"].map(|key| controller[key].as_str().unwrap_or_default());
                Err(Cause::HeldByAnother { holder: format!("{kind} {name} ({uid})") })
            }
            // The annotation outlasts `--cascade=orphan` and a restore from a backup.
            (None, Some(holder)) if holder == self.id.to_string() => Ok(()),
            (None, Some(holder)) => Err(Cause::HeldByAnother { holder: holder.to_owned() }),
            (None, None) => Err(Cause::Unowned),
        }
    }

    /// Whether `object` is this owner's to prune. An orphan is not: someone took its reference away in order to keep it.
    pub fn controls(&self, id: &ObjectId, object: &Value) -> bool {
        let has_controller = references(&object["metadata"]).any(|reference| reference["controller"] == true);
        self.check_holds(object).is_ok() && (has_controller || !self.can_own(id))
    }

    fn can_own(&self, child: &ObjectId) -> bool {
        self.id.namespace.is_none() || self.id.namespace == child.namespace
    }

    /// The full name of one of the library's annotations.
    pub fn annotation(&self, name: &str) -> String {
        match self.id.object_type.group() {
            "" => name.to_owned(),
            group => format!("{group}/{name}"),
        }
    }
}

fn references(metadata: &Value) -> impl Iterator<Item = &Value> {
    metadata["ownerReferences"].as_array().into_iter().flatten()
}
