//! An object as it would be in the cluster once its manifest was applied.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::config_connector::COPIED_FIELDS;
use crate::k8s::{LAST_APPLIED, Object, slim};
use crate::plan::{APPROVAL_ANNOTATION, RECORD_ANNOTATION, secret_bytes};

pub fn as_applied(manifest: &Object, live: Option<&Object>) -> Object {
    let mut object = manifest.clone();
    let Some(live) = live else {
        // What an exported manifest says of these is not kept by the API server.
        object.0["metadata"]["uid"] = Value::Null;
        object.0["status"] = Value::Null;
        return object;
    };
    let last: Option<Value> = live.annotation(LAST_APPLIED).and_then(|text| serde_json::from_str(text).ok());
    for field in ["labels", "annotations"] {
        // `kubectl apply` removes only what it had set.
        let stays = |key: &str| {
            let set_by_others = last.as_ref().is_some_and(|last| last["metadata"][field].get(key).is_none());
            set_by_others || matches!(key.rsplit('/').next(), Some(RECORD_ANNOTATION | APPROVAL_ANNOTATION))
        };
        let kept = live.metadata_map(field).filter(|(key, _)| stays(key));
        let entries: Value =
            kept.chain(manifest.metadata_map(field)).map(|(key, value)| (key, value.clone())).collect();
        object.0["metadata"][field] = entries;
    }
    object.0["status"] = live.0["status"].clone();
    keep_copies(&mut object, live);
    let is_edited = object.spec() != live.spec();
    let metadata = &mut object.0["metadata"];
    metadata["uid"] = live.uid().into();
    metadata["finalizers"] = live.finalizers().collect();
    metadata["generation"] = (live.generation() + i64::from(is_edited)).into();
    let unchanged = secret_data(manifest) == secret_data(live);
    metadata["resourceVersion"] = if unchanged { live.resource_version() } else { "next" }.into();
    object
}

/// What Config Connector wrote into the spec stays there, unless the manifest now gives it.
fn keep_copies(object: &mut Object, live: &Object) {
    let mut copies = slim(live.clone()).0["metadata"][COPIED_FIELDS].take();
    let Some(pointers) = copies.as_array_mut() else { return };
    object.0["spec"] = object.spec().clone();
    pointers.retain(|pointer| {
        let mut keep = |pointer: &str| {
            let (parent, name) = pointer.rsplit_once('/')?;
            let holder = object.0["spec"].pointer_mut(parent)?.as_object_mut()?;
            let (name, value) = (name.replace("~1", "/").replace("~0", "~"), live.spec().pointer(pointer)?);
            (!holder.contains_key(&name)).then(|| holder.insert(name, value.clone()))
        };
        pointer.as_str().and_then(&mut keep).is_some()
    });
    object.0["metadata"][COPIED_FIELDS] = copies;
}

fn secret_data(object: &Object) -> BTreeMap<&String, Option<Vec<u8>>> {
    let keys =
        ["data", "stringData"].into_iter().filter_map(|field| object.0[field].as_object()).flat_map(|data| data.keys());
    keys.map(|key| (key, secret_bytes(object, key))).collect()
}
