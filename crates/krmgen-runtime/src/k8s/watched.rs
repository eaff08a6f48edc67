//! Objects as the API server sends them. Building trees of JSON is much of a manager's work, so none is built for
//! an object that is known already.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::key::{ApiType, ObjectKey};
use super::object::Object;
use super::parse::parse;

/// An object in a list or a watch, of which only what identifies it has been read.
pub struct Watched<'a> {
    pub metadata: Metadata<'a>,
    json: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Metadata<'a> {
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    #[serde(borrow)]
    namespace: Cow<'a, str>,
    #[serde(borrow)]
    pub uid: Cow<'a, str>,
    #[serde(borrow)]
    pub resource_version: Cow<'a, str>,
    pub generation: i64,
    #[serde(borrow)]
    managed_fields: Option<&'a RawValue>,
}

/// An entry of `managedFields`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Write {
    manager: String,
    subresource: String,
    time: Option<String>,
}

impl<'a> Watched<'a> {
    pub fn new(json: &'a str) -> serde_json::Result<Self> {
        #[derive(Deserialize)]
        struct Head<'a> {
            #[serde(borrow)]
            metadata: Metadata<'a>,
        }
        serde_json::from_str(json).map(|Head { metadata }| Self { metadata, json })
    }

    pub fn key(&self, api: &Arc<ApiType>) -> ObjectKey {
        let Metadata { namespace, name, .. } = &self.metadata;
        ObjectKey::new(api, Some(namespace.as_ref()).filter(|namespace| !namespace.is_empty()), name)
    }

    /// One object that cannot be read must not hide the others.
    pub fn object(&self, api: &Arc<ApiType>) -> Option<Object> {
        let skip = |error: &_| {
            tracing::warn!("one of the {} is skipped, since {} cannot be read: {error}", api.plural, self.key(api));
        };
        parse(self.json).inspect_err(skip).ok()
    }

    /// Whether someone has written to the object since its controller last did. A new label does not raise the
    /// generation.
    pub fn is_touched(&self) -> bool {
        let writes = self.metadata.managed_fields.and_then(|json| serde_json::from_str(json.get()).ok());
        let writes: Vec<Write> = writes.unwrap_or_default();
        let controller = writes.iter().filter(|write| write.subresource == "status").max_by_key(|write| &write.time);
        let last = |by_controller: bool| {
            let is_by_controller = |write: &Write| controller.is_some_and(|it| it.manager == write.manager);
            writes.iter().filter(|write| is_by_controller(write) == by_controller).flat_map(|write| &write.time).max()
        };
        last(false) > last(true)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_later_write_of_another_manager_touches_an_object() {
        let is_touched = |manager: &str, time: &str| {
            let status = json!({"manager": "ours", "subresource": "status", "time": "2026-01-02T00:00:00Z"});
            let writes = json!([status, {"manager": manager, "time": time, "fieldsV1": {"f:spec": {}}}]);
            Watched::new(&json!({"metadata": {"managedFields": writes}}).to_string()).unwrap().is_touched()
        };
        assert!(is_touched("kubectl", "2026-01-03T00:00:00Z"));
        assert!(!is_touched("kubectl", "2026-01-01T00:00:00Z"));
        assert!(!is_touched("ours", "2026-01-03T00:00:00Z"));
    }
}
