//! Walks a spec with its layout: finds all mistakes of shape, and notes what it gives and what it points at.

use std::collections::HashMap;

use krmgen_definition::{Field, ObjectId, Shape, Source};
use krmgen_kind::FieldError;
use serde_json::{Map, Value};

use super::given::{Given, index_path, key_path};
use super::identity::name_fields;
use super::position::{At, Proto};
use super::reference::ReferenceSlot;
use super::secret::SecretSlot;
use super::spec_path::Unmanaged;
use super::{Annotations, Blocked};
use crate::catalog::LoadedKind;
use crate::config_connector::{Copies, unused_annotations};
use crate::k8s::{DEEPEST, Object, ObjectKey, is_too_deep};
use crate::message::{element_kind, join};

/// Each value keeps its path, so long keys above a long list would multiply.
const LONGEST_PATH: usize = 2048;

/// An object whose spec has the right shape.
pub struct Checked<'a> {
    pub(super) kind: &'a LoadedKind,
    pub(super) object: &'a Object,
    pub(super) given: Given,
    pub(super) references: Vec<ReferenceSlot<'a>>,
    pub(super) secrets: Vec<SecretSlot>,
    /// JSON pointers to the durations and times that are `""`, and to the zeros that give way. They are not to be set.
    pub(super) unset: Vec<String>,
    pub(super) unmanaged: Unmanaged,
    pub(super) ignored: Vec<String>,
    pub(super) warnings: Vec<String>,
}

impl<'a> Checked<'a> {
    /// Reports all mistakes at once.
    pub fn new(kind: &'a LoadedKind, object: &'a Object) -> Result<Self, Blocked> {
        let Walk { checked, mistakes, .. } = Self::walk(kind, object);
        if mistakes.is_empty() { Ok(checked) } else { Err(mistakes.into()) }
    }

    /// The objects that a spec refers to by name, whatever is wrong with the rest of it.
    pub fn referents(kind: &'a LoadedKind, object: &'a Object) -> Vec<ObjectKey> {
        Self::walk(kind, object).checked.references.iter().filter_map(ReferenceSlot::dependency).cloned().collect()
    }

    fn walk(kind: &'a LoadedKind, object: &'a Object) -> Walk<'a> {
        let mut mistakes = Vec::new();
        for field in ["labels", "annotations"] {
            let others = object.metadata_map(field).filter(|(_, value)| !value.is_string() && !value.is_null());
            mistakes.extend(others.map(|(key, _)| FieldError {
                path: format!("metadata.{field}.{key}"),
                message: "must be a string; put it in quotes".into(),
            }));
        }
        let annotations = Annotations::of(kind, object);
        let settings = [
            annotations.check_spelling().err(),
            annotations.interval().err(),
            annotations.force_destroy().err(),
            annotations.adoption_policy().err(),
            annotations.may_replace().err(),
        ];
        mistakes.extend(settings.into_iter().flatten().flat_map(|blocked| blocked.mistakes));
        let mut unmanaged = Unmanaged::read(kind, object, &mut mistakes);
        let policy = annotations.deletion_policy().err();
        let mut warnings =
            Vec::from_iter(policy.map(|error| format!("{error}; until then the object cannot be deleted")));
        let copies = Copies::of(kind, object, &name_fields(&kind.definition.identity));
        copies.paths().for_each(|path| unmanaged.extend(kind, &path));
        warnings.extend(copies.warning().into_iter().chain(unused_annotations(kind, object)));

        let (given, references, secrets, unset, ignored) = Default::default();
        let checked = Self { kind, object, given, references, secrets, unset, unmanaged, ignored, warnings };
        let mut walk = Walk { checked, mistakes, copies, claims: HashMap::new(), arms: HashMap::new() };
        let proto =
            Proto { exact: String::new(), path: String::new(), message: Some(kind.message.clone()), entry: false };
        let root = At {
            spec: "spec".into(),
            pointer: String::new(),
            proto: Some(proto),
            open: kind.definition.layout.open_spec,
        };
        if is_too_deep(object.spec()) {
            walk.fail("spec", format!("is nested more than {DEEPEST} levels deep; flatten it"));
        } else {
            walk.object(kind.definition.layout.spec, object.spec(), &root);
        }
        walk
    }
}

/// Whether `field` is a zero beside another arm of its oneof that is not. That is how some tools leave a number out.
fn gives_way(field: &Field, all: &[Field], members: &Map<String, Value>, at: &At) -> bool {
    let is_zero = |field: &Field| members.get(&field.name).is_none_or(|it| it.is_null() || it.as_f64() == Some(0.0));
    let oneof = |field: &Field| match &field.source {
        Source::Proto(path) => at.proto.as_ref()?.message.as_ref()?.get_field_by_name(path)?.containing_oneof(),
        _ => None,
    };
    let is_taken = |own| all.iter().any(|other| !is_zero(other) && oneof(other).as_ref() == Some(&own));
    is_zero(field) && oneof(field).is_some_and(is_taken)
}

