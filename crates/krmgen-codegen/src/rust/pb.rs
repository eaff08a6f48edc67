//! The prost messages of a service: only those reached, in one flat module.
//!
//! They cross to the runtime as bytes, so their Rust names are free. prost-build is handed one made-up proto3 file in
//! which every name is already distinct, and so never meets a clash, a package tree or proto2.

use std::collections::{BTreeMap, HashMap};

use heck::{ToSnakeCase, ToUpperCamelCase};
use krmgen_model::schema::{Leaf, element_kind};
use krmgen_model::{Kind, naming};
use proc_macro2::{Ident, TokenStream};
use prost_build::Module;
use prost_reflect::{DescriptorPool, EnumDescriptor, FieldDescriptor, MessageDescriptor};
use prost_types::field_descriptor_proto::Label;
use prost_types::{
    DescriptorProto, EnumDescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
    MessageOptions, OneofDescriptorProto,
};
use quote::quote;

use super::{Namespace, ident};
use crate::{Error, failed};

/// The messages and enums of a service, and what they are called in Rust.
#[derive(Default)]
pub struct Messages {
    structs: BTreeMap<String, MessageDescriptor>,
    enums: BTreeMap<String, EnumDescriptor>,
    /// By the full name of a message, enum, field or oneof.
    names: HashMap<String, String>,
}

/// How a prost struct holds a field.
pub enum Slot {
    Plain(Ident),
    Optional(Ident),
    /// The struct's field, and the variant in it.
    Arm(Ident, TokenStream),
}

impl Messages {
    pub fn of(kinds: &[&Kind]) -> Self {
        let mut all = Self::default();
        for kind in kinds {
            all.reach(&kind.message);
            for method in kind.methods.iter().filter(|_| kind.config.has_hooks) {
                all.reach(&method.input());
                all.reach(&method.output());
            }
            kind.create_receipts().iter().filter(|_| kind.config.has_hooks).for_each(|receipt| all.reach(receipt));
        }
        let is_own = |package: &str| kinds.iter().any(|kind| kind.message.package_name() == package);
        let messages = all.structs.values().map(|message| (message.package_name(), message.full_name()));
        let mut types: Vec<_> = messages.chain(all.enums.values().map(|e| (e.package_name(), e.full_name()))).collect();
        types.sort_by_key(|(package, name)| (!is_own(package), name.matches('.').count(), *name));
        let mut namespace = Namespace::default();
        for (package, name) in types {
            let api = package.rsplit('.').find(|segment| !naming::is_version(segment)).filter(|_| !is_own(package));
            let wanted = format!("{}.{}", api.unwrap_or_default(), &name[package.len()..]).to_upper_camel_case();
            all.names.insert(name.to_owned(), namespace.claim_type(&wanted));
        }
        for message in all.structs.values() {
            let mut namespace = Namespace::default();
            // prost gives an enum field accessors, and those of another field must not have the same names.
            for field in message.fields().filter(|field| element_kind(field).as_enum().is_some()) {
                for verb in ["set", "push", "get", "insert"] {
                    namespace.claim(&format!("{verb}_{}", field.name()));
                }
            }
            let fields = message.fields().map(|field| (field.full_name().to_owned(), field.name().to_owned()));
            let oneofs = message.oneofs().filter(|oneof| !oneof.is_synthetic());
            for (full_name, name) in
                fields.chain(oneofs.map(|oneof| (oneof.full_name().to_owned(), oneof.name().to_owned())))
            {
                all.names.insert(full_name, namespace.claim(&name));
            }
        }
        all
    }

    fn reach(&mut self, message: &MessageDescriptor) {
        let is_leaf = Leaf::of(&prost_reflect::Kind::Message(message.clone())).is_some();
        if is_leaf
            || !message.is_map_entry() && self.structs.insert(message.full_name().into(), message.clone()).is_some()
        {
            return;
        }
        for field in message.fields().filter(|field| !field.is_group()) {
            match field.kind() {
                prost_reflect::Kind::Message(inner) => self.reach(&inner),
                prost_reflect::Kind::Enum(inner) => drop(self.enums.insert(inner.full_name().to_owned(), inner)),
                _ => {}
            }
        }
    }

    fn name<'a>(&'a self, full_name: &'a str) -> &'a str {
        self.names.get(full_name).map_or_else(|| full_name.rsplit('.').next().unwrap_or_default(), String::as_str)
    }

