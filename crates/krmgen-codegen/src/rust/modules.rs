//! What ties a service's files together. The `mod` lines are text, since rustfmt must follow them to the user's files.

use krmgen_model::Kind;
use quote::quote;

use super::types::Names;
use crate::{Error, MARK};

fn generated_module(visibility: &str, name: &str, file: &str) -> String {
    format!("#[path = \"{file}.generated.rs\"]\n{visibility}mod {name};\n")
}

/// A service's `lib.rs`.
pub fn service(kinds: &[&Kind]) -> String {
    let mut items = vec![format!("// {MARK}\n"), generated_module("pub ", "pb", "pb")];
    items.extend(kinds.iter().map(|kind| format!("pub mod {};\n", kind.config.module)));
    items.extend(kinds.iter().any(|kind| kind.config.has_shared_code).then(|| "mod shared;\n".to_owned()));
    items.push("static DESCRIPTORS: &[u8] = include_bytes!(\"descriptors.generated.binpb\");\n".to_owned());
    items.join("\n")
}

/// A kind's `mod.rs`.
pub fn kind(kind: &Kind) -> String {
    let mut items = vec![
        format!("// {MARK}\n#![allow(clippy::module_inception)]\n"),
        generated_module("pub ", "types", "types"),
        generated_module("pub ", "mappers", "mapper"),
        generated_module("", "fuzzer", "fuzzer"),
        generated_module("", "kind", "kind"),
    ];
    items.extend(kind.config.has_hooks.then(|| "mod hooks;\n".to_owned()));
    items.extend(kind.config.has_mapper.then(|| "mod mapper;\n".to_owned()));
    items.push("pub use kind::KIND;\n".to_owned());
    items.join("\n")
}

/// The implementation of `Kind`.
pub fn kind_impl(kind: &Kind, names: &Names) -> Result<String, Error> {
    let krmgen_definition::Definition { group, version, kind: name, plural, .. } = &kind.definition;
    let [spec, status] = [(kind.schema.spec, quote!(Spec)), (kind.schema.status, quote!(Status))].map(|(id, part)| {
        let (to_proto, from_proto) = (names.mapper(id, "to_proto"), names.mapper(id, "from_proto"));
        quote!(Part::#part => &TypedMapper { part: Part::#part, to_proto: mappers::#to_proto, from_proto: mappers::#from_proto })
    });
    let hooks = kind.config.has_hooks.then(|| {
        quote! {
            fn hooks(&self) -> Option<&'static dyn krmgen_kind::hooks::ErasedHooks> {
                Some(&super::hooks::Hooks)
            }
        }
    });
    let file = quote! {
        //! The kind, as the runtime sees it.
        use krmgen_kind::fuzzer::Fuzzer;
        use krmgen_kind::{Kind, Mapper, Names, Part, TypedMapper};
        use super::mappers;

        pub static KIND: Generated = Generated;

        pub struct Generated;

        impl Kind for Generated {
            fn names(&self) -> Names {
                Names { group: #group, version: #version, kind: #name, plural: #plural }
            }
            fn definition(&self) -> &'static str {
                include_str!("definition.generated.json")
            }
            fn descriptors(&self) -> &'static [u8] {
                crate::DESCRIPTORS
            }
            fn mapper(&self, part: Part) -> &dyn Mapper {
                match part { #spec, #status }
            }
            fn fuzzer(&self) -> Fuzzer {
                let mut fields = Fuzzer::new();
                super::fuzzer::declare(&mut fields);
                fields
            }
            #hooks
        }
    };
    super::render("a kind", &file)
}