struct Walk<'a> {
    checked: Checked<'a>,
    mistakes: Vec<FieldError>,
    copies: Copies<'a>,
    /// The spec path that gave each proto field.
    claims: HashMap<String, String>,
    /// The arm that was given of each oneof, and the spec path that gave it.
    arms: HashMap<String, (u32, String)>,
}

impl<'a> Walk<'a> {
    fn fail(&mut self, path: &str, message: impl Into<String>) {
        self.mistakes.push(FieldError { path: path.to_owned(), message: message.into() });
    }

    fn object(&mut self, id: ObjectId, value: &Value, at: &At) {
        let Some(members) = value.as_object() else { return self.fail(&at.spec, "must be an object") };
        let Some(object) = self.checked.kind.definition.layout.objects.get(id) else { return };
        for name in members.keys().filter(|name| !at.open && object.field(name).is_none()) {
            let closest = krmgen_yaml::closest(name, object.fields.iter().map(|field| field.name.as_str()));
            let hint = closest.map_or("remove it".to_owned(), |closest| format!("did you mean `{closest}`?"));
            self.fail(&join(&at.spec, name), format!("unknown field; {hint}"));
        }
        for field in &object.fields {
            match members.get(&field.name).filter(|value| !value.is_null()) {
                Some(_) if gives_way(field, &object.fields, members, at) || self.is_copy(field, at) => {
                    self.checked.unset.push(at.member(&field.name, None).pointer);
                }
                Some(value) => self.field(field, value, at),
                None if field.required => self.fail(&join(&at.spec, &field.name), "is required"),
                None => {}
            }
        }
    }

    /// Such a field is as if it were not there, so that it cannot clash with one that the user gives.
    fn is_copy(&self, field: &Field, parent: &At) -> bool {
        !field.required && self.copies.has(|| parent.member(&field.name, None).pointer)
    }

    fn field(&mut self, field: &'a Field, value: &Value, parent: &At) {
        let mut at = At { open: field.open, ..parent.member(&field.name, None) };
        match &field.source {
            Source::Unsupported(reason) => self.fail(&at.spec, format!("is not supported: {reason}")),
            Source::Ignored(reason) => self.checked.ignored.push(format!("{} is ignored: {reason}", at.spec)),
            Source::Beside => self.value(&field.shape, value, &at),
            Source::BasicAuth { username, password } => {
                let username = username.as_ref().and_then(|path| self.claim(parent, path, &at.spec));
                at.proto = self.claim(parent, password, &at.spec);
                for proto in username.iter().chain(&at.proto) {
                    self.checked.given.insert(&proto.exact, &at.spec, None);
                }
                let slot = SecretSlot::basic_auth(value, at, username, self.checked.object);
                self.checked.secrets.extend(slot.map_err(|mistake| self.mistakes.push(mistake)));
            }
            Source::Proto(_) if field.shape == Shape::Presence && *value == false => {}
            // Saying that a message is there agrees with any other field that gives its content.
            Source::Proto(path)
                if field.shape == Shape::Presence
                    && parent
                        .proto
                        .as_ref()
                        .is_some_and(|proto| self.claims.contains_key(&join(&proto.exact, path))) =>
            {
                self.value(&field.shape, value, &at);
            }
            Source::Proto(path) if path.is_empty() => {
                at.proto.clone_from(&parent.proto);
                match &field.shape {
                    Shape::Object(id) => self.object(*id, value, &at),
                    shape => self.value(shape, value, &at),
                }
            }
            Source::Proto(path) => {
                at.proto = self.claim(parent, path, &at.spec);
                self.value(&field.shape, value, &at);
                if *value == "" && at.proto.as_ref().is_some_and(Proto::is_time) {
                    self.checked.unset.push(at.pointer);
                }
            }
        }
    }

