//! An object that has no Rust type.

use kube::core::ObjectMeta;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::object::manifest;
use crate::{Object, ObjectType};

/// An object of any kind, as JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct Untyped {
    object_type: ObjectType,
    /// Its name, namespace, labels and annotations.
    pub metadata: ObjectMeta,
    /// A JSON object with the other members, such as `spec` and `status`.
    pub data: Value,
}

impl Untyped {
    /// With no metadata and no data.
    pub fn new(object_type: ObjectType) -> Self {
        Self { object_type, metadata: ObjectMeta::default(), data: json!({}) }
    }
}

impl Object for Untyped {
    fn object_type(&self) -> ObjectType {
        self.object_type.clone()
    }

    fn object_meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn object_meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }

    fn to_json(&self) -> serde_json::Result<Value> {
        manifest(self, self.data.clone())
    }

    fn read_like(&self, json: &Value) -> serde_json::Result<Self> {
        let members = json.as_object().into_iter().flatten();
        let data = members.filter(|(name, _)| !matches!(name.as_str(), "apiVersion" | "kind" | "metadata"));
        Ok(Self {
            object_type: self.object_type(),
            metadata: ObjectMeta::deserialize(&json["metadata"])?,
            data: data.map(|(name, value)| (name.clone(), value.clone())).collect(),
        })
    }
}
