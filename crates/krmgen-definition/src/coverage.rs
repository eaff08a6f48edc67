//! Which fields of a layout a set of specs leaves out.

use serde_json::Value;

use crate::{Layout, ObjectId, Shape};

impl Layout {
    /// The paths, such as `spec.rules.ttl`, of the fields that none of `specs` gives. Of a subtree that is left out
    /// only the top is named, and a recursive object counts at its first place only.
    pub fn fields_left_out(&self, specs: &[&Value]) -> Vec<String> {
        let mut paths = Vec::new();
        self.left_out(&mut vec![self.spec], "spec", specs, &mut paths);
        paths.sort();
        paths
    }

    fn left_out(&self, open: &mut Vec<ObjectId>, path: &str, objects: &[&Value], paths: &mut Vec<String>) {
        for field in open.last().and_then(|id| self.objects.get(*id)).into_iter().flat_map(|object| &object.fields) {
            let path = format!("{path}.{}", field.name);
            let given: Vec<_> = objects.iter().map(|object| &object[&field.name]).filter(|v| !v.is_null()).collect();
            if given.is_empty() {
                paths.push(path);
            } else if let Some((id, inner)) = objects_in(&field.shape, given).filter(|(id, _)| !open.contains(id)) {
                open.push(id);
                self.left_out(open, &path, &inner, paths);
                open.pop();
            }
        }
    }
}

/// The objects beneath the lists and maps of `values`.
fn objects_in<'a>(shape: &Shape, values: Vec<&'a Value>) -> Option<(ObjectId, Vec<&'a Value>)> {
    let elements = || values.iter().filter_map(|value| value.as_array()).flatten().collect();
    match shape {
        Shape::Object(id) => Some((*id, values)),
        Shape::Entries(id) => Some((*id, elements())),
        Shape::List(inner) | Shape::Wrapped(inner) => objects_in(inner, elements()),
        Shape::Map(inner) => {
            objects_in(inner, values.iter().filter_map(|map| map.as_object()).flat_map(|map| map.values()).collect())
        }
        Shape::Single(inner) => objects_in(inner, values),
        _ => None,
    }
}
