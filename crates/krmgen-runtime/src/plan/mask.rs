//! The paths that stand for a changed field in an update's mask.

use krmgen_definition::Methods;
use prost_reflect::{DynamicMessage, FieldDescriptor, MessageDescriptor};

use super::membership;
use super::place::Place;
use crate::catalog::LoadedKind;
use crate::message::{self, is_opaque, is_within, join};

/// The top-level field that holds `field`, unless the kind's mask or one of its routes descends into it.
pub fn paths_for(kind: &LoadedKind, field: &str, actual: &DynamicMessage, body: &DynamicMessage) -> Vec<String> {
    let steps = membership::steps(&kind.definition, field, actual, body);
    if !steps.is_empty() {
        return steps;
    }
    let inside =
        |path: &str| singular_message(&kind.message, path).filter(|_| descends(&kind.definition.methods, path));
    let mut prefixes = field.match_indices('.').map(|(end, _)| &field[..end]).chain([field]);
    if let Some(whole) = prefixes.find(|prefix| inside(prefix).is_none()) {
        return vec![whole.to_owned()];
    }
    let (root, inner) = (Place::root(kind), inside(field));
    let children = inner.iter().flat_map(MessageDescriptor::fields).map(|child| join(field, child.name()));
    let changed = children.filter(|path| {
        let writable = root.at(path).is_some_and(|place| !place.output_only);
        writable && message::text(actual, path) != message::text(body, path)
    });
    let paths: Vec<_> = changed.flat_map(|path| paths_for(kind, &path, actual, body)).collect();
    if paths.is_empty() { vec![field.to_owned()] } else { paths }
}

fn descends(methods: &Methods, path: &str) -> bool {
    let (mask, mut routed) = (&methods.mask, methods.routes.iter().flat_map(|route| &route.fields));
    routed.any(|field| field != path && is_within(field, path))
        || mask.descend.iter().chain(&mask.leaves).any(|message| is_within(message, path))
        || mask.leaves.iter().any(|message| message == "*" || is_within(path, message))
}

/// The message at `path`, if a mask can name its fields.
fn singular_message(root: &MessageDescriptor, path: &str) -> Option<MessageDescriptor> {
    let is_singular = |field: &FieldDescriptor| !field.is_list() && !field.is_map();
    path.split('.').try_fold(root.clone(), |message, name| {
        let kind = message.get_field_by_name(name).filter(is_singular)?.kind();
        kind.as_message().filter(|inner| !is_opaque(inner)).cloned()
    })
}
