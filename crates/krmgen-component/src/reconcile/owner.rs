//! Which objects are an owner's.

use serde_json::{Value, json};

use crate::{Cause, ObjectId};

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
        metadata["annotations"][self.annotation()] = self.id.to_string().into();
        if self.id.namespace.is_some() && self.id.namespace != child.namespace {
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
        match (controller, metadata["annotations"][self.annotation()].as_str()) {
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

    fn annotation(&self) -> String {
        match self.id.object_type.group() {
            "" => "owner".to_owned(),
            group => format!("{group}/owner"),
        }
    }
}

fn references(metadata: &Value) -> impl Iterator<Item = &Value> {
    metadata["ownerReferences"].as_array().into_iter().flatten()
}
