//! The objects that `plan` sees: those of the manifests as they would be once applied, and else the cluster's.

use std::collections::HashMap;
use std::sync::Arc;

use super::live::as_applied;
use super::manifest::Manifest;
use crate::catalog::{Catalog, LoadedKind};
use crate::inquiry::{binding_of, recorded_name};
use crate::k8s::{ApiType, Cluster, ClusterError, Object, ObjectKey, Snapshot};
use crate::lifecycle::Binding;
use crate::plan::{Checked, Unnamed};

/// Group, kind, namespace and name. A manifest may use any version of its kind.
type Address = (String, String, Option<String>, String);

pub struct Objects<'a> {
    catalog: &'a Catalog,
    cluster: Option<Cluster>,
    /// That of the manifests which name none.
    namespace: String,
    index: HashMap<Address, &'a Manifest>,
}

impl<'a> Objects<'a> {
    pub fn new(catalog: &'a Catalog, cluster: Option<Cluster>, namespace: String, manifests: &'a [Manifest]) -> Self {
        let address = |manifest: &Manifest| {
            let object = &manifest.object;
            (manifest.group().into(), manifest.kind().into(), object.namespace().map(Into::into), object.name().into())
        };
        Self { catalog, cluster, namespace, index: manifests.iter().map(|it| (address(it), it)).collect() }
    }

    pub fn is_live(&self) -> bool {
        self.cluster.is_some()
    }

    pub fn key(&self, kind: &LoadedKind, object: &Object) -> ObjectKey {
        let namespace = (!kind.definition.cluster_scoped).then(|| object.namespace().unwrap_or(&self.namespace));
        ObjectKey::new(&ApiType::of(kind.code.names()), namespace, object.name())
    }

    pub async fn applied(&self, manifest: &Manifest, key: &ObjectKey) -> Result<Object, ClusterError> {
        let mut object = manifest.object.clone();
        object.0["metadata"]["namespace"] = key.namespace.clone().into();
        if let Some(Ok(kind)) = self.catalog.load(manifest.group(), manifest.kind())
            && let Some(spec) = object.0.get_mut("spec")
        {
            kind.definition.layout.defaults.iter().for_each(|default| default.apply(spec));
        }
        Ok(match &self.cluster {
            Some(cluster) => as_applied(&object, cluster.get(key).await?.as_ref()),
            None => object,
        })
    }

    /// `trail` holds the referents whose own names are being worked out, to end a cycle.
    pub async fn snapshot(
        &self,
        referrer: &LoadedKind,
        keys: impl IntoIterator<Item = ObjectKey>,
        trail: &mut Vec<ObjectKey>,
    ) -> Result<Snapshot, ClusterError> {
        let mut snapshot = Snapshot::new();
        for key in keys {
            if let Some(object) = Box::pin(self.referent(referrer, &key, trail)).await? {
                snapshot.insert(key, Arc::new(object));
            }
        }
        Ok(snapshot)
    }

    /// A referent among the manifests, else in the cluster. One of ours with no status gets the name it will have.
    async fn referent(
        &self,
        referrer: &LoadedKind,
        key: &ObjectKey,
        trail: &mut Vec<ObjectKey>,
    ) -> Result<Option<Object>, ClusterError> {
        let find =
            |namespace| self.index.get(&(key.api.group.clone(), key.api.kind.clone(), namespace, key.name.clone()));
        let by_default = || find(None).filter(|_| key.namespace.as_ref() == Some(&self.namespace));
        let manifest = find(key.namespace.clone()).or_else(by_default);
        let object = match (manifest, &self.cluster) {
            (Some(manifest), _) => Some(self.applied(manifest, key).await?),
            (None, Some(cluster)) => cluster.get(key).await?,
            (None, None) => None,
        };
        let Some(mut object) = object else { return Ok(None) };
        if let Some(name) = recorded_name(referrer, &object).filter(|_| object.external_ref().is_none()) {
            object.0["status"]["externalRef"] = name.into();
        }
        if object.external_ref().is_some() || !(manifest.is_some() || object.is_settled()) || trail.contains(key) {
            return Ok(Some(object));
        }
        if let Some(unnamed) = Unnamed::new(referrer, key, &object) {
            trail.push(key.clone());
            let snapshot = self.snapshot(referrer, unnamed.dependencies(), trail).await?;
            trail.pop();
            if let Some(name) = unnamed.name(&snapshot) {
                object.0["status"]["externalRef"] = name.into();
            }
        } else if let Some(Ok(kind)) = self.catalog.load(&key.api.group, &key.api.kind)
            && let Ok(checked) = Checked::new(&kind, &object)
        {
            trail.push(key.clone());
            let snapshot = self.snapshot(&kind, checked.name_dependencies(), trail).await?;
            trail.pop();
            let binding = binding_of(&kind, &object);
            let known = binding.name().filter(|_| !matches!(binding, Binding::Creating(_))).cloned();
            if let Some(name) = known.or_else(|| Some(checked.locate(&snapshot).ok()?.name?.to_string())) {
                object.0["status"]["externalRef"] = name.into();
            }
        }
        Ok(Some(object))
    }
}
