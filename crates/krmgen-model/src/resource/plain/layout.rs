//! What goes in each field of a request.

use std::collections::{BTreeMap, HashSet};

use heck::ToSnakeCase;
use krmgen_definition::Input;
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor, MethodDescriptor};

use super::verbs::Verbs;
use super::{Key, Plain, is_key, singular_message, twins};
use crate::config::InputConfig;
use crate::naming;
use crate::protos::additions::is_inferred;
use crate::resource::is_string;
use crate::resource::requests::{self, Inputs, Purpose};
use crate::schema::{self, Leaf};

const PAGE_TOKENS: [&str; 6] =
    ["next_page_token", "page_token", "continuation_token", "next_cursor", "cursor", "next_token"];
const PAGE_SIZES: [&str; 5] = ["page_size", "max_results", "maximum_page_size", "max_page_size", "limit"];
const REQUEST_IDS: [&str; 4] = ["request_id", "idempotency_key", "idempotency_token", "client_token"];
const TOKENS: [&str; 4] = ["etag", "resource_version", "conflict_token", "row_version"];
/// These are tokens only as numbers that Create does not take. A database has a version too.
const COUNTERS: [&str; 3] = ["version", "revision", "generation"];
/// These say how a call is made, and nothing of the resource.
const UNSENT: [&str; 4] = ["allow_missing", "async_operation_id", "operation_id", "dry_run"];

/// A field that a write takes, and the resource lacks or has in another type.
#[derive(Clone, Debug)]
pub struct Added {
    /// Its name in the resource.
    pub name: String,
    pub source: FieldDescriptor,
    /// The field in which a read shows it, as far as their fields have the same names.
    pub read_from: Option<String>,
}

pub struct Layout<'a> {
    message: &'a MessageDescriptor,
    noun: String,
    key: Option<&'a Key>,
    adds: bool,
    /// The proto paths that Create takes one by one.
    created: Vec<String>,
    pub added: Vec<Added>,
    pub token: Option<String>,
}

impl<'a> Layout<'a> {
    pub fn new(message: &'a MessageDescriptor, verbs: &Verbs, key: Option<&'a Key>) -> Self {
        let noun = verbs.noun.to_snake_case();
        let token = TOKENS.iter().find_map(|name| twins::find(message, &noun, name, is_scalar)).map(|(path, _)| path);
        Self { message, noun, key, adds: true, created: Vec::new(), added: Vec::new(), token }
    }

    pub fn of_route(message: &'a MessageDescriptor, plain: &'a Plain) -> Self {
        let (noun, key) = (plain.noun.to_snake_case(), plain.key.as_ref().ok());
        Self {
            message,
            noun,
            key,
            adds: false,
            created: Vec::new(),
            added: plain.added.clone(),
            token: plain.token.clone(),
        }
    }

    /// The fields that `configured` speaks of are left to it.
    pub fn request(
        &mut self,
        method: &MethodDescriptor,
        purpose: Purpose,
        configured: &BTreeMap<String, InputConfig>,
    ) -> Inputs {
        let (request, mut inputs) = (method.input(), Inputs::new());
        if request == *self.message {
            return Inputs::from([(String::new(), Input::Body)]);
        }
        let mut fields: Vec<_> = request.fields().map(|field| (field.name().to_owned(), field)).collect();
        for (path, field) in fields.clone() {
            if let Some(wrapper) = self.wrapper(&field).filter(|_| !configured.contains_key(&path)) {
                fields.retain(|(other, _)| *other != path);
                fields.extend(wrapper.fields().map(|inner| (format!("{path}.{}", inner.name()), inner)));
            }
        }
        fields.retain(|(path, _)| !configured.contains_key(path));
        self.locate(&fields, purpose, &mut inputs);
        for (path, field) in fields {
            if !inputs.contains_key(&path) {
                inputs.extend(self.input(&field, purpose).map(|input| (path, input)));
            }
        }
        if purpose == Purpose::Create {
            let paths =
                inputs.values().filter_map(|input| if let Input::Field(path) = input { Some(path) } else { None });
            self.created = paths.cloned().collect();
        }
        inputs
    }

