//! What is sent for the fields that a spec leaves out of a new message.

use std::time::SystemTime;

use krmgen_definition::{Container, Input, fill_default};
use prost_reflect::{DynamicMessage, FieldDescriptor, ReflectMessage, Value};

use super::given::Given;
use super::place::Place;
use super::{Location, container_of, rotation};
use crate::catalog::LoadedKind;
use crate::message::{self, other_arms, top_field};

pub struct Defaults<'a> {
    pub kind: &'a LoadedKind,
    pub location: &'a Location,
    pub given: &'a Given,
    pub now: SystemTime,
}

impl Defaults<'_> {
    /// Completes `message`, which lies at `holder` and is new to the resource, and the messages in it.
    pub fn fill(&self, message: &mut DynamicMessage, holder: &Place<'_>) {
        if !self.kind.definition.rules.any(|rules| rules.create_default.is_some() || rules.advances_by.is_some()) {
            return;
        }
        for field in message.descriptor().fields() {
            let place = holder.field(&field);
            if let Some(default) = place.rules.create_default.as_ref()
                && self.is_open(message, &field, holder)
                && let Ok(value) = fill_default(default, &|word| self.word(word))
            {
                // The generator has checked that it fits.
                message::set_json(message, field.name(), value);
            }
        }
        rotation::schedule(message, holder, self.now);
        for (field, value) in message.fields_mut() {
            self.fill_value(value, &holder.field(&field));
        }
    }

    pub fn fill_value(&self, value: &mut Value, place: &Place<'_>) {
        for (place, message) in place.messages_in(value) {
            self.fill(message, &place);
        }
    }

    /// Whether the spec says nothing of a field, and sets none that rules it out.
    fn is_open(&self, message: &DynamicMessage, field: &FieldDescriptor, holder: &Place<'_>) -> bool {
        let place = holder.field(field);
        let excludes = |one: &Place<'_>, other: &FieldDescriptor| {
            one.rules.excludes.iter().any(|path| top_field(path) == other.name())
        };
        let rules_it_out = |set: FieldDescriptor| {
            set == *field
                || other_arms(field).contains(&set)
                || excludes(&place, &set)
                || excludes(&holder.field(&set), field)
        };
        // `""` and `*_UNSPECIFIED` in an enum ask for nothing, whereas `false` and `0` are values.
        let is_given = self.given.is_blank(&place.exact) && place.kind.as_enum().is_none();
        // An enum's first value may be a real one.
        let first = place.kind.as_enum().map(|values| values.default_value().name().to_owned());
        let is_first = first.is_some_and(|it| !it.ends_with("UNSPECIFIED") && self.given.is_word(&place.exact, &it));
        !is_given && !is_first && !message.fields().any(|(set, _)| rules_it_out(set))
    }

    /// None if this form of the name has no such part, or the service has yet to assign it.
    fn word(&self, word: &str) -> Option<String> {
        let container = || -> Option<(Container, &str)> {
            let scope = self.location.scope()?;
            let (container, variable) = container_of(scope.pattern())?;
            Some((container, scope.get(variable)?))
        };
        let input = match word {
            "container" => return container().map(|(container, id)| format!("{}/{id}", container.collection())),
            "containerKind" => {
                let (first, rest) = container()?.0.singular().split_at(1);
                return Some(first.to_uppercase() + rest);
            }
            "name" => Input::Name,
            "parent" => Input::Parent,
            "id" => Input::Id,
            variable => Input::Variable(variable.to_owned()),
        };
        self.location.text_for(&input).map(str::to_owned)
    }
}
