//! Kubernetes objects as JSON, and the annotations that steer the controller.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use krmgen_definition::Target;
use krmgen_kind::Names;
use serde_json::{Value, json};

use super::Blocked;
use crate::catalog::LoadedKind;

/// Our finalizer, under the project's domain.
pub const FINALIZER: &str = "finalizer";
/// The annotation for an object's own resync period, under the project's domain.
pub const INTERVAL_ANNOTATION: &str = "reconcile-interval-in-seconds";

/// Where status names the resource.
pub const EXTERNAL_REF: &str = "status.externalRef";

/// The type of the condition that an object has while it is observed or paused.
pub const MANAGED_CONDITION: &str = "Managed";
/// The type of the condition that an object has while it knows its resource only from observing it.
pub const ADOPTED_CONDITION: &str = "Adopted";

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

/// The objects that a spec depends on, less those that do not exist.
pub type Snapshot = HashMap<ObjectKey, Arc<Object>>;

/// The value at a dotted path, unless it is null.
pub fn json_at<'a>(json: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(json, |json, step| json.get(step)).filter(|value| !value.is_null())
}

/// What deleting an object does to its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DeletionPolicy {
    Delete,
    Abandon,
}

/// Whether an object takes over a resource that it did not create.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum AdoptionPolicy {
    Adopt,
    Never,
}

/// How far the controller goes for an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Mode {
    /// Create, update and delete its resource
    Manage,
    /// Read its resource and report how it differs
    Observe,
    /// Make no call
    Pause,
}

/// An object of any kind. It has no `Debug`, since it may be a Secret.
#[derive(Clone)]
pub struct Object(pub Value);

impl Object {
    pub fn text(&self, path: &str) -> Option<&str> {
        json_at(&self.0, path)?.as_str().filter(|text| !text.is_empty())
    }

    fn metadata(&self, field: &str) -> Option<&str> {
        self.0["metadata"][field].as_str().filter(|text| !text.is_empty())
    }

    pub fn name(&self) -> &str {
        self.metadata("name").unwrap_or_default()
    }

    pub fn namespace(&self) -> Option<&str> {
        self.metadata("namespace")
    }

    pub fn uid(&self) -> &str {
        self.metadata("uid").unwrap_or_default()
    }

    pub fn resource_version(&self) -> &str {
        self.metadata("resourceVersion").unwrap_or_default()
    }

    pub fn generation(&self) -> i64 {
        self.0["metadata"]["generation"].as_i64().unwrap_or_default()
    }

    pub fn observed_generation(&self) -> Option<i64> {
        self.0["status"]["observedGeneration"].as_i64()
    }

    pub fn is_deleting(&self) -> bool {
        self.metadata("deletionTimestamp").is_some()
    }

    pub fn finalizers(&self) -> impl Iterator<Item = &str> {
        self.0["metadata"]["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.finalizers().any(|finalizer| finalizer == name)
    }

    /// The entries of `metadata.labels` or `metadata.annotations`.
    pub fn metadata_map(&self, field: &str) -> impl Iterator<Item = (&String, &Value)> + use<'_> {
        self.0["metadata"][field].as_object().into_iter().flatten()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.0["metadata"]["annotations"][key].as_str()
    }

    pub fn spec(&self) -> &Value {
        static EMPTY: LazyLock<Value> = LazyLock::new(|| json!({}));
        json_at(&self.0, "spec").unwrap_or(&EMPTY)
    }

    pub fn external_ref(&self) -> Option<&str> {
        self.text(EXTERNAL_REF)
    }

    /// The Ready condition, or null.
    pub fn ready(&self) -> &Value {
        self.condition("Ready")
    }

    /// Null if it has none of that type.
    pub fn condition(&self, name: &str) -> &Value {
        let mut conditions = self.0["status"]["conditions"].as_array().into_iter().flatten();
        conditions.find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
    }

    /// Whether what its status says of a resource comes from observing it, and so is no claim to it.
    pub fn is_onlooker(&self) -> bool {
        self.condition(ADOPTED_CONDITION)["status"] == "False"
    }

    /// Whether it is Ready at its current generation.
    pub fn is_settled(&self) -> bool {
        self.ready()["status"] == "True" && self.observed_generation() == Some(self.generation())
    }

    pub fn deletion_policy(&self, kind: &LoadedKind) -> Result<Option<DeletionPolicy>, Blocked> {
        self.setting(kind, "deletion-policy", "`delete` or `abandon`", |value| match value {
            "delete" => Some(DeletionPolicy::Delete),
            "abandon" => Some(DeletionPolicy::Abandon),
            _ => None,
        })
    }

    pub fn adoption_policy(&self, kind: &LoadedKind) -> Result<Option<AdoptionPolicy>, Blocked> {
        self.setting(kind, "adoption-policy", "`adopt` or `never`", |value| match value {
            "adopt" => Some(AdoptionPolicy::Adopt),
            "never" => Some(AdoptionPolicy::Never),
            _ => None,
        })
    }

    pub fn mode(&self, kind: &LoadedKind) -> Result<Option<Mode>, Blocked> {
        self.setting(kind, "mode", "`manage`, `observe` or `pause`", |value| {
            clap::ValueEnum::from_str(value, false).ok()
        })
    }

    pub fn force_destroy(&self, kind: &LoadedKind) -> Result<bool, Blocked> {
        self.setting(kind, "force-destroy", "`true` or `false`", |value| value.parse().ok())
            .map(Option::unwrap_or_default)
    }

    /// The object's own resync period. Zero turns resyncs off.
    pub fn interval(&self, kind: &LoadedKind) -> Result<Option<Duration>, Blocked> {
        self.setting(kind, INTERVAL_ANNOTATION, "a whole number from 0 to 2147483647", |value| {
            u64::try_from(value.parse::<i32>().ok()?).ok().map(Duration::from_secs)
        })
    }

    fn setting<T>(
        &self,
        kind: &LoadedKind,
        name: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, Blocked> {
        let key = kind.qualified(name);
        let mistake =
            |value| Blocked::at(format!("metadata.annotations.{key}"), format!("{value:?} must be {expected}"));
        self.annotation(&key).map(|value| parse(value).ok_or_else(|| mistake(value))).transpose()
    }
}
