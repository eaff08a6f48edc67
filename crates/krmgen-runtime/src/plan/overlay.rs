//! Lays the spec over the actual resource, so that all it has no opinion on survives an update.

use prost_reflect::{DynamicMessage, FieldDescriptor, Value};

use super::diff::Differ;
use super::place::Place;
use super::want::Want;

impl Differ<'_> {
    /// Makes one field of `body`, the message at `parent`, as wanted. What means the same already is left as it is.
    pub fn overlay(&self, field: &FieldDescriptor, want: &Want, body: &mut DynamicMessage, parent: &Place<'_>) {
        let place = parent.field(field);
        let create_only = place.unreadable && place.immutable;
        // An empty message means the same as none, but a service that requires the field refuses the whole update.
        let is_owed = place.rules.required && !body.has_field(field) && matches!(want, Want::Empty | Want::Message(_));
        if self.unmanaged.covers(&place.path)
            || create_only
            || (!is_owed && !want.has_unreadable(&place) && self.same_field(field, want, body, parent))
        {
            return;
        }
        let value = if place.unreadable {
            want.to_value(&place.kind)
        } else {
            self.merged(want, body.get_field(field).into_owned(), &place)
        };
        // Setting an arm of a oneof clears the others.
        match value {
            Some(value) => body.set_field(field, value),
            None => body.clear_field(field),
        }
    }

    fn merged(&self, want: &Want, actual: Value, place: &Place<'_>) -> Option<Value> {
        match (want, actual) {
            (Want::Message(wants), Value::Message(mut message)) => {
                for (field, want) in wants {
                    self.overlay(field, want, &mut message, place);
                }
                Some(Value::Message(message))
            }
            (Want::Empty, Value::Message(mut message)) => {
                for field in self.clearable(&message, place) {
                    message.clear_field(&field);
                }
                Some(Value::Message(message))
            }
            (Want::Map(wants), Value::Map(mut entries)) => {
                entries.retain(|key, _| wants.contains_key(key) || self.leaves_key(place, key));
                for (key, want) in wants.iter().filter(|(key, _)| !self.is_unmanaged_key(place, key)) {
                    let actual = entries.remove(key);
                    entries.extend(self.element(want, actual, &place.key(key)).map(|value| (key.clone(), value)));
                }
                Some(Value::Map(entries))
            }
            (Want::List(wants), Value::List(items)) if !place.rules.list_key.is_empty() => {
                let pairs = wants.iter().zip(self.pair_by_key(wants, &items, place)).enumerate();
                let merge = |(index, (want, actual)): (_, (_, Option<&Value>))| {
                    self.element(want, actual.cloned(), &place.index(index))
                };
                Some(Value::List(pairs.filter_map(merge).collect()))
            }
            _ => want.to_value(&place.kind),
        }
    }

    fn element(&self, want: &Want, actual: Option<Value>, place: &Place<'_>) -> Option<Value> {
        actual.map_or_else(|| want.to_value(&place.kind), |actual| self.merged(want, actual, place))
    }
}
