//! Secret inputs: reading them, and keeping them out of all that people see.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use krmgen_kind::FieldError;
use prost_reflect::{DynamicMessage, ReflectMessage, Value};
use serde_json::{Value as Json, json};

use super::check::{At, Proto, object_name, string_members};
use super::place::Place;
use super::{Blocked, Object, ObjectKey, Reason, Snapshot};
use crate::catalog::LoadedKind;
use crate::message::{self, is_opaque, join, key_text};

const REDACTED: &str = "<redacted>";

/// One secret field in a spec.
pub struct SecretSlot {
    at: At,
    form: Form,
}

enum Form {
    Literal(String),
    Key { secret: ObjectKey, key: String },
    BasicAuth { secret: ObjectKey, username: Option<Proto> },
}

/// A value that the spec supplies as a secret.
#[derive(Clone)]
pub struct SecretInput {
    /// Its proto path, unless it travels beside the message.
    pub path: Option<String>,
    pub value: String,
    /// None when it stands in the spec.
    pub origin: Option<Origin>,
}

/// Identifies a Secret's value, and says nothing of what it is.
#[derive(Clone)]
pub struct Origin {
    pub reference: String,
    pub version: String,
}

/// The secret inputs of one spec.
#[derive(Clone, Default)]
pub struct Secrets(pub(super) Vec<SecretInput>);

impl SecretSlot {
    pub fn read(value: &Json, at: At, owner: &Object) -> Result<Self, FieldError> {
        let mistake = |path: String, message: &str| FieldError { path, message: message.into() };
        let members: Vec<_> = value.as_object().into_iter().flatten().filter(|(_, member)| !member.is_null()).collect();
        let form = match members[..] {
            [(name, Json::String(text))] if name == "value" => Form::Literal(text.clone()),
            [(name, _)] if name == "value" => return Err(mistake(join(&at.spec, name), "must be a string")),
            [(name, source)] if name == "valueFrom" => {
                let path = join(&at.spec, "valueFrom.secretKeyRef");
                let [name, key] = string_members(&source["secretKeyRef"], &path, ["name", "key"])?;
                let key = key.ok_or_else(|| mistake(join(&path, "key"), "is required"))?.to_owned();
                let namespace = owner.namespace();
                let namespace = namespace.ok_or_else(|| mistake(path.clone(), "needs an object in a namespace"))?;
                Form::Key { secret: ObjectKey::secret(namespace, object_name(name, &join(&path, "name"))?), key }
            }
            _ => return Err(mistake(at.spec, "must have either `value` or `valueFrom`, and nothing else")),
        };
        Ok(Self { at, form })
    }

    /// `at` is where the password goes.
    pub fn basic_auth(value: &Json, at: At, username: Option<Proto>, owner: &Object) -> Result<Self, FieldError> {
        let [name, namespace] = string_members(value, &at.spec, ["name", "namespace"])?;
        let namespace = object_name(namespace.or(owner.namespace()), &join(&at.spec, "namespace"))?;
        let secret = ObjectKey::secret(namespace, object_name(name, &join(&at.spec, "name"))?);
        Ok(Self { at, form: Form::BasicAuth { secret, username } })
    }

    pub fn dependency(&self) -> Option<&ObjectKey> {
        match &self.form {
            Form::Literal(_) => None,
            Form::Key { secret, .. } | Form::BasicAuth { secret, .. } => Some(secret),
        }
    }

    /// Puts `{value}` in the spec. Returns the values that the mapper skips, by exact proto path.
    pub fn resolve(
        &self,
        snapshot: &Snapshot,
        spec: &mut Json,
        secrets: &mut Secrets,
    ) -> Result<Vec<(String, String)>, Blocked> {
        let mut unmapped = Vec::new();
        let (value, origin) = match &self.form {
            Form::Literal(value) => (value.clone(), None),
            Form::Key { secret, key } => {
                let (value, origin) = read_key(snapshot, secret, key)?;
                if let Some(slot) = spec.pointer_mut(&self.at.pointer) {
                    *slot = json!({"value": value});
                }
                (value, Some(origin))
            }
            Form::BasicAuth { secret, username } => {
                const TYPE: &str = "kubernetes.io/basic-auth";
                if snapshot.get(secret).is_some_and(|secret| secret.text("type") != Some(TYPE)) {
                    return Err(Blocked::because(Reason::DependencyInvalid, format!("{secret} must have type {TYPE}")));
                }
                if let Some(username) = username {
                    unmapped.push((username.exact.clone(), read_key(snapshot, secret, "username")?.0));
                }
                let (value, origin) = read_key(snapshot, secret, "password")?;
                unmapped.extend(self.at.proto.as_ref().map(|password| (password.exact.clone(), value.clone())));
                (value, Some(origin))
            }
        };
        secrets.0.push(SecretInput { path: self.at.proto.as_ref().map(|proto| proto.path.clone()), value, origin });
        Ok(unmapped)
    }
}

/// One value of a Secret, as stored or as typed in a manifest.
pub fn secret_bytes(secret: &Object, key: &str) -> Option<Vec<u8>> {
    let typed = secret.0["stringData"][key].as_str().map(|text| text.as_bytes().to_vec());
    typed.or_else(|| BASE64_STANDARD.decode(secret.0["data"][key].as_str()?.replace(['\r', '\n'], "")).ok())
}

