//! What a part changes in its document, and how several such edits become one write.

use std::collections::HashMap;
use std::sync::OnceLock;

use krmgen_kind::ResourceName;
use krmgen_kind::call::{CallError, Code};
use prost_reflect::{DynamicMessage, MapKey, ReflectMessage, Value};

use crate::iam::{self, Policy, Rewrite};
use crate::message::{self, message_to_json};
use crate::plan::differ_in_project_spelling;

/// A document as it was read.
pub struct Contents {
    pub message: DynamicMessage,
    policy: OnceLock<Policy>,
}

impl Contents {
    pub fn new(message: DynamicMessage) -> Self {
        Self { message, policy: OnceLock::new() }
    }

    pub fn policy(&self) -> &Policy {
        self.policy.get_or_init(|| Policy::of(&self.message))
    }
}

pub enum Edit {
    Element(Box<ElementEdit>),
    Policy(iam::Change),
}

/// Where an element is in its document.
#[derive(Clone)]
pub struct Slot {
    pub field: String,
    pub key: String,
    pub id: String,
    pub merged: bool,
}

pub struct ElementEdit {
    pub slot: Slot,
    pub change: ElementChange,
}

pub enum ElementChange {
    Add(DynamicMessage),
    /// It fails as a conflict unless the element is still as it was read.
    Replace {
        read: DynamicMessage,
        with: DynamicMessage,
    },
    Remove,
}

impl Slot {
    /// Whether a field of the element holds its id.
    pub fn has_key(&self) -> bool {
        !self.key.is_empty()
    }

    /// Whether the list is one of strings, and has its id or a name that ends in that.
    pub fn is_named_in(&self, document: &DynamicMessage) -> bool {
        let Some((_, Value::List(names))) = message::get(document, &self.field) else { return false };
        names.iter().filter_map(Value::as_str).any(|name| name.rsplit('/').next() == Some(&self.id))
    }

    /// Its key as the map spells it. One that is a name may have come back with its project's number.
    fn key_among(&self, entries: &HashMap<MapKey, Value>) -> MapKey {
        let own = MapKey::String(ResourceName::relative(&self.id).to_owned());
        let is_respelt = |key: &&MapKey| key.as_str().is_some_and(|key| differ_in_project_spelling(key, &self.id));
        entries.keys().filter(is_respelt).min().filter(|_| !entries.contains_key(&own)).cloned().unwrap_or(own)
    }

    fn entry<'m>(&self, entries: &'m HashMap<MapKey, Value>) -> Option<&'m DynamicMessage> {
        let entry = entries.get(&self.key_among(entries))?.as_message();
        entry.filter(|entry| !self.merged || entry.fields().next().is_some() || entry.unknown_fields().next().is_some())
    }

    pub fn holds(&self, element: &DynamicMessage) -> bool {
        // A key of zero is not set.
        let unset = || element.get_field_by_name(&self.key).filter(|key| key.as_str().is_none()).map(|_| "0".into());
        message::text(element, &self.key).or_else(unset).is_some_and(|id| id == self.id)
    }

    pub fn find(&self, document: &DynamicMessage) -> Option<DynamicMessage> {
        let (_, list) = message::get(document, &self.field)?;
        if let Value::Map(entries) = &list {
            return self.entry(entries).cloned();
        }
        list.as_list()?.iter().filter_map(Value::as_message).find(|element| self.holds(element)).cloned()
    }
}

impl ElementEdit {
    fn apply(&self, document: &mut DynamicMessage) -> Result<(), CallError> {
        let Slot { field, id, .. } = &self.slot;
        if let Some(entries) = entries_at(document, field) {
            return self.apply_to_map(entries);
        }
        let list =
            message::holder(document, field).and_then(|(holder, list)| holder.get_field_mut(&list).as_list_mut());
        let list = list.ok_or_else(|| CallError::new(Code::Internal, format!("the document has no list `{field}`")))?;
        let refusal = |code, what| Err(CallError::new(code, format!("{id:?} in `{field}` {what}")));
        let is_same = |item: &Value, read| item.as_message().map(message_to_json) == Some(message_to_json(read));
        match (&self.change, list.iter().position(|item| item.as_message().is_some_and(|it| self.slot.holds(it)))) {
            (ElementChange::Add(element), None) => list.push(Value::Message(element.clone())),
            (ElementChange::Add(_), Some(_)) => return refusal(Code::AlreadyExists, "exists already"),
            (ElementChange::Replace { read, with }, Some(index)) if is_same(&list[index], read) => {
                list[index] = Value::Message(with.clone());
            }
            (ElementChange::Replace { .. }, _) => return refusal(Code::Aborted, "has changed since it was read"),
            (ElementChange::Remove, Some(index)) => drop(list.remove(index)),
            (ElementChange::Remove, None) => return refusal(Code::NotFound, "does not exist"),
        }
        Ok(())
    }

