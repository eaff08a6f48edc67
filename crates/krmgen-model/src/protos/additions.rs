//! What config adds to the protos as they are compiled: its `addedFields`, and the APIs of methods that it names.

use std::collections::BTreeMap;

use prost_reflect::FieldDescriptor;
use prost_types::FieldDescriptorProto;
use prost_types::field_descriptor_proto::{Label, Type};
use protox::file::{File, FileResolver};

use crate::config::{AddedField, AddedType, Config};

/// Added fields get the last numbers that protobuf allows. A converted REST API has hashes for numbers, of any size.
pub const FIRST_NUMBER: u32 = (1 << 29) - 64;

/// Fields that are copied from a request get the numbers just before those.
pub(super) const FIRST_INFERRED: u32 = FIRST_NUMBER - 1024;

/// Whether the field was copied from a request.
pub fn is_inferred(field: &FieldDescriptor) -> bool {
    (FIRST_INFERRED..FIRST_NUMBER).contains(&field.number())
}

#[derive(Clone, Default)]
pub struct Additions {
    /// By the full name of their message.
    fields: BTreeMap<String, BTreeMap<String, AddedField>>,
    methods: Vec<String>,
}

impl Additions {
    pub fn of(config: &Config) -> Self {
        let mut all = Self::default();
        for kind in &config.kinds {
            let (added, methods) = (&kind.settings.added_fields, &kind.settings.methods);
            all.fields.entry(kind.message.clone()).or_default().extend(added.clone());
            all.methods.extend(added.values().filter_map(|field| Some(field.read.as_ref()?.name.clone())));
            all.methods.extend(methods.routes.iter().map(|route| &route.name).chain(&methods.extra).cloned());
        }
        all.fields.retain(|_, fields| !fields.is_empty());
        all
    }

    /// The methods that may lie in another package than any kind's message.
    pub fn methods(&self) -> impl Iterator<Item = &str> {
        self.methods.iter().map(String::as_str)
    }

    /// Gives the files of `resolver` with the fields added.
    pub fn around<R: FileResolver>(&self, resolver: R) -> Adding<R> {
        Adding { additions: self.clone(), resolver }
    }
}

pub struct Adding<R> {
    additions: Additions,
    resolver: R,
}

impl<R: FileResolver> FileResolver for Adding<R> {
    fn open_file(&self, name: &str) -> Result<File, protox::Error> {
        let file = self.resolver.open_file(name)?;
        let package = file.file_descriptor_proto().package();
        let added_to =
            |message: &str| self.additions.fields.get(format!("{package}.{message}").trim_start_matches('.'));
        let is_affected = file.file_descriptor_proto().message_type.iter().any(|it| added_to(it.name()).is_some());
        // A file that is compiled already would lose its options here. A pass reports that the fields are missing.
        if !is_affected || file.source().is_none() {
            return Ok(file);
        }
        let mut edited = file.file_descriptor_proto().clone();
        for message in &mut edited.message_type {
            for ((name, config), number) in added_to(message.name()).into_iter().flatten().zip(FIRST_NUMBER..) {
                if is_field_name(name) && !message.field.iter().any(|own| own.name() == name) {
                    message.field.push(declare(name, &config.field_type, number));
                }
            }
        }
        Ok(File::from_file_descriptor_proto(edited))
    }
}

fn is_field_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
}

fn declare(name: &str, field_type: &AddedType, number: u32) -> FieldDescriptorProto {
    let (label, r#type, type_name) = match field_type {
        AddedType::String => (Label::Optional, Type::String, None),
        AddedType::Bytes => (Label::Optional, Type::Bytes, None),
        AddedType::Boolean => (Label::Optional, Type::Bool, None),
        AddedType::Strings => (Label::Repeated, Type::String, None),
        AddedType::Message(name) => (Label::Optional, Type::Message, Some(name.clone())),
        AddedType::Messages(name) => (Label::Repeated, Type::Message, Some(name.clone())),
    };
    FieldDescriptorProto {
        name: Some(name.to_owned()),
        number: number.try_into().ok(),
        label: Some(label.into()),
        r#type: Some(r#type.into()),
        type_name,
        ..FieldDescriptorProto::default()
    }
}
