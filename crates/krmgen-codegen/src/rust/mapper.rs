//! The mappers of a kind: for each object, a function to its message and one back.

use heck::ToSnakeCase;
use krmgen_definition::ObjectId;
use krmgen_model::schema::{Field, Leaf, Mapping, Schema, Type, ValueTable};
use proc_macro2::{Ident, TokenStream};
use prost_reflect::FieldDescriptor;
use quote::quote;

use super::ident;
use super::pb::{Messages, Slot};
use super::types::{Names, is_boxed};
use crate::Error;

pub fn emit(schema: &Schema, names: &Names, messages: &Messages) -> Result<String, Error> {
    let emitter = Emitter { names, messages };
    let functions = schema.objects.iter().enumerate().filter_map(|(id, object)| {
        if object.is_choice {
            return Some(emitter.choice(id, &object.fields));
        }
        let proto = messages.rust_type(object.message.as_ref()?);
        let (krm, to_proto, from_proto) =
            (&names.types[id], names.mapper(id, "to_proto"), names.mapper(id, "from_proto"));
        let mapped =
            || object.fields.iter().zip(&names.fields[id]).filter_map(|(f, ident)| Some((f, ident, f.mapping()?)));
        // Objects are numbered spec first. A spec takes any one of its alternatives, and a status shows them all.
        let in_status = id >= schema.status;
        let writes = mapped().filter(|(.., mapping)| !(mapping.is_alternative && in_status));
        let writes = writes
            .map(|(field, ident, mapping)| emitter.write_field(field, ident, mapping, is_boxed(schema, id, &field.ty)));
        // Alternatives with `values` each show their own.
        let reads = mapped().filter(|(.., mapping)| !mapping.is_alternative || in_status || mapping.values.is_some());
        let reads = reads
            .map(|(field, ident, mapping)| emitter.read_field(field, ident, mapping, is_boxed(schema, id, &field.ty)));
        Some(quote! {
            pub fn #to_proto(scope: &Scope, from: &krm::#krm, to: &mut #proto) { #(#writes)* }

            pub fn #from_proto(scope: &Scope, from: &#proto) -> krm::#krm {
                let mut to = krm::#krm::default();
                #(#reads)*
                to
            }
        })
    });
    let file = quote! {
        //! From the KRM types to the messages, and back.
        #![allow(unused_imports, unused_mut, unused_variables, clippy::bind_instead_of_map, clippy::collapsible_if)]
        #![allow(clippy::collapsible_match, clippy::field_reassign_with_default, clippy::let_and_return, clippy::manual_map)]
        #![allow(clippy::only_used_in_recursion)]
        use krmgen_kind::Scope;
        use krmgen_kind::map::{self, from_proto, to_proto};
        use super::types as krm;
        use crate::pb;
        #(#functions)*
    };
    super::render("mappers", &file)
}

/// In what it emits, `value` is what is being converted, `from` and `to` hold it, and `scope` says where that is.
struct Emitter<'a> {
    names: &'a Names,
    messages: &'a Messages,
}

/// The converter of a leaf, which has the same name in both directions.
fn converter(leaf: &Leaf) -> Ident {
    ident(match leaf {
        Leaf::String | Leaf::Bool | Leaf::Int64 | Leaf::Uint64 | Leaf::Double => "same",
        Leaf::Int32 => "int32",
        Leaf::Uint32 => "uint32",
        Leaf::Float => "float",
        Leaf::Bytes => "bytes",
        Leaf::Text => "text",
        Leaf::Enum(_) => "enumeration",
        Leaf::Timestamp => "timestamp",
        Leaf::Duration => "duration",
        Leaf::FieldMask => "field_mask",
        Leaf::Struct => "json_object",
        Leaf::Value => "json_value",
        Leaf::ListValue => "json_list",
    })
}