    /// Of fields that would each do for the id, only the one with its usual name gets it.
    fn locate(&self, fields: &[(String, FieldDescriptor)], purpose: Purpose, inputs: &mut Inputs) {
        let parts = self.key.iter().flat_map(|key| key.parts());
        for part in parts.filter(|part| purpose != Purpose::List || part.input != Input::Id) {
            let called = |name: &String| fields.iter().find(|(_, field)| field.name() == name && is_key(field));
            let Some((path, _)) = part.names.iter().find_map(called) else { continue };
            inputs.insert(path.clone(), part.input.clone());
            // A write may also take it as a field of the resource.
            let own = part.paths.first().and_then(|path| path.rsplit('.').next());
            let again = fields.iter().filter(|(_, field)| Some(field.name()) == own && purpose != Purpose::Get);
            inputs.extend(again.map(|(path, _)| (path.clone(), part.input.clone())));
        }
    }

    /// A message that only groups the fields of a request, as `UserSpec` does in `CreateUserRequest`.
    fn wrapper(&self, field: &FieldDescriptor) -> Option<MessageDescriptor> {
        let held = singular_message(field).filter(|held| held != self.message)?;
        if self.twin(field).is_some() || self.likeness(field).is_some() {
            return None;
        }
        let is_part = |inner: &FieldDescriptor| {
            self.key.iter().flat_map(|key| key.parts()).any(|part| part.names.iter().any(|name| name == inner.name()))
        };
        let matched = held.fields().filter(|inner| self.twin(inner).is_some() || is_part(inner)).count();
        let last_word = self.noun.rsplit('_').next().unwrap_or_default();
        let is_named_so = [self.noun.as_str(), last_word].iter().any(|noun| twins::is_envelope(field.name(), noun));
        let is_arm = field.containing_oneof().is_some_and(|oneof| !oneof.is_synthetic());
        (matched > 0 && !is_arm && (is_named_so || matched > 1 && 2 * matched >= held.fields().len())).then_some(held)
    }

    fn input(&mut self, field: &FieldDescriptor, purpose: Purpose) -> Option<Input> {
        let name = field.name();
        match purpose {
            Purpose::List if PAGE_TOKENS.contains(&name) => return Some(Input::PageToken),
            Purpose::List if PAGE_SIZES.contains(&name) => return Some(Input::PageSize),
            // It lists what lies in one folder or account.
            Purpose::List if name.ends_with("_id") => {
                let is_created =
                    |path: &String| self.created.iter().any(|it| path == it || path.starts_with(&format!("{it}.")));
                return self.twin(field).filter(|path| self.created.is_empty() || is_created(path)).map(Input::Field);
            }
            Purpose::Get | Purpose::List => return requests::by_name(field, purpose),
            _ if REQUEST_IDS.contains(&name) && is_string(field) => return Some(Input::RequestId),
            _ if UNSENT.contains(&name) => return None,
            _ => {}
        }
        if purpose != Purpose::Create && self.takes_token(field) {
            return Some(Input::Etag);
        }
        let standard = requests::by_name(field, purpose).filter(|input| *input != Input::Etag);
        if standard.is_some() || matches!(purpose, Purpose::Delete | Purpose::Undelete) {
            return standard;
        }
        if singular_message(field).as_ref() == Some(self.message) {
            return Some(Input::Body);
        }
        let path = self.as_created(field).or_else(|| self.twin(field));
        path.or_else(|| self.add(field)).map(Input::Field)
    }

    fn takes_token(&mut self, field: &FieldDescriptor) -> bool {
        let Some(path) = self.twin(field) else { return false };
        let is_counter = COUNTERS.contains(&field.name()) && is_key(field) && !is_string(field);
        if is_counter && self.token.is_none() && !self.created.contains(&path) {
            self.token = Some(path.clone());
        }
        self.token == Some(path)
    }

