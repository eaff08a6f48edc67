//! The status schema of the CRD that is installed. The API server refuses a status with a field that it lacks.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::cluster::{Cluster, ClusterError, crd_type};
use super::key::{ApiType, ObjectKey};
use super::object::Object;
use crate::lock;

/// Each is read when the first object of its kind needs it.
#[derive(Default)]
pub struct Schemas(Mutex<HashMap<Arc<ApiType>, Cell>>);

type Cell = Arc<OnceCell<Arc<Schema>>>;

impl Schemas {
    pub async fn of(&self, cluster: &Cluster, api: &Arc<ApiType>) -> Result<Arc<Schema>, ClusterError> {
        let cell = Arc::clone(lock(&self.0).entry(Arc::clone(api)).or_default());
        let read = || async {
            let crd = cluster.get(&ObjectKey::new(&crd_type(), None, &api.crd_name())).await?;
            Ok(Arc::new(crd.and_then(|crd| Schema::of_status(&crd, &api.version)).unwrap_or_else(Schema::open)))
        };
        cell.get_or_try_init(read).await.cloned()
    }

    pub fn forget(&self, api: &ApiType) {
        lock(&self.0).remove(api);
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Schema {
    r#type: Option<String>,
    properties: HashMap<String, Schema>,
    additional_properties: Option<Box<Additional>>,
    items: Option<Box<Schema>>,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    open: bool,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Additional {
    Allowed(bool),
    Schema(Schema),
}

impl Schema {
    fn open() -> Self {
        Self { open: true, ..Self::default() }
    }

    /// None if the CRD does not serve `version`.
    fn of_status(crd: &Object, version: &str) -> Option<Self> {
        let mut versions = crd.0["spec"]["versions"].as_array()?.iter();
        let served = versions.find(|candidate| candidate["name"] == version && candidate["served"] == true)?;
        let status = Self::deserialize(&served["schema"]["openAPIV3Schema"]["properties"]["status"]);
        Some(status.unwrap_or_else(|_| Self::open()))
    }

    /// Whether status has room for this member.
    pub fn has(&self, member: &str) -> bool {
        self.open || self.properties.contains_key(member)
    }

    /// Drops what the schema does not declare, or declares with another type. False if `value` itself must go.
    pub fn prune(&self, value: &mut Value) -> bool {
        match (self.r#type.as_deref(), value) {
            (None | Some("object"), Value::Object(members)) => {
                members.retain(|name, member| {
                    match (self.properties.get(name), self.additional_properties.as_deref()) {
                        (Some(schema), _) | (None, Some(Additional::Schema(schema))) => schema.prune(member),
                        (None, Some(Additional::Allowed(allowed))) => *allowed,
                        (None, None) => self.open,
                    }
                });
                true
            }
            (None | Some("array"), Value::Array(items)) => {
                items.retain_mut(|item| self.items.as_ref().is_none_or(|schema| schema.prune(item)));
                true
            }
            (Some("integer"), Value::Number(number)) => number.is_i64(),
            (None, _)
            | (Some("string"), Value::String(_))
            | (Some("boolean"), Value::Bool(_))
            | (Some("number"), Value::Number(_)) => true,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_status_is_cut_down_to_what_a_narrower_crd_declares() {
        let status = json!({"type": "object", "properties": {
            "conditions": {"type": "array", "items": {"type": "object", "properties": {"type": {"type": "string"}}}},
            "size": {"type": "integer"},
            "tags": {"type": "object", "additionalProperties": {"type": "string"}},
            "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        }});
        let schema = json!({"openAPIV3Schema": {"properties": {"status": status}}});
        let crd = Object(json!({"spec": {"versions": [{"name": "v1", "served": true, "schema": schema}]}}));
        assert!(Schema::of_status(&crd, "v2").is_none());

        let mut value = json!({"conditions": [{"type": "Ready", "reason": "UpToDate"}], "externalRef": "a/b",
            "size": "7", "tags": {"a": "b"}, "free": {"x": [1]}});
        assert!(Schema::of_status(&crd, "v1").unwrap().prune(&mut value));
        assert_eq!(value, json!({"conditions": [{"type": "Ready"}], "tags": {"a": "b"}, "free": {"x": [1]}}));
    }
}
