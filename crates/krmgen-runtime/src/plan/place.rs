//! A position in the resource message, with the rules that hold there.

use std::sync::LazyLock;

use krmgen_definition::{Definition, FieldRules};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MapKey, Value};

use super::given::{index_path, key_path};
use crate::catalog::LoadedKind;
use crate::message::{element_kind, join, key_text};

#[derive(Clone)]
pub struct Place<'a> {
    definition: &'a Definition,
    /// The proto path.
    pub path: String,
    /// The proto path with list indices and map keys.
    pub exact: String,
    /// The length of `path` at the outermost list or map that this lies in.
    collection: Option<usize>,
    /// The kind of the value, or of its elements.
    pub kind: Kind,
    /// The field's own rules. The flags below include what it inherits.
    pub rules: &'a FieldRules,
    /// Also true of a token, and of a field that the service assigns.
    pub output_only: bool,
    /// Also true when no method can change it.
    pub immutable: bool,
    pub unreadable: bool,
    pub secret: bool,
}

impl<'a> Place<'a> {
    pub fn root(kind: &'a LoadedKind) -> Self {
        static NO_RULES: LazyLock<FieldRules> = LazyLock::new(FieldRules::default);
        Self {
            definition: &kind.definition,
            path: String::new(),
            exact: String::new(),
            collection: None,
            kind: Kind::Message(kind.message.clone()),
            rules: &NO_RULES,
            output_only: false,
            immutable: false,
            unreadable: false,
            secret: false,
        }
    }

    pub fn field(&self, field: &FieldDescriptor) -> Self {
        let path = join(&self.path, field.name());
        let rules = self.definition.rules.of(&path, field);
        let unreachable = !self.immutable && !self.definition.methods.can_change(&path);
        let is_services = rules.output_only || rules.service_assigned || self.definition.tokens().any(|it| *it == path);
        Self {
            definition: self.definition,
            exact: join(&self.exact, field.name()),
            path,
            collection: self.collection,
            kind: element_kind(field),
            rules,
            output_only: self.output_only || is_services,
            immutable: self.immutable || rules.immutable || unreachable,
            unreadable: self.unreadable || rules.unreadable,
            secret: self.secret || rules.secret || rules.sensitive,
        }
    }

    /// The place at a proto path from here.
    pub fn at(&self, path: &str) -> Option<Self> {
        let step = |place: Self, name| Some(place.field(&place.kind.as_message()?.get_field_by_name(name)?));
        path.split('.').try_fold(self.clone(), step)
    }

    pub fn index(&self, index: usize) -> Self {
        self.element(index_path(&self.exact, index))
    }

    pub fn key(&self, key: &MapKey) -> Self {
        self.element(key_path(&self.exact, &key_text(key)))
    }

    fn element(&self, exact: String) -> Self {
        Self { exact, collection: self.collection.or(Some(self.path.len())), ..self.clone() }
    }

    pub fn in_collection(&self) -> bool {
        self.collection.is_some()
    }

    /// The deepest path that a mask can name: the outermost list or map, else this field.
    pub fn anchor(&self) -> &str {
        &self.path[..self.collection.unwrap_or(self.path.len())]
    }

    /// Whether the service owns this key of the map here.
    pub fn is_service_key(&self, key: &str) -> bool {
        matches_any(&self.rules.service_keys, key)
    }

    /// Whether an update sends this field as it was read, whatever the spec says: a token, or a name that the service
    /// has assigned.
    pub fn is_carried(&self) -> bool {
        self.rules.service_assigned
            || self.definition.tokens().any(|token| crate::message::is_within(&self.path, token))
    }

    /// The messages in the value here, each with its place.
    pub fn messages_in<'v>(&self, value: &'v mut Value) -> Vec<(Self, &'v mut DynamicMessage)> {
        let elements: Vec<_> = match value {
            Value::List(items) => items.iter_mut().enumerate().map(|(index, item)| (self.index(index), item)).collect(),
            Value::Map(entries) => entries.iter_mut().map(|(key, item)| (self.key(key), item)).collect(),
            single => vec![(self.clone(), single)],
        };
        elements.into_iter().filter_map(|(place, element)| Some((place, element.as_message_mut()?))).collect()
    }

    /// Removes from the message here each field, at any depth, that `unwanted` picks.
    pub fn remove_fields(&self, message: &mut DynamicMessage, unwanted: &mut dyn FnMut(&Self, &Value) -> bool) {
        let mut removed = Vec::new();
        for (field, value) in message.fields_mut() {
            let place = self.field(&field);
            if unwanted(&place, value) {
                removed.push(field);
                continue;
            }
            let elements: Vec<&mut Value> = match value {
                Value::List(items) => items.iter_mut().collect(),
                Value::Map(entries) => entries.values_mut().collect(),
                single => vec![single],
            };
            for inner in elements.into_iter().filter_map(Value::as_message_mut) {
                place.remove_fields(inner, unwanted);
            }
        }
        for field in removed {
            message.clear_field(&field);
        }
    }
}

/// Whether `text` is one of `patterns`, in which a trailing `*` matches any rest.
pub fn matches_any(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| pattern.strip_suffix('*').map_or(text == pattern, |start| text.starts_with(start)))
}
