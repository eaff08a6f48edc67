//! What a service does to the message of one resource. Nothing here holds state.

mod checks;
mod defaults;
mod lifecycle;
mod mask;
mod merge;
mod patch;
mod vacancy;
mod view;

use krmgen_definition::{Definition, FieldRules, Input};
use krmgen_kind::ResourceName;
pub use lifecycle::Phase;
pub use patch::{Patch, Tampering};
use prost_reflect::{DynamicMessage, FieldDescriptor, MessageDescriptor};

use crate::fields;

pub struct Kind {
    pub definition: Definition,
    pub message: MessageDescriptor,
}

impl Kind {
    fn rules(&self, path: &str, field: &FieldDescriptor) -> &FieldRules {
        self.definition.rules.of(path, field)
    }

    /// Whether `path` holds the name, a part of it, or a token such as the etag, which no edit sets.
    fn is_bookkeeping(&self, path: &str) -> bool {
        self.definition.identity.fields.contains_key(path) || self.definition.tokens().any(|token| token == path)
    }

    /// Whether resources exist without being created.
    pub fn is_implicit(&self) -> bool {
        self.definition.methods.exists_by_itself
    }

    pub fn set_name(&self, message: &mut DynamicMessage, name: &ResourceName) {
        let parent = name.parent();
        for (path, input) in &self.definition.identity.fields {
            let text = match input {
                Input::Name => Some(name.to_string()),
                Input::Id => Some(name.id().to_owned()),
                Input::Parent => parent.as_ref().map(ToString::to_string),
                Input::Variable(variable) => name.get(variable).map(str::to_owned),
                Input::Text(wording) => wording.usual.fill(|word| self.word(word, name)),
                _ => None,
            };
            if let Some(text) = text {
                fields::set_text(message, path, &text);
            }
        }
    }

    /// The value of a word in a text that is made from the name.
    fn word(&self, word: &str, name: &ResourceName) -> Option<String> {
        self.definition.identity.word(word, Some(name), name.parent().as_ref())
    }

    /// Clears every field, at any depth, whose rules `unwanted` picks.
    pub fn strip(&self, message: &mut DynamicMessage, unwanted: fn(&FieldRules) -> bool) {
        fields::walk(message, "", &mut |message, field, path| {
            if unwanted(self.rules(path, field)) {
                message.clear_field(field);
            }
            true
        });
    }
}
