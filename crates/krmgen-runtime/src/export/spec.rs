//! The spec that stands for a resource: all that can be read and set, and no secret.

use std::collections::BTreeSet;

use krmgen_definition::{Field, FieldDefault, ObjectId, Shape, Source};
use krmgen_kind::Part;
use prost::Message;
use prost_reflect::{DynamicMessage, Kind};
use serde_json::{Map, Value, json};

use super::Exported;
use crate::catalog::LoadedKind;
use crate::message::{self, is_within, join, other_arms};
use crate::plan::{Blocked, Place};

/// The resource less all that a manifest must not repeat.
pub fn writable(kind: &LoadedKind, resource: &DynamicMessage) -> DynamicMessage {
    let mut shown = resource.clone();
    let is_etag = |place: &Place<'_>| kind.definition.etag.as_ref() == Some(&place.path);
    Place::root(kind)
        .remove_fields(&mut shown, &mut |place, _| place.output_only || is_hidden(place) || is_etag(place));
    shown
}

pub fn map(kind: &LoadedKind, shown: &DynamicMessage) -> Result<Value, Blocked> {
    Ok(kind.code.mapper(Part::Spec).to_json(&kind.pool, &shown.encode_to_vec())?)
}

/// Makes the mapped spec say what the resource has, also once the API server has checked it and filled in defaults.
pub fn tidy(kind: &LoadedKind, resource: &DynamicMessage, exported: &mut Exported) {
    let mut walk = Walk { kind, resource, hidden: BTreeSet::new(), missing: BTreeSet::new() };
    let root = At { names: Vec::new(), place: Some(Place::root(kind)), entry: false };
    walk.object(kind.definition.layout.spec, &mut exported.object.0["spec"], &root);
    if !walk.hidden.is_empty() {
        let paths = Vec::from_iter(walk.hidden).join(", ");
        exported.notes.push(format!("Left out, as secret or unreadable: {paths}."));
    }
    exported.defects.extend(walk.missing);
}

fn is_hidden(place: &Place<'_>) -> bool {
    place.secret || place.unreadable
}

/// A position in the spec, and in the message unless the value travels beside it.
#[derive(Clone)]
struct At<'a> {
    /// As in the path of a default.
    names: Vec<&'a str>,
    place: Option<Place<'a>>,
    /// Whether proto paths from here start in a map's entry.
    entry: bool,
}

impl<'a> At<'a> {
    fn field(&self, field: &'a Field) -> Self {
        let path = match &field.source {
            Source::Proto(path) if self.entry => path.strip_prefix("value").map(|rest| rest.trim_start_matches('.')),
            Source::Proto(path) => Some(path.as_str()),
            _ => None,
        };
        let place = self.place.as_ref().zip(path);
        let place = place.and_then(|(place, path)| if path.is_empty() { Some(place.clone()) } else { place.at(path) });
        Self { names: [&self.names[..], &[&field.name]].concat(), place, entry: false }
    }

    fn element(&self) -> Self {
        let names = [&self.names[..], &[FieldDefault::EACH]].concat();
        Self { names, place: self.place.as_ref().map(|place| place.index(0)), entry: false }
    }

    fn path(&self) -> String {
        join("spec", &self.names.join(".")).replace(".*", "[*]")
    }
}

