//! Writes the Secrets and ConfigMaps that belong to an object, and never one that does not.

use serde_json::{Map, Value, json};

use crate::catalog::LoadedKind;
use crate::k8s::{Cluster, ClusterError, Object, ObjectKey};
use crate::plan::{Blocked, Reason};

/// Says whose output something is. Unlike an owner reference, it outlives a restore.
const OWNER_ANNOTATION: &str = "output-of";

pub fn failed(why: impl std::fmt::Display) -> Blocked {
    Blocked::because(Reason::OutputFailed, why.to_string())
}

pub struct Owner<'a> {
    key: &'a ObjectKey,
    uid: &'a str,
    annotation: String,
}

impl<'a> Owner<'a> {
    pub fn of(kind: &LoadedKind, key: &'a ObjectKey, object: &'a Object) -> Self {
        Self { key, uid: object.uid(), annotation: kind.qualified(OWNER_ANNOTATION) }
    }

    fn label(&self) -> String {
        format!("{}/{}", self.key.api.kind, self.key.name)
    }

    /// Whether `output` is this object's, or that of an earlier object of its kind and name.
    pub fn owns(&self, output: &Object) -> bool {
        match controller_of(output) {
            Some(owner) => owner["kind"] == self.key.api.kind && owner["name"] == self.key.name,
            // Config Connector's reference does not say that it controls.
            None => {
                output.annotation(&self.annotation) == Some(&self.label())
                    || owners_of(output).any(|owner| owner["uid"] == self.uid)
            }
        }
    }

    fn other_owners<'o>(&self, output: &'o Object) -> impl Iterator<Item = &'o Value> {
        owners_of(output).filter(|owner| owner["controller"] != true && owner["uid"] != self.uid)
    }

    /// What says so, beside `annotations` and the owners that `existing` has and that do not control it.
    fn metadata(&self, existing: Option<&Object>, mut annotations: Map<String, Value>) -> Value {
        let api = &self.key.api;
        let ours = json!({"apiVersion": api.api_version(), "kind": api.kind, "name": self.key.name, "uid": self.uid,
            "controller": true});
        let owners: Vec<_> = existing.into_iter().flat_map(|it| self.other_owners(it)).chain([&ours]).collect();
        annotations.insert(self.annotation.clone(), self.label().into());
        json!({"ownerReferences": owners, "annotations": annotations})
    }

    /// Fails for what is somebody else's.
    async fn existing(&self, cluster: &Cluster, target: &ObjectKey) -> Result<Option<Object>, Blocked> {
        match cluster.get(target).await.map_err(failed)? {
            Some(existing) if !self.owns(&existing) => {
                Err(failed(format!("{target} is not this object's; delete it, or use another name")))
            }
            existing => Ok(existing),
        }
    }

    /// Fails where a write would: for an owner, for rights, for a quota or for an admission rule.
    pub async fn rehearse(&self, cluster: &Cluster, target: &ObjectKey) -> Result<(), Blocked> {
        if self.existing(cluster, target).await?.is_none() {
            let object = new_object(target, self.metadata(None, Map::new()), &Map::new());
            cluster.rehearse_create(target, &object).await.map_err(failed)?;
        }
        Ok(())
    }

    /// Has `target` hold just `data`, as the API server spells it.
    pub async fn write(
        &self,
        cluster: &Cluster,
        target: &ObjectKey,
        mut data: Map<String, Value>,
        annotations: Map<String, Value>,
    ) -> Result<(), Blocked> {
        let existing = self.existing(cluster, target).await?;
        let mut metadata = self.metadata(existing.as_ref(), annotations);
        if let Some(existing) = existing {
            let held = existing.0["data"].as_object().cloned().unwrap_or_default();
            let is_marked = controller_of(&existing).is_some_and(|it| it["uid"] == self.uid)
                && existing.annotation(&self.annotation).is_some();
            if held == data && is_marked {
                return Ok(());
            }
            for (key, _) in held {
                data.entry(key).or_insert(Value::Null);
            }
            metadata["resourceVersion"] = existing.resource_version().into();
            cluster.merge(target, &json!({"metadata": metadata, "data": data})).await.map_err(failed)?;
        } else {
            cluster.create(target, &new_object(target, metadata, &data)).await.map_err(failed)?;
        }
        tracing::info!("published the outputs to {target}");
        Ok(())
    }

    /// Anyone who can edit the object can edit its record, so only what says that it is the object's is deleted.
    pub async fn remove(&self, cluster: &Cluster, target: &ObjectKey) -> Result<(), ClusterError> {
        if let Some(old) = cluster.get_metadata(target).await?.filter(|old| self.owns(old)) {
            cluster.delete(target, old.uid()).await?;
            tracing::info!("deleted {target}, which is no longer an output");
        }
        Ok(())
    }

    /// Keeps the garbage collector from deleting `target` along with the object.
    pub async fn disown(&self, cluster: &Cluster, target: &ObjectKey) -> Result<(), ClusterError> {
        if let Some(owned) = cluster.get_metadata(target).await?.filter(|it| self.owns(it)) {
            let metadata = json!({"ownerReferences": self.other_owners(&owned).collect::<Vec<_>>(),
                "annotations": {&self.annotation: self.label()}, "resourceVersion": owned.resource_version()});
            cluster.merge(target, &json!({"metadata": metadata})).await?;
        }
        Ok(())
    }
}

fn new_object(target: &ObjectKey, mut metadata: Value, data: &Map<String, Value>) -> Value {
    metadata["name"] = target.name.as_str().into();
    json!({"apiVersion": "v1", "kind": target.api.kind, "metadata": metadata, "data": data})
}

fn owners_of(object: &Object) -> impl Iterator<Item = &Value> {
    object.0["metadata"]["ownerReferences"].as_array().into_iter().flatten()
}

pub fn controller_of(object: &Object) -> Option<&Value> {
    owners_of(object).find(|owner| owner["controller"] == true)
}
