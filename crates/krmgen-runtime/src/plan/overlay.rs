//! Lays the spec over the actual resource, so that all it has no opinion on survives an update.

use std::collections::HashSet;

use prost_reflect::{DynamicMessage, FieldDescriptor, MessageDescriptor, Value};

use super::diff::{Differ, is_service_member};
use super::place::Place;
use super::want::Want;
use crate::message;

impl Differ<'_> {
    /// Makes one field of `body`, the message at `parent`, as wanted. What means the same already is left as it is.
    pub fn overlay(&self, field: &FieldDescriptor, want: &Want, body: &mut DynamicMessage, parent: &Place<'_>) {
        let place = parent.field(field);
        if self.unmanaged.covers(&place.path) {
            return;
        }
        self.set(field, want, body, parent, &place);
        if body.has_field(field) {
            place.rules.excludes.iter().for_each(|path| message::clear(body, path));
        }
    }

    fn set(
        &self,
        field: &FieldDescriptor,
        want: &Want,
        body: &mut DynamicMessage,
        parent: &Place<'_>,
        place: &Place<'_>,
    ) {
        let create_only = place.unreadable && place.immutable;
        // An empty message means the same as none, but a service that requires the field refuses the whole update.
        let is_owed = place.rules.required && !body.has_field(field) && matches!(want, Want::Empty | Want::Message(_));
        // What a read shows in place of a value need not mean that value when it is sent.
        let is_resent = is_owed || want.has_unreadable(place) || !(place.rules.reads_as.is_empty() || place.immutable);
        if create_only || (!is_resent && self.same_field(field, want, body, parent)) {
            return;
        }
        let actual = (body.has_field(field) && !place.unreadable).then(|| body.get_field(field).into_owned());
        let value = match actual {
            None if !place.unreadable => {
                self.merged(want, body.get_field(field).into_owned(), place).map(|new| self.with_defaults(new, place))
            }
            actual => self.element(want, actual, place),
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
                let partners = self.pair_by_key(wants, &items, place);
                let is_unpaired = |item: &&Value| !partners.iter().flatten().any(|it| std::ptr::eq(*it, *item));
                let added = items.iter().filter(|item| is_service_member(item, place)).filter(is_unpaired).cloned();
                let pairs = wants.iter().zip(partners.iter().copied()).enumerate();
                let merge = |(index, (want, actual)): (_, (_, Option<&Value>))| {
                    self.element(want, actual.cloned(), &place.index(index))
                };
                Some(Value::List(pairs.filter_map(merge).chain(added).collect()))
            }
            (Want::List(wants), Value::List(items)) => {
                let mut list = self.element(want, None, place)?;
                self.keep_assigned(wants, &items, &mut list, place);
                Some(list)
            }
            _ => want.to_value(&place.kind),
        }
    }

    fn element(&self, want: &Want, actual: Option<Value>, place: &Place<'_>) -> Option<Value> {
        match actual {
            Some(actual) => self.merged(want, actual, place),
            None => want.to_value(&place.kind).map(|new| self.with_defaults(new, place)),
        }
    }

    fn with_defaults(&self, mut new: Value, place: &Place<'_>) -> Value {
        self.defaults.fill_value(&mut new, place);
        new
    }

    /// Gives each element of a list with no key the names that the service assigned to it, without which the service
    /// would take it for a new one. An edited element is known by its position, if none was added or removed.
    fn keep_assigned(&self, wants: &[Want], items: &[Value], list: &mut Value, place: &Place<'_>) {
        let fields = place.kind.as_message().into_iter().flat_map(MessageDescriptor::fields);
        let assigned: Vec<_> = fields.filter(|field| place.field(field).rules.service_assigned).collect();
        if assigned.is_empty() {
            return;
        }
        let unchanged = self.pair_alike(wants, items, place);
        let taken: HashSet<_> = unchanged.iter().flatten().collect();
        for (index, (_, element)) in place.messages_in(list).into_iter().enumerate() {
            let is_edited = wants.len() == items.len() && !taken.contains(&index);
            let earlier = unchanged[index].or(is_edited.then_some(index)).map(|index| &items[index]);
            let Some(earlier) = earlier.and_then(Value::as_message) else { continue };
            for field in assigned.iter().filter(|field| earlier.has_field(field)) {
                element.set_field(field, earlier.get_field(field).into_owned());
            }
        }
    }
}
