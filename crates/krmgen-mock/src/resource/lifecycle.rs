//! The fields that a service maintains: times, uid, tokens, state, and the mark of a tombstone.

use krmgen_definition::Derivation;
use krmgen_kind::ResourceName;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind as Type, ReflectMessage, Value};

use super::Kind;
use crate::{fields, project_number, stable};

/// 2025-01-01. A resource's clock starts there, and gains a second with each of its revisions.
const EPOCH: i64 = 1_735_689_600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Creating,
    Ready,
    Deleting,
}

impl Phase {
    /// The enum values that can stand for it, best first.
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Creating => &["CREATING", "PROVISIONING", "PENDING"],
            Self::Deleting => &["DELETING"],
            Self::Ready => &[
                "ACTIVE",
                "READY",
                "RUNNING",
                "ENABLED",
                "AVAILABLE",
                "SUCCEEDED",
                "CREATED",
                "COMPLETED",
                "OK",
                "RUNNABLE",
            ],
        }
    }
}

impl Kind {
    /// Marks `message` as this revision of the resource.
    pub fn stamp(&self, message: &mut DynamicMessage, name: &ResourceName, revision: u32) {
        self.set_name(message, name);
        self.fill_stated_values(message, name);
        for (field, rules) in &self.definition.rules.0 {
            if let Some(Derivation::Like(shown)) = &rules.derived {
                let sent = fields::get(message, field).cloned();
                fields::set(message, shown, None);
                sent.inspect(|sent| fields::set_alike(message, shown, sent));
            }
        }
        let seed = [name.as_str(), &revision.to_string()];
        if self.is_output("create_time") && !message.has_field_by_name("create_time") {
            set_time(message, "create_time", revision);
        }
        if self.is_output("uid") && !message.has_field_by_name("uid") {
            fields::set_text(message, "uid", &stable::uuid(&seed));
        }
        let usual = || self.is_output("update_time").then_some("update_time");
        if let Some(field) = self.definition.update_time.as_deref().or_else(usual) {
            set_time(message, field, revision);
        }
        for path in self.definition.tokens() {
            let field = fields::descriptor(&self.message, path);
            let wrapped = field.as_ref().and_then(fields::singular_message).and_then(|held| held.get_field(1));
            let is_text = wrapped.or(field).is_some_and(|field| matches!(field.kind(), Type::String | Type::Bytes));
            // Each has a value of its own, so that none passes for another.
            let is_main = self.definition.etag.as_ref() == Some(path);
            let text = if is_main { stable::number(&seed) } else { stable::number(&[seed[0], seed[1], path]) };
            fields::set_text(message, path, &if is_text { text } else { revision.to_string() });
        }
    }

    /// Fills the unset fields for which config has a value.
    fn fill_stated_values(&self, message: &mut DynamicMessage, name: &ResourceName) {
        for (field, rules) in &self.definition.rules.0 {
            let Some(text) = rules.mock_value.as_ref().filter(|_| !message.has_field_by_name(field)) else { continue };
            let value = text.fill(|word| match word {
                "selfName" => Some(name.to_string()),
                "number" => Some(stable::number(&[name.as_str()])),
                // Under a folder or an organization, that of the container stands in.
                "projectNumber" => name.as_str().split('/').nth(1).map(project_number),
                _ => self.word(word, name).or_else(|| fields::text(message, word)),
            });
            if let Some(value) = value {
                fields::set_text(message, field, &value);
            }
        }
    }

    fn is_output(&self, name: &str) -> bool {
        self.message.get_field_by_name(name).is_some_and(|field| self.rules(name, &field).output_only)
    }

    fn state_fields(&self) -> impl Iterator<Item = FieldDescriptor> {
        self.message.fields().filter(|field| {
            let name = field.name();
            (name == "state" || name == "status" || name.ends_with("_state"))
                && self.is_output(name)
                && field.kind().as_enum().is_some()
                && fields::arms(field).is_none()
        })
    }

    pub fn has_state(&self, message: &DynamicMessage) -> bool {
        self.state_fields().any(|field| message.has_field(&field))
    }

    /// An enum with no word for the phase keeps its value, except that it is cleared once ready.
    pub fn set_phase(&self, message: &mut DynamicMessage, phase: Phase) {
        for field in self.state_fields() {
            let Type::Enum(values) = field.kind() else { continue };
            let named = |word: &&str| {
                let prefixed = |name: &str| name.ends_with(&format!("_{word}")) && !name.contains("NOT_");
                let exact = values.get_value_by_name(word);
                exact.or_else(|| values.values().find(|value| prefixed(value.name())))
            };
            let value = phase.words().iter().find_map(named).map(|value| Value::EnumNumber(value.number()));
            if value.is_some() || phase == Phase::Ready {
                fields::set(message, field.name(), value);
            }
        }
    }

    pub fn is_tombstone(&self, message: &DynamicMessage) -> bool {
        self.definition.methods.soft_delete.as_ref().is_some_and(|soft| match soft.values.as_slice() {
            [] => fields::get(message, &soft.field).is_some(),
            values => fields::text(message, &soft.field).is_some_and(|value| values.contains(&value)),
        })
    }

    pub fn bury(&self, message: &mut DynamicMessage, revision: u32) {
        let Some(soft) = &self.definition.methods.soft_delete else { return };
        match soft.values.first() {
            Some(value) => fields::set_text(message, &soft.field, value),
            None if is_timestamp(message, &soft.field) => set_time(message, &soft.field, revision),
            None => fields::set_text(message, &soft.field, "true"),
        }
    }

    pub fn revive(&self, message: &mut DynamicMessage) {
        if let Some(soft) = &self.definition.methods.soft_delete {
            fields::set(message, &soft.field, None);
        }
        self.set_phase(message, Phase::Ready);
    }
}

fn is_timestamp(message: &DynamicMessage, path: &str) -> bool {
    let held = fields::descriptor(&message.descriptor(), path).and_then(|field| fields::singular_message(&field));
    held.is_some_and(|held| held.full_name() == "google.protobuf.Timestamp")
}

fn set_time(message: &mut DynamicMessage, path: &str, revision: u32) {
    let seconds = EPOCH + i64::from(revision);
    if is_timestamp(message, path) {
        fields::set(message, &format!("{path}.seconds"), Some(Value::I64(seconds)));
    } else {
        // A number takes the first, and a string the second.
        fields::set_text(message, path, &seconds.to_string());
        fields::set_text(message, path, &prost_types::Timestamp { seconds, nanos: 0 }.to_string());
    }
}
