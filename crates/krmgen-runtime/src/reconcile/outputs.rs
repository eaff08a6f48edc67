//! Keeps the Secret and the ConfigMap that an object publishes its outputs to.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Map, Value, json};

use super::findings::own_resource;
use super::shared::Shared;
use crate::inquiry::Inquiry;
use crate::k8s::{Cluster, ClusterError, Object, ObjectKey};
use crate::plan::{Blocked, Mode, Output, Reason, output_target, outputs};
use crate::policy::Resource;

/// Says whose output something is. Unlike an owner reference, it outlives a restore.
const OWNER_ANNOTATION: &str = "output-of";

fn failed(why: impl std::fmt::Display) -> Blocked {
    Blocked::because(Reason::OutputFailed, why.to_string())
}

/// Writes the outputs that the annotations name, and deletes those that they named before.
pub async fn publish(shared: &Shared, key: &ObjectKey, inquiry: &mut Inquiry<'_>, mode: Mode) -> Result<(), Blocked> {
    let (Some(actual), Some(desired)) = (own_resource(inquiry, Some(mode)), &inquiry.desired) else { return Ok(()) };
    let (kind, cluster) = (inquiry.kind, &shared.cluster);
    let owner = Owner { key, uid: inquiry.object.uid(), annotation: kind.qualified(OWNER_ANNOTATION) };
    let mut names = inquiry.observed.name.iter().map(ToString::to_string).chain(inquiry.alias());
    let is_anothers = names.any(|name| shared.claims.other_owner(key, &Resource::new(kind, &name)).is_some());
    let mut wanted = BTreeSet::new();
    for output in outputs(kind, inquiry.object, actual, &desired.secrets)? {
        if output.target.api.kind == "Secret" && is_anothers {
            return Err(failed("another object manages the resource, and only that one may publish to a Secret"));
        }
        let recorded = format!("{}/{}", output.target.api.kind, output.target.name);
        write(cluster, &owner, output).await?;
        inquiry.ledger.contents.outputs.insert(recorded.clone());
        wanted.insert(recorded);
    }
    for old in inquiry.ledger.contents.outputs.difference(&wanted) {
        if let Some(target) =
            old.split_once('/').and_then(|(sort, name)| output_target(sort, key.namespace.as_deref()?, name))
        {
            remove(cluster, &owner, &target).await.map_err(failed)?;
        }
    }
    inquiry.ledger.contents.outputs = wanted;
    Ok(())
}

struct Owner<'a> {
    key: &'a ObjectKey,
    uid: &'a str,
    annotation: String,
}

impl Owner<'_> {
    fn label(&self) -> String {
        format!("{}/{}", self.key.api.kind, self.key.name)
    }

    /// Whether `output` is this object's, or that of an earlier object of its kind and name.
    fn owns(&self, output: &Object) -> bool {
        match controller_of(output) {
            Some(owner) => owner["kind"] == self.key.api.kind && owner["name"] == self.key.name,
            None => output.annotation(&self.annotation) == Some(&self.label()),
        }
    }

    /// What says so, beside the owners that `existing` has and that do not control it.
    fn metadata(&self, existing: Option<&Object>) -> Value {
        let api = &self.key.api;
        let ours = json!({"apiVersion": api.api_version(), "kind": api.kind, "name": self.key.name, "uid": self.uid,
            "controller": true});
        let others = existing.into_iter().flat_map(owners_of).filter(|owner| owner["controller"] != true);
        let owners: Vec<_> = others.chain([&ours]).collect();
        json!({"ownerReferences": owners, "annotations": {&self.annotation: self.label()}})
    }
}

fn owners_of(object: &Object) -> impl Iterator<Item = &Value> {
    object.0["metadata"]["ownerReferences"].as_array().into_iter().flatten()
}

fn controller_of(object: &Object) -> Option<&Value> {
    owners_of(object).find(|owner| owner["controller"] == true)
}

async fn write(cluster: &Cluster, owner: &Owner<'_>, Output { target, data }: Output) -> Result<(), Blocked> {
    let encode = |text: String| if target.api.kind == "Secret" { BASE64_STANDARD.encode(text) } else { text };
    let mut data: Map<_, _> = data.into_iter().map(|(key, text)| (key, encode(text).into())).collect();
    let existing = cluster.get(&target).await.map_err(failed)?;
    let mut metadata = owner.metadata(existing.as_ref());
    if let Some(existing) = existing {
        if !owner.owns(&existing) {
            return Err(failed(format!("{target} is not this object's; delete it, or publish to another name")));
        }
        let held = existing.0["data"].as_object().cloned().unwrap_or_default();
        let is_marked = controller_of(&existing).is_some_and(|it| it["uid"] == owner.uid)
            && existing.annotation(&owner.annotation).is_some();
        if held == data && is_marked {
            return Ok(());
        }
        for (key, _) in held {
            data.entry(key).or_insert(Value::Null);
        }
        metadata["resourceVersion"] = existing.resource_version().into();
        cluster.merge(&target, &json!({"metadata": metadata, "data": data})).await.map_err(failed)?;
    } else {
        metadata["name"] = target.name.as_str().into();
        let object = json!({"apiVersion": "v1", "kind": target.api.kind, "metadata": metadata, "data": data});
        cluster.create(&target, &object).await.map_err(failed)?;
    }
    tracing::info!("published the outputs to {target}");
    Ok(())
}

/// Anyone who can edit the object can edit its record, so only what says that it is the object's is deleted.
async fn remove(cluster: &Cluster, owner: &Owner<'_>, target: &ObjectKey) -> Result<(), ClusterError> {
    if let Some(old) = cluster.get_metadata(target).await?.filter(|old| owner.owns(old)) {
        cluster.delete(target, old.uid()).await?;
        tracing::info!("deleted {target}, which is no longer an output");
    }
    Ok(())
}