fn read_key(snapshot: &Snapshot, name: &ObjectKey, key: &str) -> Result<(String, Origin), Blocked> {
    let missing = || Blocked::because(Reason::DependencyNotFound, format!("{name} was not found"));
    let invalid =
        |problem: &str| Blocked::because(Reason::DependencyInvalid, format!("key '{key}' {problem} in {name}"));
    let secret = snapshot.get(name).ok_or_else(missing)?;
    let bytes = secret_bytes(secret, key).ok_or_else(|| invalid("was not found"))?;
    let value = String::from_utf8(bytes).map_err(|_| invalid("is not UTF-8 text"))?;
    let version = format!("{}/{}", secret.uid(), secret.resource_version());
    Ok((value, Origin { reference: format!("{}/{key}", name.name), version }))
}

impl Secrets {
    /// Whether any is from a Secret, and so can change while the spec does not.
    pub fn come_from_objects(&self) -> bool {
        self.0.iter().any(|input| input.origin.is_some())
    }

    /// Whether showing this value would redact a part of it.
    pub(super) fn hides_any_of(&self, value: &Value, place: &Place<'_>) -> bool {
        self.show(value, place).to_string().contains(REDACTED)
    }

    /// Also hides the values of `other`.
    pub fn extend(&mut self, other: &Self) {
        let new = other.0.iter().filter(|input| self.0.iter().all(|known| known.value != input.value));
        self.0.extend(new.cloned().collect::<Vec<_>>());
    }

    /// Also hides what `message` holds in fields marked secret, such as the values that an update sends back.
    pub fn extend_from(&mut self, kind: &LoadedKind, message: &DynamicMessage) {
        take_secrets(&mut message.clone(), &Place::root(kind), &mut |value| {
            let text = value.as_str().or_else(|| str::from_utf8(value.as_bytes()?).ok());
            if let Some(text) = text.filter(|text| self.0.iter().all(|known| known.value != *text)) {
                self.0.push(SecretInput { path: None, value: text.to_owned(), origin: None });
            }
        });
    }

    /// `text` without the secrets, in the spellings that services echo them in.
    pub fn scrub(&self, text: &str) -> String {
        let mut spellings: Vec<String> = Vec::new();
        for SecretInput { value, .. } in &self.0 {
            let quoted = Json::from(value.as_str()).to_string();
            let escaped = quoted[1..quoted.len() - 1].to_owned();
            spellings.extend([value.trim().to_owned(), escaped, BASE64_STANDARD.encode(value)]);
        }
        spellings.retain(|spelling| !spelling.is_empty());
        spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        // NUL stands in until the end, so that no secret is found inside the word that replaces another.
        let marked = spellings.iter().fold(text.replace('\0', ""), |text, spelling| text.replace(spelling, "\0"));
        marked.replace('\0', REDACTED)
    }

    /// A value as proto JSON, with each secret redacted.
    pub(super) fn show(&self, value: &Value, place: &Place<'_>) -> Json {
        let hidden = place.secret || self.0.iter().any(|input| input.path.as_ref() == Some(&place.path));
        match value {
            Value::List(items) => items.iter().map(|item| self.show(item, place)).collect(),
            Value::Map(entries) => {
                let sorted: BTreeMap<_, _> = entries.iter().collect();
                sorted.into_iter().map(|(key, item)| (key_text(key), self.show(item, place))).collect()
            }
            Value::Message(message) if !is_opaque(&message.descriptor()) => {
                let member = |(field, value): (prost_reflect::FieldDescriptor, _)| {
                    (field.json_name().to_owned(), self.show(value, &place.field(&field)))
                };
                message.fields().map(member).collect()
            }
            _ if hidden => REDACTED.into(),
            Value::String(text) if self.0.iter().any(|input| input.value == *text) => REDACTED.into(),
            _ => message::to_json(value, &place.kind),
        }
    }

    /// A resource as proto JSON, with each secret redacted.
    pub fn show_resource(&self, kind: &LoadedKind, resource: &DynamicMessage) -> Json {
        self.show(&Value::Message(resource.clone()), &Place::root(kind))
    }
}

/// The resource less its fields that are marked secret.
pub fn without_secrets(kind: &LoadedKind, resource: &DynamicMessage) -> DynamicMessage {
    let mut resource = resource.clone();
    take_secrets(&mut resource, &Place::root(kind), &mut |_| {});
    resource
}

fn take_secrets(message: &mut DynamicMessage, place: &Place<'_>, taken: &mut dyn FnMut(&Value)) {
    place.remove_fields(message, &mut |place, value| {
        if place.secret {
            for_each_leaf(value, taken);
        }
        place.secret
    });
}

fn for_each_leaf(value: &Value, visit: &mut dyn FnMut(&Value)) {
    match value {
        Value::Message(message) => message.fields().for_each(|(_, value)| for_each_leaf(value, visit)),
        Value::List(items) => items.iter().for_each(|item| for_each_leaf(item, visit)),
        Value::Map(entries) => entries.values().for_each(|item| for_each_leaf(item, visit)),
        _ => visit(value),
    }
}
