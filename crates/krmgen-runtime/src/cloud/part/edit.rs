//! What a part changes in its document, and how several such edits become one write.

use std::sync::OnceLock;

use krmgen_kind::call::{CallError, Code};
use prost_reflect::{DynamicMessage, Value};

use crate::iam::{self, Policy, Rewrite};
use crate::message::{self, message_to_json};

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
    pub fn holds(&self, element: &DynamicMessage) -> bool {
        // A key of zero is not set.
        let unset = || element.get_field_by_name(&self.key).filter(|key| key.as_str().is_none()).map(|_| "0".into());
        message::text(element, &self.key).or_else(unset).is_some_and(|id| id == self.id)
    }

    pub fn find(&self, document: &DynamicMessage) -> Option<DynamicMessage> {
        let (_, list) = message::get(document, &self.field)?;
        list.as_list()?.iter().filter_map(Value::as_message).find(|element| self.holds(element)).cloned()
    }
}

impl ElementEdit {
    fn apply(&self, document: &mut DynamicMessage) -> Result<(), CallError> {
        let Slot { field, id, .. } = &self.slot;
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
        return Ok(body.map(|body| (body, mask)));
    }
    iam::apply((&read.message, read.policy()), &changes).map_err(|(index, entry)| {
        (index, CallError::new(Code::InvalidArgument, format!("this service's policies cannot hold {entry}")))
    })
}
