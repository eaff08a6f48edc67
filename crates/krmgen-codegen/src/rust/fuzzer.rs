//! The fuzzer's declarations of a kind.

use krmgen_kind::fuzzer::Role;
use krmgen_model::Kind;
use quote::quote;

use super::ident;
use crate::Error;

pub fn emit(kind: &Kind) -> Result<String, Error> {
    let roles = kind.roles.iter().map(|(field, role)| {
        if let Role::Unimplemented(category) = role {
            let category = ident(&format!("{category:?}"));
            return quote!(fields.unimplemented(#field, fuzzer::Category::#category););
        }
        let method = ident(&format!("{role:?}").to_lowercase());
        quote!(fields.#method(#field);)
    });
    let limits = kind.limits.iter().map(|(field, limit)| {
        let limit = ident(&format!("{limit:?}"));
        quote!(fields.limit(#field, fuzzer::Limit::#limit);)
    });
    let file = quote! {
        //! What each field of the message is for. The round-trip tests hold the mappers to it.
        use krmgen_kind::fuzzer;

        pub fn declare(fields: &mut fuzzer::Fuzzer) {
            #(#roles)*
            #(#limits)*
        }
    };
    super::render("a fuzzer", &file)
}
