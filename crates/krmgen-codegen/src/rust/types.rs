//! The KRM types of a kind.

use std::collections::HashSet;

use heck::ToSnakeCase;
use krmgen_definition::ObjectId;
use krmgen_model::schema::{JsonType, Schema, Type};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Namespace, ident};
use crate::Error;

/// What each object and its fields are called in Rust.
pub struct Names {
    pub types: Vec<Ident>,
    pub fields: Vec<Vec<Ident>>,
}

impl Names {
    pub fn of(schema: &Schema) -> Self {
        Self::within(schema, Namespace::default())
    }

    /// The same, beside the names that `types` holds already.
    pub fn within(schema: &Schema, mut types: Namespace) -> Self {
        let fields = schema.objects.iter().map(|object| {
            let mut fields = Namespace::default();
            object.fields.iter().map(|field| ident(&fields.claim(&field.name.to_snake_case()))).collect()
        });
        Self {
            types: schema.objects.iter().map(|o| ident(&types.claim_type(&o.name))).collect(),
            fields: fields.collect(),
        }
    }

    /// The mapper function of an object, for `to_proto` or `from_proto`.
    pub fn mapper(&self, id: ObjectId, direction: &str) -> Ident {
        ident(&format!("{}_{direction}", self.types[id].to_string().to_snake_case()))
    }
}

/// Whether the object `holder` would contain itself through a field of this type.
pub fn is_boxed(schema: &Schema, holder: ObjectId, ty: &Type) -> bool {
    let inline = |ty: &Type| match ty {
        Type::Object(id) => Some(*id),
        Type::Single(inner) => inner.object(),
        _ => None,
    };
    let (mut stack, mut seen) = (Vec::from_iter(inline(ty)), HashSet::new());
    while let Some(id) = stack.pop() {
        if seen.insert(id) {
            stack.extend(schema.objects[id].fields.iter().filter_map(|field| inline(&field.ty)));
        }
    }
    seen.contains(&holder)
}

pub fn emit(schema: &Schema, names: &Names, comments: bool) -> Result<String, Error> {
    let support = Support { json: quote!(krmgen_kind::json::Value), shared: quote!(krmgen_kind) };
    let objects = schema.objects.iter().enumerate().map(|(id, object)| {
        let (name, idents) = (&names.types[id], &names.fields[id]);
        let fields = object.fields.iter().zip(idents).map(|(field, ident)| {
            let ty = rust_type(&field.ty, names, &support);
            let ty = if is_boxed(schema, id, &field.ty) { quote!(Box<#ty>) } else { ty };
            let docs = docs([if comments { field.comment.as_str() } else { "" }, &field.description]);
            quote!(#docs pub #ident: Option<#ty>)
        });
        let keys = object.fields.iter().map(|field| &field.name);
        quote! {
            #[derive(Clone, Debug, Default, PartialEq)]
            pub struct #name { #(#fields),* }
            krmgen_kind::json_object!(#name { #(#idents: #keys),* });
        }
    });
    let file = quote! {
        //! The spec and the status.
        #![allow(clippy::doc_lazy_continuation, clippy::doc_overindented_list_items, clippy::upper_case_acronyms, rustdoc::all)]
        #(#objects)*
    };
    Ok(super::render("KRM types", &file)?
        .replace("}\n\nkrmgen_kind::json_object", "}\nkrmgen_kind::json_object")
        .replace(");\n#[derive", ");\n\n#[derive"))
}

pub fn docs<'a>(texts: impl IntoIterator<Item = &'a str>) -> TokenStream {
    let lines = texts.into_iter().flat_map(str::lines);
    let lines = lines.map(|line| format!(" {}", line.trim().replace(['\r', '\t'], " ")));
    quote!(#(#[doc = #lines])*)
}

/// Where the types that are not a kind's own come from.
pub struct Support {
    pub json: TokenStream,
    /// The module of `Reference` and `SecretValue`.
    pub shared: TokenStream,
}

pub fn rust_type(ty: &Type, names: &Names, support: &Support) -> TokenStream {
    let shared = &support.shared;
    let scalar = |json_type| match json_type {
        JsonType::String => quote!(String),
        JsonType::Boolean => quote!(bool),
        JsonType::Integer => quote!(i64),
        JsonType::Unsigned => quote!(u64),
        JsonType::Number => quote!(f64),
        JsonType::Any => support.json.clone(),
    };
    match ty {
        Type::Leaf(leaf) => scalar(leaf.json_type()),
        Type::Retyped(_, shown) => scalar(*shown),
        Type::Name(_) => scalar(JsonType::String),
        Type::Presence => scalar(JsonType::Boolean),
        Type::ProtoJson(_) => scalar(JsonType::Any),
        Type::Reference(_) => quote!(#shared::Reference),
        Type::Secret(_) => quote!(#shared::SecretValue),
        Type::Object(id) => {
            let name = &names.types[*id];
            quote!(#name)
        }
        Type::Entries(id) => {
            let name = &names.types[*id];
            quote!(Vec<#name>)
        }
        Type::List(inner) | Type::Wrapped(inner) => {
            let inner = rust_type(inner, names, support);
            quote!(Vec<#inner>)
        }
        Type::Map(inner) => {
            let inner = rust_type(inner, names, support);
            quote!(std::collections::BTreeMap<String, #inner>)
        }
        Type::Single(inner) | Type::Unwrapped(_, inner) => rust_type(inner, names, support),
    }
}
