//! Puts a resource's labels where the controller reads them.

use prost_reflect::{DynamicMessage, MapKey, Value};

use super::Exported;
use crate::catalog::LoadedKind;
use crate::message;
use crate::plan::{Place, is_reserved, read_labels, spec_path};

/// Leaves in `resource` the labels that go in the spec, and moves the others to the object's metadata.
pub fn place(kind: &LoadedKind, resource: &mut DynamicMessage, exported: &mut Exported) {
    let (Some(settings), Some([keys, values])) = (&kind.definition.labels, &kind.label_patterns) else { return };
    let Some(place) = Place::root(kind).at(&settings.field) else { return };
    let mut labels = read_labels(settings, resource);
    labels.retain(|key, _| !is_reserved(settings, key) && !place.is_service_key(key));
    message::clear(resource, &settings.field);

    // Labels in the spec are managed whole, so one that is left out there would be removed.
    let can_be_sent = |key: &str, value: &str| keys.is_match(key) && values.is_match(value);
    if spec_path(&kind.definition.layout, &settings.field).is_some()
        && labels.iter().all(|(key, value)| can_be_sent(key, value))
    {
        let entries = labels.into_iter().map(|(key, value)| (MapKey::String(key), Value::String(value)));
        if let Some((holder, field)) = message::holder(resource, &settings.field) {
            holder.try_set_field(&field, Value::Map(entries.collect())).ok();
        }
        return;
    }
    for (key, value) in labels {
        if can_be_sent(&key, &value) && !key.is_empty() && fits_kubernetes(&key) && fits_kubernetes(&value) {
            exported.object.0["metadata"]["labels"][key] = value.into();
        } else {
            exported.notes.push(format!("The label {key:?} cannot stand in metadata.labels. The resource keeps it."));
        }
    }
}

fn fits_kubernetes(text: &str) -> bool {
    let is_mark = |c: char| matches!(c, '-' | '_' | '.');
    text.len() <= 63
        && text.chars().all(|c| c.is_ascii_alphanumeric() || is_mark(c))
        && !text.starts_with(is_mark)
        && !text.ends_with(is_mark)
}
