//! An object of any kind, as JSON.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use super::condition::{Condition, READY};
use super::key::ObjectKey;

/// Where status names the resource.
pub const EXTERNAL_REF: &str = "status.externalRef";

/// The objects that a spec depends on, less those that do not exist.
pub type Snapshot = HashMap<ObjectKey, Arc<Object>>;

/// The value at a dotted path, unless it is null.
pub fn json_at<'a>(json: &'a Value, path: &str) -> Option<&'a Value> {
    path.split('.').try_fold(json, |json, step| json.get(step)).filter(|value| !value.is_null())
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

    pub fn status(&self) -> &Value {
        &self.0["status"]
    }

    /// Its conditions as they are stored, with whatever else their writers put in them.
    pub fn conditions(&self) -> impl Iterator<Item = &Value> {
        self.status()["conditions"].as_array().into_iter().flatten()
    }

    pub fn condition(&self, name: &str) -> Option<Condition<'_>> {
        self.conditions().find(|condition| condition["type"] == name).map(Condition::read)
    }

    pub fn ready(&self) -> Option<Condition<'_>> {
        self.condition(READY)
    }

    pub fn is_ready(&self) -> bool {
        self.ready().is_some_and(|ready| ready.status == Some(true))
    }

    /// Whether its status is about its current generation.
    pub fn is_observed(&self) -> bool {
        self.observed_generation() == Some(self.generation())
    }

    /// Whether it is Ready at its current generation.
    pub fn is_settled(&self) -> bool {
        self.is_ready() && self.is_observed()
    }
}
