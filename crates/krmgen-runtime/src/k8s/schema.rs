//! The fields of the CRD that is installed. The API server refuses a status with one that it lacks, and drops a spec's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::Value;
use tokio::sync::OnceCell;

use super::cluster::Cluster;
use super::error::ClusterError;
use super::key::ApiType;
use crate::lock;

/// Each is read when the first object of its kind needs it.
#[derive(Default)]
pub struct Schemas(Mutex<HashMap<Arc<ApiType>, Cell>>);

type Cell = Arc<OnceCell<Arc<Schema>>>;

impl Schemas {
    pub async fn of(&self, cluster: &Cluster, api: &Arc<ApiType>) -> Result<Arc<Schema>, ClusterError> {
        let cell = Arc::clone(lock(&self.0).entry(Arc::clone(api)).or_default());
        let read = || async { Ok(Arc::new(Schema::of(&cluster.schema(api).await?.unwrap_or_default(), "status"))) };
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
    /// That of the `spec` or the `status` in an object's schema. Where that says nothing, anything goes.
    pub fn of(object: &Value, part: &str) -> Self {
        Self::deserialize(&object["properties"][part]).unwrap_or_else(|_| Self { open: true, ..Self::default() })
    }

    /// Prunes `value`, and returns the paths of what went, which start with `path`.
    pub fn cut(&self, value: &mut Value, path: &str) -> Vec<String> {
        fn compare(before: &Value, after: &Value, path: &str, gone: &mut Vec<String>) {
            for (name, member) in before.as_object().into_iter().flatten().filter(|(_, member)| !member.is_null()) {
                let path = format!("{path}.{name}");
                match after.get(name) {
                    Some(kept) => compare(member, kept, &path, gone),
                    None => gone.push(path),
                }
            }
            for (index, item) in before.as_array().into_iter().flatten().enumerate() {
                compare(item, &after[index], &format!("{path}[{index}]"), gone);
            }
        }
        let (before, mut gone) = (value.clone(), Vec::new());
        self.prune(value);
        compare(&before, value, path, &mut gone);
        gone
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
        let schema = Schema::of(&json!({"properties": {"status": status}}), "status");
        let mut value = json!({"conditions": [{"type": "Ready", "reason": "UpToDate"}], "externalRef": "a/b",
            "size": "7", "tags": {"a": "b"}, "free": {"x": [1]}});
        assert_eq!(schema.cut(&mut value, "s"), ["s.conditions[0].reason", "s.externalRef", "s.size"]);
        assert_eq!(value, json!({"conditions": [{"type": "Ready"}], "tags": {"a": "b"}, "free": {"x": [1]}}));
    }
}
