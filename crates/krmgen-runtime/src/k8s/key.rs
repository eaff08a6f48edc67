//! Which type an object has, and where it is.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use krmgen_definition::Target;
use krmgen_kind::Names;

/// A kind as the API server knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ApiType {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
}

/// Every lookup of an object hashes its type, and the kind all but tells it.
impl Hash for ApiType {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.kind.hash(hasher);
    }
}

impl ApiType {
    pub fn new(group: &str, version: &str, kind: &str, plural: &str) -> Arc<Self> {
        Arc::new(Self { group: group.into(), version: version.into(), kind: kind.into(), plural: plural.into() })
    }

    pub fn of(names: Names) -> Arc<Self> {
        Self::new(names.group, names.version, names.kind, names.plural)
    }

    pub fn of_target(target: &Target) -> Arc<Self> {
        Self::new(&target.group, &target.version, &target.kind, &target.plural)
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    pub fn crd_name(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }
}

/// Where an object is. Each table of the controller has one for each object, so clones share their text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectKey(Arc<KeyParts>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct KeyParts {
    pub api: Arc<ApiType>,
    pub namespace: Option<String>,
    pub name: String,
}

impl Deref for ObjectKey {
    type Target = KeyParts;

    fn deref(&self) -> &KeyParts {
        &self.0
    }
}

impl ObjectKey {
    pub fn new(api: &Arc<ApiType>, namespace: Option<&str>, name: &str) -> Self {
        Self(KeyParts { api: Arc::clone(api), namespace: namespace.map(str::to_owned), name: name.to_owned() }.into())
    }

    pub fn secret(namespace: &str, name: &str) -> Self {
        Self::new(&ApiType::new("", "v1", "Secret", "secrets"), Some(namespace), name)
    }

    pub fn lease(namespace: &str, name: &str) -> Self {
        Self::new(&ApiType::new("coordination.k8s.io", "v1", "Lease", "leases"), Some(namespace), name)
    }

    pub fn namespace(name: &str) -> Self {
        Self::new(&ApiType::new("", "v1", "Namespace", "namespaces"), None, name)
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.api.kind, self.name),
            None => write!(f, "{} {}", self.api.kind, self.name),
        }
    }
}
