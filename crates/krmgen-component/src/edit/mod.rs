//! What a mutation changes an object through.

mod fields;
mod select;

pub use fields::{ContainerEditor, MetadataEditor, PodSpecEditor};
use k8s_openapi::api::core::v1::{Container, PodSpec};
use kube::core::ObjectMeta;
use select::CONTAINER_LISTS;
pub use select::{Containers, Pods};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Object, patch};

/// It reads on from "the mutation".
#[derive(Debug, thiserror::Error)]
pub(crate) enum EditError {
    #[error("finds no {wanted} under {under:?}; a pod spec is an object with a list of `containers`")]
    Nowhere { wanted: &'static str, under: String },
    #[error("meets something that does not fit its Rust type: {0}")]
    Json(#[from] serde_json::Error),
}

/// Edits an object of any kind, for one mutation. Pod specs are found wherever they are nested, and fields in them that
/// Kubernetes' own types lack are kept. An edit that fails makes the mutation fail.
pub struct Editor<'a, K> {
    object: &'a mut K,
    originals: Vec<Original>,
    outcome: Result<(), EditError>,
}

/// A container as it was before the mutation.
struct Original {
    /// The JSON pointer of its pod spec.
    pod: String,
    list: &'static str,
    /// What it is called now.
    name: Value,
    json: Value,
}

impl<'a, K: Object> Editor<'a, K> {
    pub(crate) fn run(object: &'a mut K, change: impl FnOnce(&mut Self)) -> Result<(), EditError> {
        let (json, mut originals) = (object.to_json()?, Vec::new());
        for pod in Pods::all().find(&json) {
            for list in CONTAINER_LISTS {
                let containers = json.pointer(&format!("{pod}/{list}")).and_then(Value::as_array);
                originals.extend(containers.into_iter().flatten().map(|container| Original {
                    pod: pod.clone(),
                    list,
                    name: container["name"].clone(),
                    json: container.clone(),
                }));
            }
        }
        let mut editor = Self { object, originals, outcome: Ok(()) };
        change(&mut editor);
        editor.outcome
    }

    /// The whole object.
    pub fn object(&mut self) -> &mut K {
        self.object
    }

    /// The object's own metadata.
    pub fn metadata(&mut self) -> &mut ObjectMeta {
        self.object.object_meta_mut()
    }

    /// Edits the metadata of pod templates: that which stands beside a pod spec called `spec`.
    pub fn pod_metadata(&mut self, pods: &Pods, mut edit: impl FnMut(&mut ObjectMeta)) {
        self.as_json(|json, _| {
            let found = pods.find(json);
            let templates = found.iter().filter_map(|pod| pod.strip_suffix("/spec")).collect();
            for pointer in pods.require("pod template", templates)? {
                if let Some(Value::Object(template)) = json.pointer_mut(pointer) {
                    let metadata = template.entry("metadata").or_insert(Value::Null);
                    if metadata.is_null() {
                        *metadata = json!({});
                    }
                    edit_as(metadata, &mut edit)?;
                }
            }
            Ok(())
        });
    }

    /// Edits pod specs.
    pub fn pod_specs(&mut self, pods: &Pods, mut edit: impl FnMut(&mut PodSpec)) {
        self.as_json(|json, _| {
            for pointer in pods.require("pod spec", pods.find(json))? {
                json.pointer_mut(&pointer).map(|pod| edit_as(pod, &mut edit)).transpose()?;
            }
            Ok(())
        });
    }

    /// Edits containers. The selector sees them as they were before this mutation: it misses one that the mutation
    /// has added, and finds one that this method has renamed by its old name.
    pub fn containers(&mut self, containers: &Containers, mut edit: impl FnMut(&mut Container)) {
        self.as_json(|json, originals| {
            let pods = containers.pods.require("pod spec", containers.pods.find(json))?;
            // All are found before any is edited, since one may take the name of another.
            let mut chosen = Vec::new();
            for original in originals.iter_mut().filter(|it| it.list == containers.list && pods.contains(&it.pod)) {
                let list = format!("{}/{}", original.pod, original.list);
                let mut present = json.pointer(&list).and_then(Value::as_array).into_iter().flatten();
                if let Some(index) = present.position(|container| container["name"] == original.name)
                    && (containers.matches)(&Container::deserialize(&original.json)?)
                {
                    chosen.push((format!("{list}/{index}"), original));
                }
            }
            for (pointer, original) in chosen {
                if let Some(container) = json.pointer_mut(&pointer) {
                    edit_as(container, &mut edit)?;
                    original.name = container["name"].clone();
                }
            }
            Ok(())
        });
    }

    fn as_json(&mut self, edit: impl FnOnce(&mut Value, &mut [Original]) -> Result<(), EditError>) {
        if self.outcome.is_ok() {
            self.outcome = self.object.to_json().map_err(EditError::from).and_then(|mut json| {
                edit(&mut json, &mut self.originals)?;
                *self.object = self.object.read_like(&json)?;
                Ok(())
            });
        }
    }
}

fn edit_as<T: Serialize + DeserializeOwned>(json: &mut Value, edit: &mut impl FnMut(&mut T)) -> serde_json::Result<()> {
    let mut typed = T::deserialize(&*json)?;
    let before = serde_json::to_value(&typed)?;
    edit(&mut typed);
    patch::carry(json, &before, &serde_json::to_value(&typed)?);
    Ok(())
}
