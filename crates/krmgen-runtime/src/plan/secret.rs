//! Secret inputs: reading them, and keeping them out of all that people see.

use std::collections::{BTreeMap, HashSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use krmgen_definition::{Input, names_a_credential};
use krmgen_kind::FieldError;
use prost_reflect::{DynamicMessage, ReflectMessage, Value};
use serde_json::{Value as Json, json};

use super::place::Place;
use super::position::{At, Proto, object_name, string_members};
use super::redaction::{REDACTED, redact};
use super::{Blocked, Reason};
use crate::catalog::LoadedKind;
use crate::k8s::{Object, ObjectKey, Snapshot, json_at};
use crate::message::{self, is_opaque, join, key_text};

const MOST: usize = 1000;
/// A shorter value under such a key is likely to be a flag, and would hide that word everywhere.
const SHORTEST_BY_KEY: usize = 8;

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
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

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
        let known: HashSet<_> = self.0.iter().map(|known| &known.value).collect();
        let new: Vec<_> = other.0.iter().filter(|input| !known.contains(&input.value)).cloned().collect();
        self.0.extend(new);
    }

    /// Each secret is looked for in all that is shown, so their number is limited.
    pub(super) fn check_count(&self) -> Result<(), Blocked> {
        if self.0.len() > MOST {
            return Err(Blocked::at("spec", format!("holds more than {MOST} secret values; give fewer")));
        }
        Ok(())
    }

    /// Also hides what `message` holds in fields marked secret, such as the values that an update sends back.
    pub fn extend_from(&mut self, kind: &LoadedKind, message: &DynamicMessage) {
        let mut known: HashSet<_> = self.0.iter().map(|known| known.value.clone()).collect();
        let mut hide = |value: &Value| {
            // What is no text can be echoed only in base64.
            let of_bytes = |bytes| str::from_utf8(bytes).map_or_else(|_| BASE64_STANDARD.encode(bytes), str::to_owned);
            let text = value.as_str().map(str::to_owned).or_else(|| Some(of_bytes(value.as_bytes()?)));
            if let Some(value) = text.filter(|text| known.insert(text.clone())) {
                self.0.push(SecretInput { path: None, value, origin: None });
            }
        };
        take_secrets(&mut message.clone(), &Place::root(kind), &mut hide);
        message.fields().for_each(|(_, value)| for_each_credential_in_maps(value, &mut hide));
    }

    /// Also hides the request options in `spec` whose names suggest a credential.
    pub(super) fn extend_from_options(&mut self, kind: &LoadedKind, spec: &Json) {
        let methods = &kind.definition.methods;
        let inputs = methods.create.iter().chain(&methods.update).flat_map(|method| &method.request);
        for (_, input) in inputs.filter(|(field, _)| names_a_credential(field)) {
            if let Input::Spec(path) = input
                && let Some(value) = json_at(spec, path).and_then(Json::as_str)
            {
                self.0.push(SecretInput { path: None, value: value.to_owned(), origin: None });
            }
        }
    }

    /// `text` without the secrets, in the spellings that services echo them in.
    pub fn scrub(&self, text: &str) -> String {
        redact(text, self.0.iter().map(|input| input.value.as_str()))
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
            _ => self.without_known(message::to_json(value, &place.kind)),
        }
    }

    /// Free-form JSON has no fields that could be marked.
    fn without_known(&self, json: Json) -> Json {
        match json {
            Json::String(text) if self.0.iter().any(|input| input.value == text) => REDACTED.into(),
            Json::Array(items) => items.into_iter().map(|item| self.without_known(item)).collect(),
            Json::Object(members) => members.into_iter().map(|(key, item)| (key, self.without_known(item))).collect(),
            other => other,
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

/// Visits the texts under keys such as `DB_PASSWORD`, in maps and in free-form JSON.
fn for_each_credential_in_maps(value: &Value, visit: &mut dyn FnMut(&Value)) {
    match value {
        Value::Message(message) => message.fields().for_each(|(_, value)| for_each_credential_in_maps(value, visit)),
        Value::List(items) => items.iter().for_each(|item| for_each_credential_in_maps(item, visit)),
        Value::Map(entries) => {
            for (key, item) in entries {
                let in_json = item.as_message().and_then(|json| json.get_field_by_name("string_value"));
                let text = in_json.as_deref().unwrap_or(item);
                if text.as_str().is_some_and(|text| text.len() >= SHORTEST_BY_KEY)
                    && key.as_str().is_some_and(names_a_credential)
                {
                    visit(text);
                }
                for_each_credential_in_maps(item, visit);
            }
        }
        _ => {}
    }
}

fn for_each_leaf(value: &Value, visit: &mut dyn FnMut(&Value)) {
    match value {
        Value::Message(message) => message.fields().for_each(|(_, value)| for_each_leaf(value, visit)),
        Value::List(items) => items.iter().for_each(|item| for_each_leaf(item, visit)),
        Value::Map(entries) => entries.values().for_each(|item| for_each_leaf(item, visit)),
        _ => visit(value),
    }
}
