//! The descriptors that a service needs at run time: only what its kinds reach, with options and without comments.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use krmgen_definition::find_method;
use krmgen_model::Kind;
use prost::Message;
use prost_reflect::{DynamicMessage, FileDescriptor, MessageDescriptor};

use crate::{Error, MARK, failed};

/// The options that the runtime and the mock read.
const READ_OPTIONS: &[&str] = &[
    "google.api.http",
    "google.api.routing",
    "google.api.field_behavior",
    "google.api.resource",
    "google.longrunning.operation_info",
];

pub fn emit(kinds: &[&Kind]) -> Result<Vec<u8>, Error> {
    let mut reached = Reached::default();
    for kind in kinds {
        reached.message(&kind.message);
        kind.create_receipts().iter().chain(&kind.packed).for_each(|message| reached.message(message));
        let waits = kind.definition.waits().filter_map(|name| find_method(kind.message.parent_pool(), name));
        for method in kind.methods.iter().cloned().chain(waits) {
            let file = method.parent_file();
            reached.names.extend([method.full_name().to_owned(), method.parent_service().full_name().to_owned()]);
            for message in [method.input(), method.output()] {
                reached.import(&file, &message.parent_file());
                reached.message(&message);
            }
            reached.options(&method.options());
        }
    }
    let mut set = FileSet { mark: format!(" {MARK} "), files: Vec::new() };
    for (file, imports) in reached.files.values().filter(|(file, _)| file.package_name() != "google.protobuf") {
        let mut raw = RawFile::decode(file.encode_to_vec().as_slice()).map_err(failed("descriptors"))?;
        raw.imports = imports.iter().cloned().collect();
        reached.shake_file(&mut raw);
        set.files.push(raw);
    }
    // A `FileDescriptorSet` ignores the mark as an unknown field. Put first, it reads as the file's first line.
    let mark = FileSet { mark: std::mem::take(&mut set.mark), files: Vec::new() };
    Ok([mark.encode_to_vec(), set.encode_to_vec()].concat())
}

#[derive(Default)]
struct Reached {
    names: HashSet<String>,
    files: BTreeMap<String, (FileDescriptor, BTreeSet<String>)>,
}

impl Reached {
    fn import(&mut self, from: &FileDescriptor, to: &FileDescriptor) {
        for file in [from, to] {
            self.files.entry(file.name().to_owned()).or_insert_with(|| (file.clone(), BTreeSet::new()));
        }
        if let Some((_, imports)) = self.files.get_mut(from.name()).filter(|_| from != to) {
            imports.insert(to.name().to_owned());
        }
    }

    fn message(&mut self, message: &MessageDescriptor) {
        if self.names.insert(message.full_name().to_owned()) {
            let file = message.parent_file();
            self.import(&file, &file);
            self.options(&message.options());
            for field in message.fields() {
                self.options(&field.options());
                self.kind(&file, &field.kind());
            }
        }
    }

    fn kind(&mut self, from: &FileDescriptor, kind: &prost_reflect::Kind) {
        if let Some(message) = kind.as_message() {
            self.import(from, &message.parent_file());
            self.message(message);
        } else if let Some(enumeration) = kind.as_enum() {
            self.import(from, &enumeration.parent_file());
            self.names.insert(enumeration.full_name().to_owned());
        }
    }

    fn options(&mut self, options: &DynamicMessage) {
        for (extension, _) in
            options.extensions().filter(|(extension, _)| READ_OPTIONS.contains(&extension.full_name()))
        {
            if self.names.insert(extension.full_name().to_owned()) {
                self.import(&extension.parent_file(), &extension.containing_message().parent_file());
                self.kind(&extension.parent_file(), &extension.kind());
            }
        }
    }

    fn has(&self, scope: &str, name: &str) -> bool {
        self.names.contains(&qualified(scope, name))
    }

    fn shake_file(&self, file: &mut RawFile) {
        let package = &file.package;
        file.messages.retain_mut(|message| self.shake_message(package, message));
        file.enums.retain(|enumeration| self.has(package, &enumeration.name));
        file.extensions.retain(|extension| self.has(package, extension.name()));
        file.services.retain_mut(|service| {
            let scope = qualified(package, &service.name);
            service.methods.retain(|method| self.has(&scope, &method.name));
            !service.methods.is_empty()
        });
    }

    /// Whether any of the message is needed. One that is only the scope of another keeps no fields.
    fn shake_message(&self, scope: &str, message: &mut RawMessage) -> bool {
        let name = qualified(scope, &message.name);
        message.messages.retain_mut(|nested| self.shake_message(&name, nested));
        message.enums.retain(|enumeration| self.has(&name, &enumeration.name));
        if !self.names.contains(&name) {
            (message.fields, message.oneofs, message.options) = Default::default();
        }
        self.names.contains(&name) || !message.messages.is_empty() || !message.enums.is_empty()
    }
}

fn qualified(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") }
}

// The parts of descriptor.proto that are kept. Options stay bytes, since prost-types would drop their extensions.

#[derive(Message)]
struct FileSet {
    #[prost(message, repeated, tag = 1)]
    files: Vec<RawFile>,
    #[prost(string, tag = 4)]
    mark: String,
}

#[derive(Message)]
struct RawFile {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(string, tag = 2)]
    package: String,
    #[prost(string, repeated, tag = 3)]
    imports: Vec<String>,
    #[prost(message, repeated, tag = 4)]
    messages: Vec<RawMessage>,
    #[prost(message, repeated, tag = 5)]
    enums: Vec<RawEnum>,
    #[prost(message, repeated, tag = 6)]
    services: Vec<RawService>,
    #[prost(message, repeated, tag = 7)]
    extensions: Vec<prost_types::FieldDescriptorProto>,
    #[prost(string, tag = 12)]
    syntax: String,
}

#[derive(Message)]
struct RawMessage {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(bytes = "vec", repeated, tag = 2)]
    fields: Vec<Vec<u8>>,
    #[prost(message, repeated, tag = 3)]
    messages: Vec<RawMessage>,
    #[prost(message, repeated, tag = 4)]
    enums: Vec<RawEnum>,
    #[prost(bytes = "vec", tag = 7)]
    options: Vec<u8>,
    #[prost(bytes = "vec", repeated, tag = 8)]
    oneofs: Vec<Vec<u8>>,
}

#[derive(Message)]
struct RawEnum {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(bytes = "vec", repeated, tag = 2)]
    values: Vec<Vec<u8>>,
    #[prost(bytes = "vec", tag = 3)]
    options: Vec<u8>,
}

#[derive(Message)]
struct RawService {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(message, repeated, tag = 2)]
    methods: Vec<RawMethod>,
}

#[derive(Message)]
struct RawMethod {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(string, tag = 2)]
    input: String,
    #[prost(string, tag = 3)]
    output: String,
    #[prost(bytes = "vec", tag = 4)]
    options: Vec<u8>,
}