    /// The Rust type of a message. That of a map's entry is `map::Entry`.
    pub fn rust_type(&self, message: &MessageDescriptor) -> TokenStream {
        if message.is_map_entry() {
            let [key, value] =
                [message.map_entry_key_field(), message.map_entry_value_field()].map(|f| self.value_type(&f));
            return quote!(map::Entry<#key, #value>);
        }
        let name = ident(&self.name(message.full_name()).to_upper_camel_case());
        quote!(pb::#name)
    }

    fn value_type(&self, field: &FieldDescriptor) -> TokenStream {
        match (Leaf::of(&field.kind()), field.kind()) {
            (Some(Leaf::String), _) => quote!(String),
            (Some(Leaf::Bool), _) => quote!(bool),
            (Some(Leaf::Int32 | Leaf::Enum(_)), _) => quote!(i32),
            (Some(Leaf::Int64), _) => quote!(i64),
            (Some(Leaf::Uint32), _) => quote!(u32),
            (Some(Leaf::Uint64), _) => quote!(u64),
            (Some(Leaf::Float), _) => quote!(f32),
            (Some(Leaf::Double), _) => quote!(f64),
            (None, prost_reflect::Kind::Message(message)) => self.rust_type(&message),
            (Some(leaf), prost_reflect::Kind::Message(message)) if leaf != Leaf::Bytes => {
                let name = ident(message.name());
                quote!(prost_types::#name)
            }
            _ => quote!(Vec<u8>),
        }
    }

    pub fn slot(&self, field: &FieldDescriptor) -> Slot {
        let own = self.name(field.full_name());
        match field.containing_oneof().filter(|oneof| !oneof.is_synthetic()) {
            Some(oneof) => {
                let module = ident(&self.name(field.parent_message().full_name()).to_snake_case());
                let holder = self.name(oneof.full_name());
                let (enumeration, variant) = (ident(&holder.to_upper_camel_case()), ident(&own.to_upper_camel_case()));
                Slot::Arm(ident(&holder.to_snake_case()), quote!(pb::#module::#enumeration::#variant))
            }
            None if is_optional(field) => Slot::Optional(ident(&own.to_snake_case())),
            None => Slot::Plain(ident(&own.to_snake_case())),
        }
    }

    pub fn emit(&self) -> Result<String, Error> {
        let file = FileDescriptorProto {
            name: Some("pb.proto".to_owned()),
            syntax: Some("proto3".to_owned()),
            message_type: self.structs.values().map(|message| self.flat_message(message)).collect(),
            enum_type: self.enums.values().map(|enumeration| self.flat_enum(enumeration)).collect(),
            ..FileDescriptorProto::default()
        };
        // prost-build looks into the well-known types to see what can be `Copy`.
        let well_known = ["timestamp", "duration", "field_mask", "struct", "wrappers"]
            .map(|name| DescriptorPool::global().get_file_by_name(&format!("google/protobuf/{name}.proto")));
        let others = well_known.into_iter().flatten().map(|file| file.file_descriptor_proto().clone());
        let own = Module::from_parts(["pb"]);
        let requests = others.map(|file| (Module::from_parts(["unused"]), file)).chain([(own.clone(), file)]);
        let mut config = prost_build::Config::new();
        config.btree_map(["."]).retain_enum_prefix().format(false);
        let code = config.generate(requests.collect()).map_err(failed("prost's messages"))?.remove(&own);
        let code: TokenStream = code.unwrap_or_default().parse().map_err(failed("prost's messages"))?;
        let lints = quote! {
            //! The messages that the kinds reach. Nested ones, and those of other packages, carry their scope in their name.
            #![allow(clippy::enum_variant_names, clippy::large_enum_variant, clippy::upper_case_acronyms)]
            #![allow(clippy::wrong_self_convention, clippy::should_implement_trait, clippy::len_without_is_empty)]
        };
        super::render("prost's messages", &quote!(#lints #code))
    }

    fn flat_message(&self, message: &MessageDescriptor) -> DescriptorProto {
        let name = self.name(message.full_name());
        let oneofs: Vec<_> = message.oneofs().filter(|oneof| !oneof.is_synthetic()).collect();
        let mut flat = DescriptorProto { name: Some(name.to_owned()), ..DescriptorProto::default() };
        for oneof in &oneofs {
            flat.oneof_decl
                .push(OneofDescriptorProto { name: Some(self.name(oneof.full_name()).into()), options: None });
        }
        for field in message.fields().filter(|field| !field.is_group()) {
            let mut flat_field = self.flat_field(&field);
            let oneof = oneofs.iter().position(|oneof| Some(oneof) == field.containing_oneof().as_ref());
            flat_field.oneof_index = oneof.and_then(|index| index.try_into().ok());
            flat_field.proto3_optional = Some(oneof.is_none() && is_optional(&field));
            if let (prost_reflect::Kind::Message(entry), true) = (field.kind(), field.is_map()) {
                let entry_name = format!("MapEntry{}", field.number());
                flat_field.type_name = Some(format!(".{name}.{entry_name}"));
                flat.nested_type.push(DescriptorProto {
                    name: Some(entry_name),
                    field: entry.fields().map(|part| self.flat_field(&part)).collect(),
                    options: Some(MessageOptions { map_entry: Some(true), ..MessageOptions::default() }),
                    ..DescriptorProto::default()
                });
            }
            flat.field.push(flat_field);
        }
        flat
    }

    fn flat_field(&self, field: &FieldDescriptor) -> FieldDescriptorProto {
        let original = field.field_descriptor_proto();
        let type_name = match field.kind() {
            prost_reflect::Kind::Message(message) => Some(message.full_name().to_owned()),
            prost_reflect::Kind::Enum(enumeration) => Some(enumeration.full_name().to_owned()),
            _ => None,
        };
        FieldDescriptorProto {
            name: Some(self.name(field.full_name()).to_owned()),
            number: original.number,
            label: Some(if field.is_list() || field.is_map() { Label::Repeated } else { Label::Optional } as i32),
            r#type: original.r#type,
            type_name: type_name.map(|full_name| format!(".{}", self.names.get(&full_name).unwrap_or(&full_name))),
            ..FieldDescriptorProto::default()
        }
    }

    fn flat_enum(&self, enumeration: &EnumDescriptor) -> EnumDescriptorProto {
        let mut namespace = Namespace::default();
        let value = |value: &EnumValueDescriptorProto| EnumValueDescriptorProto {
            name: Some(namespace.claim(value.name())),
            number: value.number,
            options: None,
        };
        EnumDescriptorProto {
            name: Some(self.name(enumeration.full_name()).to_owned()),
            value: enumeration.enum_descriptor_proto().value.iter().map(value).collect(),
            ..EnumDescriptorProto::default()
        }
    }
}

fn is_optional(field: &FieldDescriptor) -> bool {
    field.supports_presence() && !field.parent_message().is_map_entry()
}
