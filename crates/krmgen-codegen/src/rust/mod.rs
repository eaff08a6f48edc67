//! The emitters of Rust. They build tokens, so that text from a proto or a config can only ever be a literal.

pub mod fuzzer;
pub mod mapper;
pub mod modules;
pub mod pb;
pub mod standalone;
pub mod types;

use std::collections::HashSet;

use krmgen_model::naming;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use crate::{Error, MARK, failed};

/// Formats a file. rustfmt leaves it alone, so the output does not depend on its version or settings.
pub fn render(artifact: &str, tokens: &TokenStream) -> Result<String, Error> {
    let file = syn::parse2(quote!(#![cfg_attr(rustfmt, rustfmt::skip)] #tokens)).map_err(failed(artifact))?;
    let text = prettyplease::unparse(&file).replace("\n}\n", "\n}\n\n");
    Ok(format!("// {MARK}\n{}\n", text.trim_end()))
}

/// An identifier for `word`, escaped as prost-build does it.
pub fn ident(word: &str) -> Ident {
    match word {
        "" | "_" | "self" | "Self" | "super" | "crate" | "extern" => Ident::new(&format!("{word}_"), Span::call_site()),
        _ if naming::is_rust_keyword(word) => Ident::new_raw(word, Span::call_site()),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) => Ident::new(&format!("_{word}"), Span::call_site()),
        _ => Ident::new(word, Span::call_site()),
    }
}

/// Names that stay distinct whatever is done to their case and underscores.
#[derive(Default)]
pub struct Namespace(HashSet<String>);

impl Namespace {
    pub fn claim(&mut self, wanted: &str) -> String {
        let plain = wanted.to_lowercase().replace(['_', '-'], "");
        let wanted =
            if plain.starts_with(|c: char| c.is_ascii_alphabetic()) { wanted.to_owned() } else { format!("x{wanted}") };
        let plain = wanted.to_lowercase().replace(['_', '-'], "");
        format!("{wanted}{}", &naming::claim(&mut self.0, &plain)[plain.len()..])
    }

    /// Like [`Self::claim`], for a type, which must not hide one that generated code and derives rely on.
    pub fn claim_type(&mut self, wanted: &str) -> String {
        const PRELUDE: [&str; 12] = [
            "option", "result", "box", "string", "vec", "default", "self", "from", "into", "tryfrom", "clone",
            "btreemap",
        ];
        let hides = PRELUDE.contains(&wanted.to_lowercase().replace('_', "").as_str());
        self.claim(&format!("{wanted}{}", if hides { "Message" } else { "" }))
    }
}