/// The converter of a type that needs no more than a scope and a value.
fn plain_converter(ty: &Type) -> Option<Ident> {
    match ty {
        Type::Leaf(Leaf::Enum(_)) => None,
        Type::Leaf(leaf) => Some(converter(leaf)),
        Type::Name(_) => Some(converter(&Leaf::String)),
        Type::Reference(_) => Some(ident("reference")),
        Type::Secret(Leaf::String) => Some(ident("secret")),
        Type::Secret(_) => Some(ident("secret_bytes")),
        _ => None,
    }
}

fn pairs(table: &ValueTable) -> TokenStream {
    let pairs = table.pairs.iter().map(|(shown, meant)| quote!((#shown, #meant)));
    quote!(&[#(#pairs),*])
}

fn manual_function(stem: &str, direction: &str) -> TokenStream {
    let name = ident(&format!("{}_{direction}", stem.to_snake_case()));
    quote!(super::mapper::#name)
}

impl Emitter<'_> {
    /// Both functions of an object that stands for a string.
    fn choice(&self, id: ObjectId, fields: &[Field]) -> TokenStream {
        let names = self.names;
        let (krm, to_proto, from_proto) =
            (&names.types[id], names.mapper(id, "to_proto"), names.mapper(id, "from_proto"));
        let fields = || fields.iter().zip(&names.fields[id]);
        let given = fields().map(|(Field { name, ty, .. }, ident)| {
            let value = self.write(ty, &quote!(&scope.field(#name)));
            quote!(from.#ident.as_ref().map(|value| #value))
        });
        let known: Vec<_> = fields().map(|(field, _)| format!("`{}`", field.name)).collect();
        let mistake = format!("must have exactly one of {}", known.join(", "));
        let read = fields().next_back().map(|(field, ident)| {
            let value = self.read(&field.ty);
            quote!(to.#ident = #value;)
        });
        quote! {
            pub fn #to_proto(scope: &Scope, from: &krm::#krm, to: &mut String) {
                let mut given = [#(#given),*].into_iter().flatten();
                *to = scope.require(given.next().filter(|_| given.next().is_none()), #mistake);
            }

            #[allow(clippy::ptr_arg)]
            pub fn #from_proto(scope: &Scope, value: &String) -> krm::#krm {
                let mut to = krm::#krm::default();
                #read
                to
            }
        }
    }
}

/// To the message.
impl Emitter<'_> {
    fn write_field(&self, field: &Field, ident: &Ident, mapping: &Mapping, boxed: bool) -> TokenStream {
        let name = &field.name;
        let scope = quote!(&scope.field(#name));
        let through = mapping.path.split_last().map_or(&[][..], |(_, through)| through);
        let last = match (&mapping.manual, mapping.path.last(), field.ty.object()) {
            (Some(stem), ..) => {
                let function = manual_function(stem, "to_proto");
                quote!(#function(#scope, value, to);)
            }
            (None, Some(last), _) => match &mapping.values {
                Some(table) => {
                    let (assign, pairs) = (self.assign(last, &Type::Leaf(table.leaf.clone()), &scope), pairs(table));
                    quote!(if let Some(value) = &to_proto::translate(#scope, value, #pairs) { #assign })
                }
                None => self.assign(last, &field.ty, &scope),
            },
            (None, None, group) => group.map(|id| self.fill(id, &scope, &quote!(to))).unwrap_or_default(),
        };
        let body = through.iter().rfold(last, |inner, step| self.enter(step, &inner));
        let held = if boxed { quote!(from.#ident.as_deref()) } else { quote!(&from.#ident) };
        quote!(if let Some(value) = #held { #body })
    }

    fn fill(&self, id: ObjectId, scope: &TokenStream, target: &TokenStream) -> TokenStream {
        let function = self.names.mapper(id, "to_proto");
        quote!(#function(#scope, value, #target);)
    }

    /// Runs `inner` with `to` being the message in `step`, which keeps what other fields have put there.
    fn enter(&self, step: &FieldDescriptor, inner: &TokenStream) -> TokenStream {
        match self.messages.slot(step) {
            Slot::Plain(name) => quote!(let to = &mut to.#name; #inner),
            Slot::Optional(name) => quote!(let to = to.#name.get_or_insert_default(); #inner),
            Slot::Arm(name, variant) => quote! {
                let mut arm = match to.#name.take() { Some(#variant(arm)) => arm, _ => Default::default() };
                { let to = &mut arm; #inner }
                to.#name = Some(#variant(arm));
            },
        }
    }

    fn assign(&self, target: &FieldDescriptor, ty: &Type, scope: &TokenStream) -> TokenStream {
        match (ty, self.messages.slot(target)) {
            (Type::Object(id), Slot::Optional(name)) => {
                self.fill(*id, scope, &quote!(to.#name.get_or_insert_default()))
            }
            (Type::Object(id), _) => self.enter(target, &self.fill(*id, scope, &quote!(to))),
            (Type::Unwrapped(field, inner), _) => self.enter(target, &self.assign(field, inner, scope)),
            (Type::Presence, _) => {
                let set = self.enter(target, &TokenStream::new());
                quote!(if *value { #set })
            }
            (Type::Wrapped(inner), _) => {
                let assign = self.assign(target, inner, scope);
                quote!(if let Some(value) = to_proto::only(#scope, value) { #assign })
            }
            (_, slot) => {
                let value = self.write(ty, scope);
                match slot {
                    Slot::Plain(name) => quote!(to.#name = #value;),
                    Slot::Optional(name) => quote!(to.#name = Some(#value);),
                    Slot::Arm(name, variant) => quote!(to.#name = Some(#variant(#value));),
                }
            }
        }
    }

    /// An expression for the proto form of `value`.
    fn write(&self, ty: &Type, scope: &TokenStream) -> TokenStream {
        let each = |inner: &Type| {
            let general = || self.write(inner, &quote!(scope));
            plain_converter(inner).map_or_else(|| closure(&general()), |function| quote!(to_proto::#function))
        };
        match ty {
            Type::Leaf(Leaf::Enum(values)) => {
                let name = values.full_name();
                quote!(to_proto::enumeration(#scope, value, #name))
            }
            Type::Retyped(leaf, _) => {
                let function = converter(leaf);
                quote!(to_proto::#function(#scope, &to_proto::retype(#scope, value)))
            }
            Type::ProtoJson(message) => {
                let name = message.full_name();
                quote!(to_proto::proto_json(#scope, value, #name))
            }
            Type::Object(id) | Type::Entries(id) => {
                let helper = ident(if matches!(ty, Type::Object(_)) { "message" } else { "entries" });
                let function = self.names.mapper(*id, "to_proto");
                quote!(to_proto::#helper(#scope, value, #function))
            }
            Type::Unwrapped(field, inner) => {
                let (message, assign) =
                    (self.messages.rust_type(field.parent_message()), self.assign(field, inner, &quote!(scope)));
                quote!(to_proto::message(#scope, value, |scope, value, to: &mut #message| { #assign }))
            }
            Type::List(inner) | Type::Map(inner) => {
                let (helper, each) = (ident(if matches!(ty, Type::List(_)) { "list" } else { "map" }), each(inner));
                quote!(to_proto::#helper(#scope, value, #each))
            }
            Type::Single(inner) => {
                let one = self.write(inner, scope);
                quote!(vec![#one])
            }
            _ => {
                let function = plain_converter(ty);
                quote!(to_proto::#function(#scope, value))
            }
        }
    }
}

fn closure(body: &TokenStream) -> TokenStream {
    quote!(|scope, value| #body)
}

/// From the message.
impl Emitter<'_> {
    fn read_field(&self, field: &Field, ident: &Ident, mapping: &Mapping, boxed: bool) -> TokenStream {
        let through = mapping.path.split_last().map_or(&[][..], |(_, through)| through);
        let last = match (&mapping.manual, mapping.path.last(), field.ty.object()) {
            (Some(stem), ..) => {
                let function = manual_function(stem, "from_proto");
                quote!(to.#ident = #function(scope, from);)
            }
            (None, Some(last), _) => {
                let always = last.parent_message().is_map_entry() || mapping.values.is_some();
                let test = self.when_set(last, &quote!(value), always);
                let value = match &mapping.values {
                    Some(table) => {
                        let (usual, pairs) = (self.read(&Type::Leaf(table.leaf.clone())), pairs(table));
                        quote!(from_proto::translate(#usual, #pairs))
                    }
                    None => self.read(&field.ty),
                };
                let value = match &field.ty {
                    _ if !boxed => value,
                    Type::Object(id) => {
                        let function = self.names.mapper(*id, "from_proto");
                        quote!(Some(Box::new(#function(scope, value))))
                    }
                    _ => quote!(#value.map(Box::new)),
                };
                quote!(if #test { to.#ident = #value; })
            }
            (None, None, group) => {
                let function = group.map(|id| self.names.mapper(id, "from_proto"));
                quote!(to.#ident = from_proto::group(#function(scope, from));)
            }
        };
        through.iter().rfold(last, |inner, step| {
            let test = self.when_set(step, &quote!(from), true);
            quote!(if #test { #inner })
        })
    }

    /// A condition that binds the value of `field`. A field with no presence counts as set `always`, or when not default.
    fn when_set(&self, field: &FieldDescriptor, binding: &TokenStream, always: bool) -> TokenStream {
        match self.messages.slot(field) {
            Slot::Plain(name) if always => quote!(let Some(#binding) = Some(&from.#name)),
            Slot::Plain(name) => quote!(let Some(#binding) = map::set(&from.#name)),
            Slot::Optional(name) => quote!(let Some(#binding) = &from.#name),
            Slot::Arm(name, variant) => quote!(let Some(#variant(#binding)) = &from.#name),
        }
    }

    /// An expression for the KRM form of `value`, as an `Option`.
    fn read(&self, ty: &Type) -> TokenStream {
        let each = |inner: &Type| {
            plain_converter(inner).map_or_else(|| closure(&self.read(inner)), |function| quote!(from_proto::#function))
        };
        match ty {
            Type::Leaf(Leaf::Enum(values)) => {
                let name = values.full_name();
                quote!(from_proto::enumeration(scope, value, #name))
            }
            Type::Retyped(leaf, _) => {
                let function = converter(leaf);
                quote!(from_proto::retype(from_proto::#function(scope, value)))
            }
            Type::ProtoJson(message) => {
                let name = message.full_name();
                quote!(from_proto::proto_json(scope, value, #name))
            }
            Type::Presence => quote!(Some(true)),
            Type::Object(id) => {
                let function = self.names.mapper(*id, "from_proto");
                quote!(Some(#function(scope, value)))
            }
            Type::Entries(id) => {
                let function = self.names.mapper(*id, "from_proto");
                quote!(from_proto::entries(scope, value, #function))
            }
            Type::Unwrapped(field, inner) => {
                let (test, inner) = (self.when_set(field, &quote!(value), true), self.read(inner));
                quote!({ let from = value; if #test { #inner } else { None } })
            }
            Type::List(inner) | Type::Map(inner) => {
                let (helper, each) = (ident(if matches!(ty, Type::List(_)) { "list" } else { "map" }), each(inner));
                quote!(from_proto::#helper(scope, value, #each))
            }
            Type::Wrapped(inner) => {
                let one = self.read(inner);
                quote!(Option::map(#one, |one| vec![one]))
            }
            Type::Single(inner) => {
                let one = self.read(inner);
                quote!(value.first().and_then(|value| #one))
            }
            _ => {
                let function = plain_converter(ty);
                quote!(from_proto::#function(scope, value))
            }
        }
    }
}