    /// Follows a proto path for the field at `spec`, and refuses a second value for one field or oneof.
    fn claim(&mut self, parent: &At, path: &str, spec: &str) -> Option<Proto> {
        let mut proto = parent.proto.clone()?;
        let mut steps = path.split('.');
        if std::mem::take(&mut proto.entry) && steps.next() != Some("value") {
            return None;
        }
        let mut rival = None;
        for step in steps {
            let field = proto.message.as_ref()?.get_field_by_name(step)?;
            if let Some(oneof) = field.containing_oneof() {
                let arm = self.arms.entry(join(&proto.exact, oneof.name()));
                let (number, first) = arm.or_insert_with(|| (field.number(), spec.to_owned()));
                // The fields inside a second arm are not mistakes of their own.
                if *number != field.number() {
                    rival = Some(first.clone());
                }
            }
            let message = element_kind(&field).as_message().cloned();
            proto = Proto { exact: join(&proto.exact, step), path: join(&proto.path, step), message, entry: false };
        }
        if let Some(rival) = rival.or(self.claims.insert(proto.exact.clone(), spec.to_owned())) {
            self.fail(spec, format!("cannot be given together with {rival}; remove one of them"));
            return None;
        }
        Some(proto)
    }

    fn value(&mut self, shape: &'a Shape, value: &Value, at: &At) {
        if at.spec.len() > LONGEST_PATH {
            let start = &at.spec[..at.spec.floor_char_boundary(100)];
            return self.fail(start, format!("starts a path of over {LONGEST_PATH} bytes; use shorter keys"));
        }
        if let Some(proto) = at.proto.as_ref().filter(|proto| !proto.exact.is_empty()) {
            let content = match shape {
                Shape::Reference(_) => value.get("external").filter(|text| *text == ""),
                Shape::Secret => value.get("value").filter(|text| *text == ""),
                Shape::Single(_) => None,
                _ => Some(value),
            };
            self.checked.given.insert(&proto.exact, &at.spec, content);
        }
        if let Some(expected) = expectation(shape, value) {
            return self.fail(&at.spec, format!("must be {expected}"));
        }
        let items = value.as_array().into_iter().flatten().enumerate();
        match shape {
            Shape::Object(id) => self.object(*id, value, at),
            Shape::List(element) => items.for_each(|(index, item)| {
                self.value(element, item, &at.item(index, at.proto_element(|path| index_path(path, index))));
            }),
            Shape::Wrapped(element) => {
                items.for_each(|(index, item)| self.value(element, item, &at.item(index, at.proto.clone())));
            }
            Shape::Single(element) => {
                self.value(element, value, &At { proto: at.proto_element(|path| index_path(path, 0)), ..at.clone() });
            }
            Shape::Map(element) => value.as_object().into_iter().flatten().for_each(|(key, item)| {
                self.value(element, item, &at.member(key, at.proto_element(|path| key_path(path, key))));
            }),
            Shape::Entries(id) => items.for_each(|(index, item)| self.entry(*id, item, index, at)),
            Shape::Reference(reference) | Shape::Name(reference) => {
                let slot = ReferenceSlot::read(reference, value, at, self.checked.object);
                self.checked.references.extend(slot.map_err(|mistake| self.mistakes.push(mistake)));
            }
            Shape::Secret => {
                let slot = SecretSlot::read(value, at.clone(), self.checked.object);
                self.checked.secrets.extend(slot.map_err(|mistake| self.mistakes.push(mistake)));
            }
            _ => {}
        }
    }

    fn entry(&mut self, id: ObjectId, item: &Value, index: usize, list: &At) {
        let objects = &self.checked.kind.definition.layout.objects;
        let mut fields = objects.get(id).into_iter().flat_map(|object| &object.fields);
        let key = fields.find(|field| matches!(&field.source, Source::Proto(path) if path == "key"));
        let key = key.map_or(&Value::Null, |field| &item[&field.name]);
        let key = key.as_str().map_or_else(|| key.to_string(), str::to_owned);
        let proto = list.proto_element(|path| key_path(path, &key)).map(|proto| Proto { entry: true, ..proto });
        self.object(id, item, &list.item(index, proto));
    }
}

/// What `value` should be, if it does not have the JSON type of `shape`.
fn expectation(shape: &Shape, value: &Value) -> Option<&'static str> {
    let whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let (fits, expected) = match shape {
        Shape::String | Shape::Name(_) => (value.is_string(), "a string"),
        Shape::Boolean | Shape::Presence => (value.is_boolean(), "true or false"),
        Shape::Integer => (whole, "a whole number"),
        Shape::IntegerOrString => (whole || value.is_string(), "a whole number, or its digits as a string"),
        Shape::Number => (value.is_number(), "a number"),
        Shape::Json | Shape::Single(_) => return None,
        Shape::Object(_) | Shape::Map(_) => (value.is_object(), "an object"),
        Shape::Reference(_) => (value.is_object(), "an object with `name` or `external`"),
        Shape::Secret => (value.is_object(), "an object with `value` or `valueFrom`"),
        Shape::List(_) | Shape::Entries(_) => (value.is_array(), "a list"),
        Shape::Wrapped(_) => (value.as_array().is_some_and(|items| items.len() <= 1), "a list of at most one"),
    };
    (!fits).then_some(expected)
}
