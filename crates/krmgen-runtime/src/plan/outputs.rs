//! The fields of a resource that its object's annotations ask to have in a Secret or a ConfigMap.

use std::collections::BTreeMap;

use prost_reflect::{DynamicMessage, Value};
use serde_json::Value as Json;

use super::place::Place;
use super::{Blocked, Reason, Secrets, object_name};
use crate::catalog::LoadedKind;
use crate::k8s::{ApiType, Object, ObjectKey};
use crate::message::{key_text, to_json};

/// The annotation that names each sort of target, its kind and its plural. With `-keys`, it gives the contents.
const TARGETS: [(&str, &str, &str); 2] =
    [("output-secret", "Secret", "secrets"), ("output-config-map", "ConfigMap", "configmaps")];

/// What one Secret or ConfigMap should hold. It has no `Debug`, since that may be secret.
pub struct Output {
    pub target: ObjectKey,
    pub data: BTreeMap<String, String>,
}

pub fn has_outputs(kind: &LoadedKind, object: &Object) -> bool {
    TARGETS.iter().any(|(annotation, ..)| object.annotation(&kind.qualified(annotation)).is_some())
}

/// Where an output of this kind and name is. None for any other kind.
pub fn output_target(kind: &str, namespace: &str, name: &str) -> Option<ObjectKey> {
    let (_, kind, plural) = TARGETS.iter().find(|target| target.1 == kind)?;
    Some(ObjectKey::new(&ApiType::new("", "v1", kind, plural), Some(namespace), object_name(Some(name), "").ok()?))
}

pub fn outputs(
    kind: &LoadedKind,
    object: &Object,
    actual: &DynamicMessage,
    secrets: &Secrets,
) -> Result<Vec<Output>, Blocked> {
    let mut outputs = Vec::new();
    for (annotation, target_kind, plural) in TARGETS {
        let (annotation, api) = (kind.qualified(annotation), ApiType::new("", "v1", target_kind, plural));
        let keys_annotation = format!("{annotation}-keys");
        let mistake =
            |at: &str, why: String| Blocked::because(Reason::OutputFailed, format!("metadata.annotations.{at}: {why}"));
        let (name, keys) = match (object.annotation(&annotation), object.annotation(&keys_annotation)) {
            (None, None) => continue,
            (Some(name), Some(keys)) => (name, keys),
            (None, _) => return Err(mistake(&annotation, format!("is missing; give the {target_kind}'s name"))),
            (_, None) => return Err(mistake(&keys_annotation, "is missing; give KEY=field,KEY=field".into())),
        };
        let namespace = object.namespace().filter(|_| kind.definition.outputs).ok_or_else(|| {
            mistake(&annotation, "this kind has no outputs; they need `outputs: true` in its resource.yaml".into())
        })?;
        let name = object_name(Some(name), "").map_err(|error| mistake(&annotation, error.message))?;
        let hidden = (target_kind != "Secret").then_some(secrets);
        let data = data(kind, actual, keys, hidden).map_err(|why| mistake(&keys_annotation, why))?;
        outputs.push(Output { target: ObjectKey::new(&api, Some(namespace), name), data });
    }
    Ok(outputs)
}

/// With `hidden`, nothing secret may be among the values.
fn data(
    kind: &LoadedKind,
    actual: &DynamicMessage,
    keys: &str,
    hidden: Option<&Secrets>,
) -> Result<BTreeMap<String, String>, String> {
    let is_key = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    let mut data = BTreeMap::new();
    for entry in keys.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty()) {
        let (key, path) = entry.split_once('=').map_or((entry, entry), |(key, path)| (key.trim(), path.trim()));
        if !is_key(key) {
            return Err(format!("{key:?} cannot be a key; write KEY=field, with letters, digits, `-`, `.` and `_`"));
        }
        let Some((value, place)) = find(kind, actual, path)? else { continue };
        let json = to_json(&value, &place.kind);
        let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
        let is_secret =
            |secrets: &Secrets| place.secret || secrets.hides_any_of(&value, &place) || secrets.scrub(&text) != text;
        if hidden.is_some_and(is_secret) {
            return Err(format!("`{path}` is secret, or holds what is; publish it to a Secret"));
        } else if !text.is_empty() && json != Json::Null {
            data.insert(key.to_owned(), text);
        }
    }
    Ok(data)
}

/// The value at a path such as `nodes[0].ipAddress`, in proto or JSON names. None if the resource has none yet.
fn find<'a>(kind: &'a LoadedKind, actual: &DynamicMessage, path: &str) -> Result<Option<(Value, Place<'a>)>, String> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let (mut value, mut place, mut is_set) = (Value::Message(actual.clone()), Place::root(kind), true);
    let mut rest = path;
    loop {
        let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let message = value.as_message().ok_or_else(|| format!("`{path}` goes into what has no fields"))?;
        let field = place.kind.as_message().and_then(|it| it.fields().find(|field| plain(field.name()) == plain(name)));
        let field = field.ok_or_else(|| format!("the resource has no field `{name}`, in `{path}`"))?;
        is_set &= message.has_field(&field) || !field.supports_presence();
        (value, place, rest) = (message.get_field(&field).into_owned(), place.field(&field), after);

        if let Some((index, after)) = rest.strip_prefix('[').and_then(|inner| inner.split_once(']')) {
            let element = match (&value, index.parse::<usize>()) {
                (Value::List(items), Ok(index)) => items.get(index),
                (Value::Map(entries), _) => entries.iter().find(|(key, _)| key_text(key) == index).map(|(_, it)| it),
                _ => return Err(format!("`{name}` has no element [{index}], in `{path}`")),
            };
            let Some(element) = element.cloned() else { return Ok(None) };
            (value, rest) = (element, after);
        }
        match rest.strip_prefix('.') {
            Some(after) => rest = after,
            None if rest.is_empty() => return Ok(is_set.then_some((value, place))),
            None => return Err(format!("`{path}` is not a path such as nodes[0].address")),
        }
    }
}