    /// Where Create has put a field of this name, in case Update has another type for it.
    fn as_created(&self, field: &FieldDescriptor) -> Option<String> {
        let fits = |other: &FieldDescriptor| twins::same_type(field, other) || twins::both_are_messages(field, other);
        let stem = twins::without_spec(field.name());
        let added =
            self.added.iter().find(|added| twins::without_spec(added.source.name()) == stem && fits(&added.source));
        let own = self.message.get_field_by_name(&stem).filter(|own| self.created.contains(&stem) && fits(own));
        added.map(|added| added.name.clone()).or(own.map(|_| stem))
    }

    /// The proto path of the field with this name and type, else of the only one with this type of message.
    fn twin(&self, field: &FieldDescriptor) -> Option<String> {
        let fits = |own: &FieldDescriptor| twins::same_type(own, field);
        let names = [field.name().to_owned(), twins::without_spec(field.name())];
        let found = names.iter().find_map(|name| twins::find(self.message, &self.noun, name, fits));
        found.map(|(path, _)| path).or_else(|| {
            let is_envelope = singular_message(field).is_some() && twins::is_envelope(field.name(), &self.noun);
            let mut alike = self.message.fields().filter(|own| is_envelope && !is_inferred(own) && fits(own));
            alike.next().filter(|_| alike.next().is_none()).map(|own| own.name().to_owned())
        })
    }

    /// The field in which a read shows this one in another type, as `disks` shows `disk_specs`.
    fn likeness(&self, field: &FieldDescriptor) -> Option<String> {
        let own = self.message.get_field_by_name(&twins::without_spec(field.name()))?;
        (!is_inferred(&own) && twins::both_are_messages(field, &own)).then(|| own.name().to_owned())
    }

    fn add(&mut self, field: &FieldDescriptor) -> Option<String> {
        // A rename would move the resource from under its object.
        if !self.adds || field.is_group() || field.name().starts_with("new_") {
            return None;
        }
        let own = self.message.fields().filter(|own| !is_inferred(own)).map(|own| own.name().to_owned());
        let mut taken: HashSet<_> = own.chain(self.added.iter().map(|added| added.name.clone())).collect();
        let usual =
            if taken.contains(field.name()) { format!("{}_input", field.name()) } else { field.name().to_owned() };
        let name = naming::claim(&mut taken, &usual);
        self.added.push(Added { name: name.clone(), source: field.clone(), read_from: self.likeness(field) });
        Some(name)
    }
}

fn is_scalar(field: &FieldDescriptor) -> bool {
    is_key(field) || field.kind() == Kind::Bytes && !field.is_list()
}

/// Whether the field says how a call is made, and not what it is about.
pub fn is_standard(field: &FieldDescriptor) -> bool {
    [&REQUEST_IDS[..], &TOKENS, &COUNTERS, &UNSENT].concat().contains(&field.name())
}

/// The field of a List's reply that holds the token of the next page.
pub fn next_page_field(list: &MethodDescriptor) -> Option<&'static str> {
    let is_text =
        |field: FieldDescriptor| matches!(Leaf::of(&schema::element_kind(&field)), Some(Leaf::String | Leaf::Bytes));
    PAGE_TOKENS.into_iter().find(|name| list.output().get_field_by_name(name).is_some_and(is_text))
}

/// Whether all that there is can be listed. What a partial list lacks would pass for absent, and be made twice.
pub fn has_known_paging(list: &MethodDescriptor) -> bool {
    let (request, words) =
        (list.input(), ["page", "pages", "pagination", "paging", "offset", "limit", "cursor", "skip"]);
    let pages = request.fields().any(|field| field.name().split('_').any(|word| words.contains(&word)));
    let takes_token = PAGE_TOKENS.iter().any(|name| request.get_field_by_name(name).is_some());
    if takes_token { next_page_field(list).is_some() } else { !pages }
}
