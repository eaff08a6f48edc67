//! The resource's labels, from `metadata.labels` or from the spec.

use std::collections::BTreeMap;

use krmgen_definition::Labels;
use krmgen_kind::FieldError;
use prost_reflect::{DynamicMessage, MapKey, Value};
use sha2::{Digest, Sha256};

use super::given::Given;
use super::place::Place;
use super::spec_path::Unmanaged;
use super::{Applied, Blocked, History};
use crate::catalog::LoadedKind;
use crate::k8s::Object;
use crate::message::{self, join, key_text};

pub type LabelMap = BTreeMap<String, String>;

/// The labels that an object asks for.
#[derive(Clone)]
pub struct WantedLabels {
    pub labels: LabelMap,
    /// The spec path, when the spec gives them. They are then managed whole.
    pub spec_path: Option<String>,
}

pub fn read_labels(settings: &Labels, resource: &DynamicMessage) -> LabelMap {
    let Some((_, Value::Map(entries))) = message::get(resource, &settings.field) else { return LabelMap::new() };
    entries.iter().filter_map(|(key, value)| Some((key_text(key), value.as_str()?.to_owned()))).collect()
}

/// Sets the labels, along with the managed-by ones.
pub fn write_labels(settings: &Labels, resource: &mut DynamicMessage, labels: &LabelMap) {
    let entries = settings.managed_by.iter().chain(labels);
    let entries = entries.map(|(key, value)| (MapKey::String(key.clone()), Value::String(value.clone())));
    if let Some((holder, field)) = message::holder(resource, &settings.field) {
        holder.try_set_field(&field, Value::Map(entries.collect())).ok();
    }
}

/// The value of the marker that a create carries, which shows whose work the resource is and lets a List find it. It
/// follows from the object's namespace and name alone, and so outlives the cluster.
pub fn marker_for(kind: &LoadedKind, object: &Object) -> Option<String> {
    let (definition, [keys, values]) = (&kind.definition, kind.label_patterns.as_ref()?);
    let settings = definition.labels.as_ref()?;
    let go_later = Place::root(kind).at(&settings.field).is_some_and(|place| place.rules.sent_after_create);
    if settings.managed_by.is_empty() || go_later || definition.methods.create.is_none() {
        return None;
    }
    let digest = Sha256::digest(format!("{}/{}", object.namespace().unwrap_or_default(), object.name()));
    let marker = format!("{:032x}", digest.iter().take(16).fold(0, |all, byte| all << 8 | u128::from(*byte)));
    (keys.is_match(Labels::MARKER) && values.is_match(&marker)).then_some(marker)
}

pub fn marker_on(kind: &LoadedKind, resource: &DynamicMessage) -> Option<String> {
    read_labels(kind.definition.labels.as_ref()?, resource).remove(Labels::MARKER)
}

/// Whether the label is the controller's own, which no object sets or removes.
pub fn is_reserved(settings: &Labels, key: &str) -> bool {
    key == Labels::MARKER || settings.managed_by.contains_key(key)
}

impl WantedLabels {
    /// Takes out the metadata labels that another controller did not send, so that taking over writes nothing.
    pub fn withhold(&mut self, settings: &Labels, actual: Option<&DynamicMessage>, history: &History<'_>) -> LabelMap {
        let held = actual.filter(|_| history.taken_over).map(|actual| read_labels(settings, actual));
        let is_unsent = |key: &String, value: &mut String| match &held {
            Some(held) => !held.contains_key(key),
            None => history.applied.unsent.get(key) == Some(value),
        };
        if self.spec_path.is_some() { LabelMap::new() } else { self.labels.extract_if(.., is_unsent).collect() }
    }

    /// None for a kind without labels. Names each label that the service would refuse.
    pub fn read(
        kind: &LoadedKind,
        object: &Object,
        given: &Given,
        mapped: &DynamicMessage,
        history: &History<'_>,
    ) -> Result<Option<Self>, Blocked> {
        let (Some(settings), Some([keys, values])) = (&kind.definition.labels, &kind.label_patterns) else {
            return Ok(None);
        };
        let spec_path = given.spec_path(&settings.field).map(str::to_owned);
        let mut labels = if spec_path.is_some() {
            read_labels(settings, mapped)
        } else {
            let own = object.metadata_map("labels").filter(|(key, _)| !key.contains('/'));
            own.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect()
        };
        labels.retain(|key, _| !is_reserved(settings, key));
        let wanted = Self { labels, spec_path };
        let is_unsent = |key: &String, value: &String| {
            (history.taken_over && wanted.spec_path.is_none()) || history.applied.unsent.get(key) == Some(value)
        };
        let mistakes = wanted.labels.iter().filter_map(|(key, value)| {
            let message = if !keys.is_match(key) {
                format!("the service takes only label keys that match {}", settings.key_pattern)
            } else if !values.is_match(value) {
                format!("the service takes only label values that match {}", settings.value_pattern)
            } else {
                return None;
            };
            (!is_unsent(key, value)).then(|| FieldError { path: wanted.path_of(key), message })
        });
        let mistakes: Vec<_> = mistakes.collect();
        if mistakes.is_empty() { Ok(Some(wanted)) } else { Err(mistakes.into()) }
    }

    pub fn path_of(&self, key: &str) -> String {
        join(self.spec_path.as_deref().unwrap_or("metadata.labels"), key)
    }

    /// The labels that the resource should have, given those that it has.
    pub fn merge(
        &self,
        settings: &Labels,
        actual: &LabelMap,
        applied: &Applied,
        place: &Place<'_>,
        unmanaged: &Unmanaged,
    ) -> LabelMap {
        let managed = |key: &str| !unmanaged.covers(&place.path) && !unmanaged.covers_key(&place.path, key);
        let ours =
            |key: &String| applied.labels.contains(key) || (self.spec_path.is_some() && !place.is_service_key(key));
        let mut merged = actual.clone();
        merged.retain(|key, _| !managed(key) || !ours(key) || is_reserved(settings, key));
        merged.extend(self.labels.clone().into_iter().filter(|(key, _)| managed(key)));
        merged
    }
}
