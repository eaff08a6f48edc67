//! Laying an update over a stored resource.

use std::collections::HashMap;

use prost::Message;
use prost_reflect::{DynamicMessage, ReflectMessage, Value};
use tonic::Status;

use super::Kind;
use crate::faults::Injected;
use crate::fields;

pub struct Patch {
    /// Without output-only fields.
    pub body: DynamicMessage,
    pub paths: Vec<String>,
    /// Whether no mask named the paths. The body's unknown fields then replace the stored ones.
    pub whole: bool,
    /// The body as JSON, if it is a merge patch. It then changes only what it holds of `paths`.
    pub merge: Option<serde_json::Value>,
    /// The path of a list of names that it sets, even if that is an output.
    pub names: Option<String>,
}

impl Patch {
    pub fn apply(&self, kind: &Kind, old: &DynamicMessage) -> DynamicMessage {
        let mut new = old.clone();
        let merged = self.merge.as_ref().map(|json| {
            let mut merged = old.clone();
            kind.merge(&mut merged, &self.body, json, "");
            merged
        });
        for path in self.paths.iter().filter(|path| !kind.is_bookkeeping(path)) {
            fields::copy(merged.as_ref().unwrap_or(&self.body), &mut new, path);
            if kind.definition.rules.0.get(path).is_some_and(|rules| rules.append_only) {
                fields::set(&mut new, path, Some(appended(old, &self.body, path)));
            }
        }
        if self.whole {
            new.take_unknown_fields().for_each(drop);
            let mut unknown = Vec::new();
            self.body.unknown_fields().for_each(|field| field.encode(&mut unknown));
            new.merge(unknown.as_slice()).expect("fields that were just decoded decode again");
        }
        self.keep_unsendable(kind, old, &mut new, "");
        if let Some(path) = &self.names {
            fields::copy(&self.body, &mut new, path);
        }
        new
    }

    /// Puts back what a client cannot send again: output-only fields, and immutable ones that it cannot read.
    fn keep_unsendable(&self, kind: &Kind, old: &DynamicMessage, new: &mut DynamicMessage, prefix: &str) {
        for (field, value) in old.fields() {
            let path = fields::join(prefix, field.name());
            let rules = kind.rules(&path, &field);
            let named = !self.whole && self.paths.contains(&path);
            let taken = fields::arms(&field).is_some_and(|arms| arms.iter().any(|arm| new.has_field(arm)));
            if !new.has_field(&field) {
                if !taken && (rules.output_only || (rules.unreadable && !named && kind.is_frozen(&path))) {
                    new.set_field(&field, value.clone());
                }
            } else if let (Value::Message(old), Value::Message(new)) = (value, new.get_field_mut(&field)) {
                self.keep_unsendable(kind, old, new, &path);
            }
        }
    }
}

/// The steps so far, and then those that are sent. One that has been taken already is skipped. In a map, the entries
/// that are sent replace their own, and an empty one removes it.
fn appended(old: &DynamicMessage, sent: &DynamicMessage, path: &str) -> Value {
    if fields::descriptor(&old.descriptor(), path).is_some_and(|field| field.is_map()) {
        let maps = [old, sent].into_iter().filter_map(|it| fields::get(it, path)?.as_map().cloned());
        let mut entries: HashMap<_, _> = maps.flatten().collect();
        entries.retain(|_, entry| entry.as_message().is_none_or(|entry| entry.encoded_len() > 0));
        return Value::Map(entries);
    }
    let [taken, sent] = [old, sent].map(|it| fields::get(it, path).and_then(Value::as_list).unwrap_or_default());
    Value::List(taken.iter().chain(sent.iter().filter(|step| !taken.contains(step))).cloned().collect())
}

impl Kind {
    /// Whether the field at `path`, or one above it, is immutable.
    fn is_frozen(&self, path: &str) -> bool {
        fields::descriptor(&self.message, path).is_some_and(|field| self.rules(path, &field).immutable)
            || path.rsplit_once('.').is_some_and(|(parent, _)| self.is_frozen(parent))
    }
}

/// What faults make the service store in place of what it accepted.
#[derive(Default)]
pub struct Tampering {
    ignored: Vec<String>,
    rewritten: Vec<(String, Option<Value>)>,
}

impl Tampering {
    pub fn new(kind: &Kind, faults: &Injected) -> Result<Self, Status> {
        let unfit = |path: &str, cause: &str| {
            Status::internal(format!("a fault cannot change {path} in {}: {cause}", kind.message.full_name()))
        };
        let known = |path: &String| match fields::descriptor(&kind.message, path) {
            Some(_) => Ok(path.clone()),
            None => Err(unfit(path, "there is no such proto path")),
        };
        let mut tampering = Self::default();
        for fault in faults.iter() {
            for path in &fault.ignore {
                tampering.ignored.push(known(path)?);
            }
            for (path, value) in &fault.rewrite {
                let path = known(path)?;
                let json = path.rsplit('.').fold(value.clone(), |inner, name| serde_json::json!({ name: inner }));
                let holder = DynamicMessage::deserialize(kind.message.clone(), json);
                let value = fields::get(&holder.map_err(|error| unfit(&path, &error.to_string()))?, &path).cloned();
                tampering.rewritten.push((path, value));
            }
        }
        Ok(tampering)
    }

    pub fn apply(&self, old: Option<&DynamicMessage>, new: &mut DynamicMessage) {
        let blank = DynamicMessage::new(new.descriptor());
        for path in &self.ignored {
            fields::copy(old.unwrap_or(&blank), new, path);
        }
        for (path, value) in &self.rewritten {
            fields::set(new, path, value.clone());
        }
    }
}
