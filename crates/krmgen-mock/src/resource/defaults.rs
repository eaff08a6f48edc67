//! Server defaults: in each message, the first enum, the first number and the first string that may have one.

use prost_reflect::{DynamicMessage, FieldDescriptor, Kind as Type};

use super::Kind;
use crate::fields;

impl Kind {
    pub fn fill_defaults(&self, message: &mut DynamicMessage) {
        fields::walk(message, "", &mut |message, field, path| {
            let prefix = path.rsplit_once('.').map_or("", |(prefix, _)| prefix);
            if !message.has_field(field)
                && let Some(default) = self.default_of(field, prefix)
            {
                let is_rival = |other: &FieldDescriptor| {
                    self.default_of(other, prefix).is_some() && family(&other.kind()) == family(&field.kind())
                };
                if field.parent_message().fields().find(is_rival).as_ref() == Some(field) {
                    fields::set_text(message, field.name(), &default);
                }
            }
            let rules = self.rules(path, field);
            !rules.output_only && !rules.unreadable
        });
    }

    fn default_of(&self, field: &FieldDescriptor, prefix: &str) -> Option<String> {
        let path = fields::join(prefix, field.name());
        let rules = self.rules(&path, field);
        let definition = &self.definition;
        let exempt = rules.required
            || rules.output_only
            || rules.unreadable
            || rules.secret
            || rules.resource_name
            || rules.added
            || rules.mock_value.is_some()
            || self.shows_existence(&path)
            // With no create, nobody could ever choose another value.
            || (rules.immutable && self.is_implicit())
            // Where one method creates and replaces, a second call would take away what the first was given.
            || definition.methods.create.as_ref().zip(definition.methods.update.as_ref()).is_some_and(|(a, b)| a.name == b.name)
            || field.is_list()
            || fields::arms(field).is_some()
            || self.is_bookkeeping(&path)
            // Shared types such as dates and money give zero a meaning.
            || field.parent_message().package_name() != self.message.package_name()
            || definition.methods.soft_delete.as_ref().is_some_and(|soft| soft.field == path)
            || definition.rules.0.values().any(|list| list.list_key.iter().any(|key| key == field.name()));
        match field.kind() {
            _ if exempt => None,
            Type::Bool | Type::Bytes | Type::Message(_) => None,
            Type::Enum(values) => values.values().find(|value| value.number() != 0).map(|v| v.name().to_owned()),
            Type::String => Some("default".to_owned()),
            _ => Some("1".to_owned()),
        }
    }
}

fn family(kind: &Type) -> &'static str {
    match kind {
        Type::Enum(_) => "enum",
        Type::String => "string",
        _ => "number",
    }
}
