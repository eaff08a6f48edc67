//! The objects that `plan` sees: those of the manifests as they would be once applied, and else the cluster's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};

use super::live::as_applied;
use super::manifest::Manifest;
use super::unknown::Unknowns;
use crate::catalog::{Catalog, LoadedKind};
use crate::inquiry::{binding_of, recorded_name};
use crate::k8s::{ApiType, Cluster, ClusterError, Object, ObjectKey, Snapshot};
use crate::lifecycle::{Binding, digest};
use crate::lock;
use crate::plan::{Checked, Unnamed};

/// Group, kind, namespace and name. A manifest may use any version of its kind.
type Address = (String, String, Option<String>, String);

/// What the plan of an object means for those that refer to it.
#[derive(Clone)]
pub enum Outlook {
    /// Its resource exists, and gives these members of status.
    Present {
        name: String,
        status: Map<String, Value>,
    },
    Coming {
        name: String,
    },
    /// It will not be Ready.
    Stuck,
    Gone,
}

pub struct Objects<'a> {
    catalog: &'a Catalog,
    pub cluster: Option<Cluster>,
    /// That of the manifests which name none.
    namespace: String,
    index: HashMap<Address, &'a Manifest>,
    read: Mutex<HashMap<ObjectKey, Option<Object>>>,
    outlooks: Mutex<HashMap<ObjectKey, Outlook>>,
    pub unknowns: Unknowns,
}

impl<'a> Objects<'a> {
    pub fn new(catalog: &'a Catalog, cluster: Option<Cluster>, namespace: String, manifests: &'a [Manifest]) -> Self {
        let address = |manifest: &Manifest| {
            let object = &manifest.object;
            (manifest.group().into(), manifest.kind().into(), object.namespace().map(Into::into), object.name().into())
        };
        let (read, outlooks, unknowns) = Default::default();
        let index = manifests.iter().map(|it| (address(it), it)).collect();
        Self { catalog, cluster, namespace, index, read, outlooks, unknowns }
    }

    pub fn is_live(&self) -> bool {
        self.cluster.is_some()
    }

    pub fn key(&self, kind: &LoadedKind, object: &Object) -> ObjectKey {
        let namespace = (!kind.definition.cluster_scoped).then(|| object.namespace().unwrap_or(&self.namespace));
        ObjectKey::new(&ApiType::of(kind.code.names()), namespace, object.name())
    }

    pub fn manifest(&self, key: &ObjectKey) -> Option<&'a Manifest> {
        let find =
            |namespace| self.index.get(&(key.api.group.clone(), key.api.kind.clone(), namespace, key.name.clone()));
        let by_default = || find(None).filter(|_| key.namespace.as_ref() == Some(&self.namespace));
        find(key.namespace.clone()).or_else(by_default).copied()
    }

    /// The object as the cluster has it. Each is read once.
    pub async fn live(&self, key: &ObjectKey) -> Result<Option<Object>, ClusterError> {
        let Some(cluster) = &self.cluster else { return Ok(None) };
        if let Some(known) = lock(&self.read).get(key) {
            return Ok(known.clone());
        }
        let object = cluster.get(key).await?;
        lock(&self.read).insert(key.clone(), object.clone());
        Ok(object)
    }

    pub async fn applied(&self, manifest: &Manifest, key: &ObjectKey) -> Result<Object, ClusterError> {
        let mut object = manifest.object.clone();
        if manifest.is_live() {
            return Ok(object);
        }
        object.0["metadata"]["namespace"] = key.namespace.clone().into();
        if let Some(Ok(kind)) = self.catalog.load(manifest.group(), manifest.kind())
            && let Some(spec) = object.0.get_mut("spec")
        {
            kind.definition.layout.defaults.iter().for_each(|default| default.apply(spec));
        }
        if self.is_live() {
            return Ok(as_applied(&object, self.live(key).await?.as_ref()));
        }
        if manifest.kind() == "Secret" {
            // It tells a Secret that differs from the base's, and is never shown.
            let content = json!([object.0["data"], object.0["stringData"]]);
            object.0["metadata"]["resourceVersion"] = digest(&content.to_string()).into();
        }
        Ok(object)
    }

    /// The object among the manifests, else in the cluster.
    pub async fn find(&self, key: &ObjectKey) -> Result<Option<Object>, ClusterError> {
        match self.manifest(key) {
            Some(manifest) => self.applied(manifest, key).await.map(Some),
            None => self.live(key).await,
        }
    }

    pub fn foresee(&self, key: &ObjectKey, outlook: Option<Outlook>) {
        let mut all = lock(&self.outlooks);
        all.remove(key);
        all.extend(outlook.map(|outlook| (key.clone(), outlook)));
    }

    pub fn is_coming(&self, key: &ObjectKey) -> bool {
        matches!(lock(&self.outlooks).get(key), Some(Outlook::Coming { .. }))
    }

    /// Gives a referent that has never been Ready the status that its own plan leads to.
    fn apply_outlook(&self, outlook: Outlook, referrer: &LoadedKind, key: &ObjectKey, object: &mut Object) {
        let ready = |status: &str| json!([{"type": "Ready", "status": status}]);
        let (name, mut status, is_coming) = match outlook {
            Outlook::Present { name, status } => (name, Value::from(status), false),
            Outlook::Coming { name } => (name, json!({}), true),
            Outlook::Stuck | Outlook::Gone => {
                object.0["metadata"]["uid"] = "planned".into();
                return object.0["status"] = json!({"conditions": ready("False")});
            }
        };
        (status["externalRef"], status["conditions"]) = (name.into(), ready("True"));
        object.0["status"] = status;
        let targets = referrer.definition.references().into_iter().flat_map(|reference| &reference.targets);
        for target in targets.filter(|it| is_coming && (&it.group, &it.kind) == (&key.api.group, &key.api.kind)) {
            if let Some(path) = target.value_from.iter().find_map(|path| path.strip_prefix("status."))
                && target.value_from.iter().all(|path| object.text(path).is_none())
            {
                *path.split('.').fold(&mut object.0["status"], |holder, step| &mut holder[step]) =
                    self.unknowns.value_of(key).into();
            }
        }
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
        let (manifest, outlook) = (self.manifest(key), lock(&self.outlooks).get(key).cloned());
        let Some(mut object) = self.find(key).await?.filter(|_| !matches!(outlook, Some(Outlook::Gone))) else {
            return Ok(None);
        };
        let is_given = !self.is_live() && !object.status().is_null();
        let has_been_ready = object.is_ready() || object.text("status.lastSyncTime").is_some();
        if let Some(outlook) = outlook.filter(|_| !is_given && !has_been_ready && object.external_ref().is_none()) {
            self.apply_outlook(outlook, referrer, key, &mut object);
            return Ok(Some(object));
        }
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