struct Walk<'a> {
    kind: &'a LoadedKind,
    resource: &'a DynamicMessage,
    hidden: BTreeSet<String>,
    missing: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    fn object(&mut self, id: ObjectId, value: &mut Value, at: &At<'a>) {
        let (Some(object), Some(members)) = (self.kind.definition.layout.objects.get(id), value.as_object_mut()) else {
            return;
        };
        for field in &object.fields {
            self.field(field, members, &at.field(field));
        }
    }

    fn field(&mut self, field: &'a Field, members: &mut Map<String, Value>, at: &At<'a>) {
        let is_secret = holds_secrets(&field.shape) || matches!(field.source, Source::BasicAuth { .. });
        if is_secret || at.place.as_ref().is_some_and(is_hidden) {
            members.remove(&field.name);
            if field.required {
                self.missing.insert(format!("{} is required, and cannot be read: add it", at.path()));
            } else {
                self.hidden.insert(at.path());
            }
            return;
        }
        let has_default = self.kind.definition.layout.defaults.iter().any(|default| default.path == at.names);
        // A default must not take the place of the zero that the resource has. Its rules may forbid an empty string.
        let zero =
            || zero(field, at.place.as_ref()?).filter(|zero| field.required || (has_default && !zero.is_string()));
        // An empty message means the same as none.
        let empty = || (field.required && at.place.is_some() && self.needs_nothing(&field.shape)).then(|| json!({}));
        let Some(mut value) = members.remove(&field.name).or_else(zero).or_else(empty) else {
            if field.required {
                let why = if at.place.is_some() { "the resource has no value for it" } else { "cannot be read" };
                self.missing.insert(format!("{} is required, and {why}: add it", at.path()));
            }
            return;
        };
        self.value(&field.shape, &mut value, at);
        if field.required || has_default || value != json!({}) || self.may_be_empty(field, at) {
            members.insert(field.name.clone(), value);
        }
    }

    fn value(&mut self, shape: &'a Shape, value: &mut Value, at: &At<'a>) {
        match (shape, value) {
            (Shape::Object(id), value) => self.object(*id, value, at),
            (Shape::Single(inner), value) => self.value(inner, value, &At { names: at.names.clone(), ..at.element() }),
            (Shape::List(inner) | Shape::Wrapped(inner), Value::Array(items)) => {
                for item in items {
                    self.value(inner, item, &at.element());
                }
            }
            (Shape::Entries(id), Value::Array(items)) => {
                for item in items {
                    self.object(*id, item, &At { entry: true, ..at.element() });
                }
            }
            (Shape::Map(inner), Value::Object(entries)) => {
                entries.retain(|key, _| !at.place.as_ref().is_some_and(|place| place.is_service_key(key)));
                entries.values_mut().for_each(|item| self.value(inner, item, &at.element()));
            }
            _ => {}
        }
    }

    fn needs_nothing(&self, shape: &Shape) -> bool {
        let Shape::Object(id) = shape else { return false };
        self.kind.definition.layout.objects.get(*id).is_some_and(|it| it.fields.iter().all(|field| !field.required))
    }

    /// `{}` asks for an empty message, so it must not stand for one whose content has only been left out.
    fn may_be_empty(&self, field: &Field, at: &At<'a>) -> bool {
        let Some(place) = at.place.as_ref().filter(|_| !matches!(field.shape, Shape::Map(_))) else { return false };
        let may_hide = self.hidden.iter().any(|hidden| is_within(hidden, &at.path()));
        let is_empty = |(descriptor, value): (_, prost_reflect::Value)| {
            let has_no_fields = value.as_message().is_some_and(|held| held.fields().next().is_none());
            !other_arms(&descriptor).is_empty() || (has_no_fields && !may_hide)
        };
        place.in_collection() || message::get(self.resource, &place.path).is_some_and(is_empty)
    }
}

fn holds_secrets(shape: &Shape) -> bool {
    match shape {
        Shape::List(inner) | Shape::Map(inner) | Shape::Wrapped(inner) | Shape::Single(inner) => holds_secrets(inner),
        other => *other == Shape::Secret,
    }
}

/// What a field holds that is not on the wire, if the spec can say it.
fn zero(field: &Field, place: &Place<'_>) -> Option<Value> {
    Some(match (&field.shape, &place.kind) {
        (Shape::Boolean | Shape::Presence, _) => false.into(),
        (Shape::Integer | Shape::IntegerOrString | Shape::Number, _) => 0.into(),
        (Shape::String, Kind::String | Kind::Bytes) => "".into(),
        (Shape::String, Kind::Enum(values)) => values.default_value().name().into(),
        (Shape::String, Kind::Bool) => "false".into(),
        (Shape::String, kind) if kind.as_message().is_none() => "0".into(),
        (Shape::List(_) | Shape::Entries(_), _) => json!([]),
        (Shape::Map(_), _) => json!({}),
        (Shape::Object(_), _) if field.source == Source::Proto(String::new()) => json!({}),
        _ => return None,
    })
}
