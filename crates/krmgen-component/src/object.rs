//! What a component needs of any Kubernetes object.

use std::fmt;

use kube::core::{ClusterResourceScope, NamespaceResourceScope, ObjectMeta};
use serde::Serialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::Value;

/// How the API server knows a kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ObjectType {
    /// Such as `apps/v1`.
    pub api_version: String,
    /// Such as `Deployment`.
    pub kind: String,
    /// The name in URLs and roles, such as `deployments`.
    pub plural: String,
    /// Whether its objects lie in a namespace.
    pub namespaced: bool,
}

impl ObjectType {
    /// A kind whose objects lie in a namespace.
    pub fn namespaced(api_version: &str, kind: &str, plural: &str) -> Self {
        Self { api_version: api_version.to_owned(), kind: kind.to_owned(), plural: plural.to_owned(), namespaced: true }
    }

    /// A kind whose objects lie in no namespace.
    pub fn cluster_scoped(api_version: &str, kind: &str, plural: &str) -> Self {
        Self { namespaced: false, ..Self::namespaced(api_version, kind, plural) }
    }

    pub(crate) fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub(crate) fn version(&self) -> &str {
        self.api_version.split_once('/').map_or(&self.api_version, |(_, version)| version)
    }
}

/// Names one object. It shows as `Deployment shop/web`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ObjectId {
    /// Its kind, and how the API server serves that.
    pub object_type: ObjectType,
    /// None for a cluster-scoped object.
    pub namespace: Option<String>,
    /// Its `metadata.name`.
    pub name: String,
}

impl ObjectId {
    pub(crate) fn of(object: &impl Object) -> Self {
        let metadata = object.object_meta();
        Self {
            object_type: object.object_type(),
            namespace: metadata.namespace.clone().filter(|namespace| !namespace.is_empty()),
            name: metadata.name.clone().unwrap_or_default(),
        }
    }

    /// Every version of a kind serves the same objects.
    pub(crate) fn is_same_object(&self, other: &Self) -> bool {
        self.name == other.name
            && self.namespace == other.namespace
            && self.object_type.kind == other.object_type.kind
            && self.object_type.group() == other.object_type.group()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if self.name.is_empty() { "(unnamed)" } else { &self.name };
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{name}", self.object_type.kind),
            None => write!(f, "{} {name}", self.object_type.kind),
        }
    }
}

/// A Kubernetes object: any typed `kube::Resource`, an [`Untyped`](crate::Untyped) or a
/// [`Generated`](crate::Generated).
pub trait Object: Clone + Send + Sync + 'static {
    /// Its kind, and how the API server serves that.
    fn object_type(&self) -> ObjectType;
    /// Its `metadata`.
    fn object_meta(&self) -> &ObjectMeta;
    /// Its `metadata`, to edit.
    fn object_meta_mut(&mut self) -> &mut ObjectMeta;
    /// The manifest, with `apiVersion` and `kind`.
    fn to_json(&self) -> serde_json::Result<Value>;
    /// Reads another object of the same kind.
    fn read_like(&self, json: &Value) -> serde_json::Result<Self>;
}

pub trait KnownScope {
    const NAMESPACED: bool;
}

impl KnownScope for NamespaceResourceScope {
    const NAMESPACED: bool = true;
}

impl KnownScope for ClusterResourceScope {
    const NAMESPACED: bool = false;
}

impl<K> Object for K
where
    K: kube::Resource<DynamicType = (), Scope: KnownScope> + Serialize + DeserializeOwned,
    K: Clone + Send + Sync + 'static,
{
    fn object_type(&self) -> ObjectType {
        let object_type = ObjectType::namespaced(&K::api_version(&()), &K::kind(&()), &K::plural(&()));
        ObjectType { namespaced: <K::Scope as KnownScope>::NAMESPACED, ..object_type }
    }

    fn object_meta(&self) -> &ObjectMeta {
        self.meta()
    }

    fn object_meta_mut(&mut self) -> &mut ObjectMeta {
        self.meta_mut()
    }

    fn to_json(&self) -> serde_json::Result<Value> {
        manifest(self, serde_json::to_value(self)?)
    }

    fn read_like(&self, json: &Value) -> serde_json::Result<Self> {
        K::deserialize(json)
    }
}

/// Adds the object's `apiVersion`, `kind` and `metadata` to `body`.
pub(crate) fn manifest(object: &impl Object, mut body: Value) -> serde_json::Result<Value> {
    let members = body.as_object_mut().ok_or_else(|| serde_json::Error::custom("it is not a JSON object"))?;
    let ObjectType { api_version, kind, .. } = object.object_type();
    members.insert("apiVersion".to_owned(), api_version.into());
    members.insert("kind".to_owned(), kind.into());
    members.insert("metadata".to_owned(), serde_json::to_value(object.object_meta())?);
    Ok(body)
}

/// Reads a typed object from one YAML document, as for a test.
pub fn from_yaml<K: DeserializeOwned>(yaml: &str) -> serde_json::Result<K> {
    match krmgen_yaml::parse(yaml).map_err(serde_json::Error::custom)?.as_slice() {
        [document] => K::deserialize(&document.value),
        documents => Err(serde_json::Error::custom(format!("there are {} documents, and not one", documents.len()))),
    }
}