    fn apply_to_map(&self, entries: &mut HashMap<MapKey, Value>) -> Result<(), CallError> {
        let (Slot { field, id, merged, .. }, key) = (&self.slot, self.slot.key_among(entries));
        let refusal = |code, what| Err(CallError::new(code, format!("{id:?} in `{field}` {what}")));
        let new = match (&self.change, self.slot.entry(entries)) {
            (ElementChange::Add(element), None) => Some(element.clone()),
            (ElementChange::Add(_), Some(_)) => return refusal(Code::AlreadyExists, "exists already"),
            (ElementChange::Replace { read, with }, Some(old)) if message_to_json(old) == message_to_json(read) => {
                Some(with.clone())
            }
            (ElementChange::Replace { .. }, _) => return refusal(Code::Aborted, "has changed since it was read"),
            (ElementChange::Remove, Some(old)) => merged.then(|| DynamicMessage::new(old.descriptor())),
            (ElementChange::Remove, None) => return refusal(Code::NotFound, "does not exist"),
        };
        entries.remove(&key);
        entries.extend(new.map(|new| (key, Value::Message(new))));
        Ok(())
    }
}

fn entries_at<'m>(document: &'m mut DynamicMessage, path: &str) -> Option<&'m mut HashMap<MapKey, Value>> {
    let (holder, field) = message::holder(document, path)?;
    holder.get_field_mut(&field).as_map_mut()
}

/// Leaves in each map that the service merges only the entries that have changed, so that no other client's is undone.
fn trim_merged(read: &DynamicMessage, body: &mut DynamicMessage, edits: &[&Edit]) {
    for edit in edits {
        if let Edit::Element(edit) = edit
            && edit.slot.merged
            && let Some((_, Value::Map(before))) = message::get(read, &edit.slot.field)
            && let Some(entries) = entries_at(body, &edit.slot.field)
        {
            entries.retain(|key, entry| before.get(key) != Some(entry));
        }
    }
}

impl Edit {
    /// Whether the error of a write that held this edit says that it is to blame.
    pub fn is_named_in(&self, error: &str) -> bool {
        matches!(self, Self::Policy(change) if change.add.iter().any(|entry| entry.is_named_in(error)))
    }
}

/// The document to write with its mask, or None if it would be as it is. Fails with the index of an edit that cannot
/// be made.
pub fn apply(read: &Contents, edits: &[&Edit]) -> Result<Option<Rewrite>, (usize, CallError)> {
    let (mut body, mut mask, mut changes) = (None, Vec::new(), Vec::new());
    for (index, edit) in edits.iter().enumerate() {
        match edit {
            Edit::Policy(change) => changes.push(change),
            Edit::Element(edit) => {
                edit.apply(body.get_or_insert_with(|| read.message.clone())).map_err(|error| (index, error))?;
                mask.extend((!mask.contains(&edit.slot.field)).then(|| edit.slot.field.clone()));
            }
        }
    }
    // A document is a policy or holds elements, never both.
    if changes.is_empty() {
        if let Some(body) = &mut body {
            trim_merged(&read.message, body, edits);
        }
        return Ok(body.map(|body| (body, mask)));
    }
    iam::apply((&read.message, read.policy()), &changes).map_err(|(index, entry)| {
        (index, CallError::new(Code::InvalidArgument, format!("this service's policies cannot hold {entry}")))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::cloud::transport::rest::json::decode;
    use crate::cloud::transport::testing::compile;

    /// The map that is written when the entry of `projects/p/a` is removed, and one for `b` is added.
    fn written(merged: bool) -> Json {
        let pool = compile("message Seat { int32 row = 1; } message Hall { map<string, Seat> seats = 1; }");
        let message = |name, json| decode(&pool.get_message_by_name(name).unwrap(), json).unwrap();
        let edit = |id: &str, change| {
            let slot = Slot { field: "seats".into(), key: String::new(), id: id.into(), merged };
            Edit::Element(ElementEdit { slot, change }.into())
        };
        let read = Contents::new(message("Hall", json!({"seats": {"projects/7/a": {"row": 1}, "other": {"row": 2}}})));
        let added = edit("b", ElementChange::Add(message("Seat", json!({"row": 3}))));
        let (body, _) = apply(&read, &[&edit("projects/p/a", ElementChange::Remove), &added]).unwrap().unwrap();
        message_to_json(&body)["seats"].clone()
    }

    #[test]
    fn a_list_of_strings_names_a_part_by_its_whole_last_segment() {
        let hall = compile("message Hall { repeated string guests = 1; }").get_message_by_name("Hall").unwrap();
        let hall = decode(&hall, json!({"guests": ["ada", "towns/east/people/joann"]})).unwrap();
        let is_named = |id: &str| {
            Slot { field: "guests".into(), key: String::new(), id: id.into(), merged: false }.is_named_in(&hall)
        };
        assert_eq!(["ada", "joann", "ann", "east"].map(is_named), [true, true, false, false]);
    }

    #[test]
    fn a_map_is_written_whole_unless_the_service_merges_it() {
        assert_eq!(written(false), json!({"b": {"row": 3}, "other": {"row": 2}}));
        assert_eq!(written(true), json!({"b": {"row": 3}, "projects/7/a": {}}));
    }
}
