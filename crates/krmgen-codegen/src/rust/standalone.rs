//! The types of standalone kinds. They need only kube, serde and, for untyped JSON, `serde_json`.

use heck::ToUpperCamelCase;
use krmgen_definition::ObjectId;
use krmgen_model::schema::{Schema, Type};
use krmgen_model::{Kind, naming};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::types::{Names, Support, docs, is_boxed, rust_type};
use super::{Namespace, ident};
use crate::Error;

/// The module that holds the kinds, and the types that they share.
pub fn module(kinds: &[Kind]) -> Result<String, Error> {
    let modules = kinds.iter().map(|kind| ident(&kind.config.module));
    let fields = || kinds.iter().flat_map(|kind| &kind.schema.objects).flat_map(|object| &object.fields);
    let reference = fields().any(|field| matches!(field.ty.innermost(), Type::Reference(_))).then(reference);
    let secret = fields().any(|field| matches!(field.ty.innermost(), Type::Secret(_))).then(secret);
    let file = quote! {
        //! Kubernetes kinds, for `kube::Api`.
        #![allow(dead_code, clippy::all, clippy::pedantic, rustdoc::all)]
        #(pub mod #modules;)*
        #reference
        #secret
    };
    super::render("the standalone module", &file)
}

pub fn kind(kind: &Kind, comments: bool) -> Result<String, Error> {
    let schema = &kind.schema;
    let mut taken = Namespace::default();
    let name = ident(&taken.claim_type(&kind.definition.kind.to_upper_camel_case()));
    let names = Names::within(schema, taken);
    let is_used =
        |id: &ObjectId| (*id != schema.spec || kind.has_spec()) && (*id != schema.status || kind.has_status());
    let objects = (0..schema.objects.len()).filter(is_used).map(|id| object(schema, id, &names, comments));
    let (root, resource) = (root(kind, &name, &names, comments), resource(kind, &name));
    super::render("standalone types", &quote!(#root #resource #(#objects)*))
}

fn root(kind: &Kind, name: &Ident, names: &Names, comments: bool) -> TokenStream {
    let (spec, status) = (&names.types[kind.schema.spec], &names.types[kind.schema.status]);
    let (mut fields, mut entries) = (Vec::new(), Vec::new());
    if kind.has_spec() {
        fields.push(quote!(#[serde(default)] pub spec: #spec,));
        let entry = quote!(map.serialize_entry("spec", &self.spec)?;);
        entries.push(if kind.schema.requires_spec {
            entry
        } else {
            quote!(if self.spec != #spec::default() { #entry })
        });
    }
    if kind.has_status() {
        fields.push(quote!(pub status: Option<#status>,));
        entries.push(quote!(if let Some(status) = &self.status {
            map.serialize_entry("status", status)?;
        }));
    }
    let docs = docs([if comments { &kind.comment } else { "" }]);
    quote! {
        #docs
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
        pub struct #name {
            #[serde(default)]
            pub metadata: kube::core::ObjectMeta,
            #(#fields)*
        }

        impl #name {
            /// The `CustomResourceDefinition`, as YAML.
            pub const CRD: &'static str = include_str!("crd.generated.yaml");

            /// An object with this name, and nothing else set.
            pub fn new(name: &str) -> Self {
                let mut object = Self::default();
                object.metadata.name = Some(name.to_owned());
                object
            }
        }

        impl serde::Serialize for #name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap as _;
                let mut map = serializer.serialize_map(None)?;
                map.serialize_entry("apiVersion", &<Self as kube::Resource>::api_version(&()))?;
                map.serialize_entry("kind", &<Self as kube::Resource>::kind(&()))?;
                map.serialize_entry("metadata", &self.metadata)?;
                #(#entries)*
                map.end()
            }
        }
    }
}

fn resource(kind: &Kind, name: &Ident) -> TokenStream {
    let it = &kind.definition;
    let scope = if it.cluster_scoped { quote!(ClusterResourceScope) } else { quote!(NamespaceResourceScope) };
    let names = [("kind", &it.kind), ("group", &it.group), ("version", &it.version), ("plural", &it.plural)];
    let names = names.map(|(method, text)| {
        let method = ident(method);
        quote!(fn #method(_: &()) -> std::borrow::Cow<'_, str> { #text.into() })
    });
    quote! {
        impl kube::Resource for #name {
            type DynamicType = ();
            type Scope = kube::core::#scope;
            #(#names)*
            fn meta(&self) -> &kube::core::ObjectMeta { &self.metadata }
            fn meta_mut(&mut self) -> &mut kube::core::ObjectMeta { &mut self.metadata }
        }
    }
}

fn object(schema: &Schema, id: ObjectId, names: &Names, comments: bool) -> TokenStream {
    let support = Support { json: quote!(serde_json::Value), shared: quote!(super) };
    let fields = schema.objects[id].fields.iter().zip(&names.fields[id]).map(|(field, ident)| {
        let ty = rust_type(&field.ty, names, &support);
        let ty = match () {
            () if field.schemaless => support.json.clone(),
            () if is_boxed(schema, id, &field.ty) => quote!(Box<#ty>),
            () => ty,
        };
        let docs = docs([if comments { field.comment.as_str() } else { "" }, &field.description]);
        let member = optional(ident, &field.name, &ty);
        quote!(#docs #member)
    });
    let mut holders = schema.objects.iter().flat_map(|object| &object.fields);
    let is_open = schema.objects[id].checks.open || holders.any(|field| field.open && field.ty.object() == Some(id));
    let unknown = is_open.then(|| {
        let mut taken = names.fields[id].iter().map(Ident::to_string).collect();
        let name = ident(&naming::claim(&mut taken, "unknown_fields"));
        quote! {
            /// The fields that the CRD keeps, and the message lacks.
            #[serde(flatten)]
            pub #name: serde_json::Map<String, serde_json::Value>,
        }
    });
    let name = &names.types[id];
    quote! {
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
        pub struct #name { #(#fields)* #unknown }
    }
}

/// An unset field is left out, so that server-side apply claims only what is set.
fn optional(ident: &Ident, key: &str, ty: &TokenStream) -> TokenStream {
    let rename = (ident != key).then(|| quote!(rename = #key,));
    quote!(#[serde(#rename skip_serializing_if = "Option::is_none")] pub #ident: Option<#ty>,)
}

fn reference() -> TokenStream {
    let fields = ["external", "name", "namespace", "kind"].map(|key| optional(&ident(key), key, &quote!(String)));
    quote! {
        /// Another resource: an object in the cluster by `name`, or a resource name in `external`.
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
        pub struct Reference { #(#fields)* }
    }
}

fn secret() -> TokenStream {
    let value = optional(&ident("value"), "value", &quote!(String));
    let source = optional(&ident("value_from"), "valueFrom", &quote!(SecretSource));
    let key = optional(&ident("secret_key_ref"), "secretKeyRef", &quote!(SecretKeyRef));
    quote! {
        /// A sensitive input, given in place or in a Secret of the object's namespace.
        #[derive(Clone, Default, PartialEq, serde::Deserialize, serde::Serialize)]
        pub struct SecretValue { #value #source }

        impl std::fmt::Debug for SecretValue {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct("SecretValue").field("value_from", &self.value_from).finish_non_exhaustive()
            }
        }

        /// Where a [`SecretValue`] is kept.
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
        pub struct SecretSource { #key }

        /// One key of a Secret.
        #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
        pub struct SecretKeyRef { pub name: String, pub key: String }
    }
}
