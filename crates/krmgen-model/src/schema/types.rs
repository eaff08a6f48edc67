//! Picks the KRM type of one field.

use krmgen_definition::{ObjectId, Reference, Source};
use prost_reflect::{FieldDescriptor, Kind};

use super::builder::{Builder, Mode, Site};
use super::{Field, JsonType, Leaf, Mapping, Object, Origin, Type, element_kind};
use crate::config::{EntriesConfig, RefConfig, ShownAs};
use crate::diagnostic::{Diagnostic, suggest};
use crate::naming;
use crate::protos::annotations;

impl Site<'_> {
    pub(super) fn refuse(&self, setting: &str, needs: &str) -> Diagnostic {
        let cause = format!("`{setting}` needs {needs}, and `{}` is not", self.field.name());
        self.place.clone().says(cause, "remove the setting, or put it on another field")
    }
}

impl Builder<'_> {
    pub(super) fn field_type(&mut self, site: &Site<'_>) -> Result<Type, Diagnostic> {
        let (field, config) = (site.field, site.config);
        let is_singular = !field.is_list() && !field.is_map();
        let boxed = |builder: &mut Self| builder.element_type(site, config.item_type).map(Box::new);
        match (config.shown_as, &config.entries) {
            _ if !config.choices.is_empty() => Ok(Type::List(Box::new(Type::Object(self.choices(site)?)))),
            (_, Some(entries)) if field.is_map() => Ok(Type::Entries(self.entries(site, entries)?)),
            (_, Some(_)) => Err(site.refuse("entries", "a map")),
            (Some(ShownAs::List), _) if is_singular => Ok(Type::Wrapped(boxed(self)?)),
            (Some(ShownAs::Single), _) if field.is_list() => Ok(Type::Single(boxed(self)?)),
            (Some(ShownAs::Single), _) => Err(site.refuse("type: single", "a repeated field")),
            (_, _) if is_singular && config.item_type.is_some() => Err(site.refuse("itemType", "a list or a map")),
            (shown_as, _) if is_singular => self.element_type(site, shown_as),
            (Some(_), _) => Err(site.refuse("type", "a singular field (elements take `itemType`)")),
            (None, _) if field.is_map() => Ok(Type::Map(boxed(self)?)),
            (None, _) => Ok(Type::List(boxed(self)?)),
        }
    }

    fn element_type(&mut self, site: &Site<'_>, shown_as: Option<ShownAs>) -> Result<Type, Diagnostic> {
        let kind = element_kind(site.field);
        let (Kind::Message(message), None) = (&kind, Leaf::of(&kind)) else {
            if site.config.unwrap.is_some() {
                return Err(site.refuse("unwrap", "a message"));
            }
            return self.leaf_type(site, site.field, shown_as);
        };
        if let Some(name) = &site.config.unwrap {
            let is_leaf = |field: &FieldDescriptor| !field.is_list() && Leaf::of(&field.kind()).is_some();
            let inner = message.get_field_by_name(name).filter(is_leaf).ok_or_else(|| {
                let known = message.fields().filter(is_leaf).map(|field| field.name().to_owned());
                site.place
                    .clone()
                    .says(format!("{} has no singular scalar `{name}`", message.name()), suggest(name, known))
            })?;
            return Ok(Type::Unwrapped(inner.clone(), Box::new(self.leaf_type(site, &inner, shown_as)?)));
        }
        match shown_as {
            _ if site.config.reference.is_some() => Err(site.refuse("ref", "a string (a message takes `unwrap` too)")),
            None => Ok(Type::Object(self.object(message, site.mode, site.at.clone()))),
            Some(ShownAs::Json) => Ok(Type::ProtoJson(message.clone())),
            Some(ShownAs::String) if site.config.manual == Some(true) => Ok(Type::Leaf(Leaf::String)),
            Some(ShownAs::Boolean) if !site.field.is_list() && !site.field.is_map() => Ok(Type::Presence),
            Some(_) => Err(site.refuse("type", "a scalar")),
        }
    }

    fn leaf_type(
        &self,
        site: &Site<'_>,
        field: &FieldDescriptor,
        shown_as: Option<ShownAs>,
    ) -> Result<Type, Diagnostic> {
        let config = site.config;
        let leaf = Leaf::of(&element_kind(field)).ok_or_else(|| site.refuse("type", "a scalar"))?;
        let declared = annotations::reference_type(field).filter(|to| to != "*" && leaf == Leaf::String);
        let is_plain = shown_as.is_some() || config.expand.is_some() || site.rules.secret || site.mode != Mode::Spec;
        let reference = match &config.reference {
            Some(switch) => switch.on(),
            None => declared.as_ref().filter(|_| !is_plain && !field.is_map()).map(|_| RefConfig::default()),
        };
        if (reference.is_some() || config.expand.is_some()) && leaf != Leaf::String {
            return Err(site.refuse(if reference.is_some() { "ref" } else { "expand" }, "a string"));
        }
        if let Some(reference) = reference {
            let inferred = declared.and_then(|to| self.targets.of_type(&to, &self.kind.service));
            return Ok(Type::Reference(self.targets.reference(&reference, inferred, &site.place)?));
        }
        if let Some(pattern) = &config.expand {
            let expand = Some(crate::targets::pattern(pattern, &site.place)?);
            return Ok(Type::Name(Reference { expand, ..Reference::default() }));
        }
        let json_type = match (shown_as, &leaf) {
            (None, Leaf::String) if site.rules.secret => return Ok(Type::Secret(leaf)),
            (None, Leaf::Bytes) if site.rules.secret => return Ok(Type::Secret(Leaf::Text)),
            (None, _) | (Some(ShownAs::Json), Leaf::Struct | Leaf::Value | Leaf::ListValue) => {
                return Ok(Type::Leaf(leaf));
            }
            (Some(ShownAs::Text), Leaf::Bytes) => return Ok(Type::Leaf(Leaf::Text)),
            (Some(ShownAs::String), _) => JsonType::String,
            (Some(ShownAs::Integer), _) => JsonType::Integer,
            (Some(ShownAs::Number), _) => JsonType::Number,
            (Some(ShownAs::Boolean), _) => JsonType::Boolean,
            (Some(ShownAs::Text), _) => return Err(site.refuse("type: text", "bytes")),
            (Some(_), _) => return Err(site.refuse("type", "a message")),
        };
        match (leaf.json_type(), json_type) {
            (usual, shown) if usual == shown => Ok(Type::Leaf(leaf)),
            _ if leaf.can_be_shown_as(json_type) => Ok(Type::Retyped(leaf, json_type)),
            _ => Err(site.refuse("type", "a field whose values that type can hold")),
        }
    }

    fn choices(&mut self, site: &Site<'_>) -> Result<ObjectId, Diagnostic> {
        if !site.field.is_list() || site.field.kind() != Kind::String || site.rules.secret {
            return Err(site.refuse("choices", "a list of strings that are not secret"));
        }
        let mut fields = Vec::new();
        for choice in &site.config.choices {
            if !naming::is_field_name(&choice.name) {
                let cause = format!("`{}` is not a name for a field", choice.name);
                return Err(site.place.clone().says(cause, "use letters and digits, as in `displayName`"));
            }
            let ty = match &choice.reference {
                Some(config) => Type::Reference(self.targets.reference(config, None, &site.place)?),
                None => Type::Leaf(Leaf::String),
            };
            fields.push(Field::new(&choice.name, Origin::Other(Source::Beside), ty, ""));
        }
        let name = naming::singular(site.field.name());
        Ok(self.schema.add(Object { name, fields, is_choice: true, ..Object::default() }))
    }

    fn entries(&mut self, site: &Site<'_>, names: &EntriesConfig) -> Result<ObjectId, Diagnostic> {
        let Kind::Message(entry) = site.field.kind() else { return Err(site.refuse("entries", "a map")) };
        let (key, value) = (entry.map_entry_key_field(), entry.map_entry_value_field());
        let mapped = |name: &str, field: &FieldDescriptor, ty| {
            Field::new(
                name,
                Origin::Proto(Mapping { path: vec![field.clone()], is_named: true, ..Mapping::default() }),
                ty,
                "",
            )
        };
        let key_type = match &names.reference {
            Some(_) if key.kind() != Kind::String => return Err(site.refuse("entries.ref", "a map with string keys")),
            Some(config) => Type::Reference(self.targets.reference(config, None, &site.place)?),
            None => Type::Leaf(Leaf::of(&key.kind()).unwrap_or(Leaf::String)),
        };
        let mut fields = vec![mapped(&names.key, &key, key_type)];
        match (self.element_type(site, site.config.item_type)?, &names.value) {
            (Type::Object(inner), None) => fields.extend(self.schema.fields_through(&value, inner)),
            (ty, name) => fields.push(mapped(name.as_deref().unwrap_or("value"), &value, ty)),
        }
        Ok(self.schema.add(Object { name: entry.name().to_owned(), message: Some(entry), fields, ..Object::default() }))
    }
}

impl Leaf {
    /// Whether `type` can show this as another scalar.
    pub(crate) fn can_be_shown_as(&self, shown: JsonType) -> bool {
        match (self.json_type(), shown) {
            (JsonType::String, _) => *self == Self::String,
            (JsonType::Any, _) => false,
            (_, JsonType::String) | (JsonType::Number | JsonType::Unsigned, JsonType::Integer) => true,
            (_, JsonType::Number) => matches!(self, Self::Int32 | Self::Uint32),
            _ => false,
        }
    }
}
