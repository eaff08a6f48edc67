//! The plain CRUD convention: ids in place of names, and requests that take a resource's fields one by one.

mod key;
mod layout;
mod picker;
mod twins;
mod verbs;

use std::collections::BTreeMap;

use krmgen_definition::{Glob, Input};
use prost_reflect::{FieldDescriptor, MessageDescriptor, MethodDescriptor};

pub use key::Key;
pub use layout::{Added, next_page_field};
pub use picker::{Picker, target};
pub use twins::counterpart;
pub use verbs::{CREATE, DELETE, readers};

use super::requests::{self, Inputs, Purpose};
use super::{Configured, Resource, Unmanageable, is_google, is_string, patterns};
use crate::config::{Convention, IdPicker, InputConfig, MethodConfig, ResourceConfig, Switch};
use crate::protos::Comments;
use crate::protos::annotations::{self, ResourceAnnotation};

/// What the convention makes of a resource.
#[derive(Clone, Debug)]
pub struct Plain {
    /// What its methods call it, such as `Namespace`.
    pub noun: String,
    /// An error if no field of a request is known to say which resource is meant.
    pub key: Result<Key, Unmanageable>,
    /// The fields that a write takes and the resource lacks. They are added to it, so that a spec can give them.
    pub added: Vec<Added>,
    /// The proto path of the concurrency token.
    pub token: Option<String>,
    /// The proto path, in Create's reply, of the id alone.
    pub id_in_reply: Option<String>,
    /// What config says of who picks the id.
    picker: Option<IdPicker>,
    /// By the method's full name.
    requests: BTreeMap<(String, Purpose), Inputs>,
}

impl Resource {
    /// None if the resource follows another convention.
    pub(super) fn plain(message: &MessageDescriptor, settings: &ResourceConfig) -> Option<Self> {
        let is_chosen = settings.convention == Some(Convention::Plain);
        let has_names = !(settings.identity.patterns.is_empty() && settings.identity.fields.is_empty())
            || settings.part.is_some()
            || annotations::resource(message).is_some_and(|annotation| !annotation.patterns.is_empty());
        if !is_chosen && (settings.convention.is_some() || has_names || is_google(message.package_name())) {
            return None;
        }
        let verbs = verbs::find(message, &settings.methods)?;
        let key = Key::find(message, &verbs);
        if !is_chosen && takes_whole_names(message, &verbs, key.as_ref().ok()) {
            return None;
        }
        let mut layout = layout::Layout::new(message, &verbs, key.as_ref().ok());
        let (mut requests, config) = (BTreeMap::new(), &settings.methods);
        let get = config.get.clone().map(Switch::Set);
        for (purpose, method, config) in [
            (if verbs.get_lists { Purpose::List } else { Purpose::Get }, Some(&verbs.get), &get),
            (Purpose::Create, verbs.create.as_ref(), &config.create),
            (Purpose::Update, verbs.update.as_ref(), &config.update),
            (Purpose::Delete, verbs.delete.as_ref(), &config.delete),
            (Purpose::List, verbs.list.as_ref(), &config.list),
        ] {
            let Some(method) = method else { continue };
            let inputs = layout.request(method, purpose, &overrides(config.as_ref()));
            requests.insert((method.full_name().to_owned(), purpose), inputs);
        }
        let in_reply = || picker::id_in_reply(message, verbs.create.as_ref()?, key.as_ref().ok()?);
        let id_in_reply = settings.identity.id_in_reply.clone().or_else(in_reply);
        let (added, token) = (layout.added, layout.token);
        let patterns = key.iter().filter_map(Key::pattern).collect();
        let plain = Plain { noun: verbs.noun, key, added, token, id_in_reply, picker: settings.identity.id, requests };
        Some(Self {
            message: message.clone(),
            annotation: ResourceAnnotation::default(),
            patterns,
            get: Some(verbs.get),
            list: verbs.list,
            create: verbs.create,
            update: verbs.update,
            delete: verbs.delete,
            undelete: None,
            elsewhere: Vec::new(),
            configured: Configured::default(),
            plain: Some(plain),
            because: BTreeMap::from([
                (
                    "patterns",
                    "the API has no resource names, so one is made from the ids by which the resource is read",
                ),
                ("get", "of the methods that read or list the message, it has the likeliest writes beside it"),
                ("list", "looked for a List… of the message, whose pages can be followed"),
                ("create", "looked for a Create…, Insert…, Register… or Add… with the same noun, and then an upsert"),
                ("update", "looked for an Update…, Patch…, Modify… or Edit… with the same noun, and then an upsert"),
                ("delete", "looked for a Delete…, Remove… or their like with the same noun"),
            ]),
        })
    }
}

fn overrides(config: Option<&Switch<MethodConfig>>) -> BTreeMap<String, InputConfig> {
    config.and_then(Switch::on).unwrap_or_default().request
}

/// Whether the URLs or the messages show that the API goes by resource names, though nothing is annotated.
fn takes_whole_names(message: &MessageDescriptor, verbs: &verbs::Verbs, key: Option<&Key>) -> bool {
    let urls = patterns::urls(&verbs.get);
    let has_long_variable = urls.iter().any(|url| url.variables().any(|(_, globs)| *globs != [Glob::One]));
    let takes_body = verbs.create.iter().any(|create| requests::body_field(&create.input(), message).is_some());
    let has_only_name = message.get_field_by_name("name").is_some_and(|name| is_string(&name))
        && key.is_none_or(|key| key.id.paths.is_empty());
    // A service for each collection, with a bare Insert, is the manner of a Discovery document.
    let inserts = verbs.create.iter().any(|create| create.name() == "Insert");
    has_long_variable
        || annotations::is_rest_only(&verbs.get)
        || !urls.is_empty() && takes_body && (has_only_name || inserts)
}

impl Plain {
    /// A method that only config names gets no field that the resource lacks.
    pub(super) fn inputs(&self, resource: &Resource, method: &MethodDescriptor, purpose: Purpose) -> Inputs {
        self.requests.get(&(method.full_name().to_owned(), purpose)).cloned().unwrap_or_else(|| {
            let mut layout = layout::Layout::of_route(&resource.message, self);
            layout.request(method, purpose, &BTreeMap::new())
        })
    }

    /// The rule by which a field of a request gets `input`.
    pub(super) fn because(&self, input: &Input) -> &'static str {
        match input {
            Input::Id => "it is named like the id by which the resource is read",
            Input::Variable(_) => "the resource is read by it too, so it is a parent's id",
            Input::Body => "it has the resource's type",
            Input::Etag => "it is named like a concurrency token, and the resource has it too",
            Input::Field(path) if self.added.iter().any(|added| added.name == *path) => {
                "the resource has no field of its name and type, so it joins the spec as it is"
            }
            Input::Field(_) => "the resource has a field of its name and type",
            _ => "it has a usual name for that",
        }
    }

    /// Who picks the id, and why we think so. None if the protos leave that open.
    pub fn picker(&self, resource: &Resource, comments: &Comments) -> Option<Picker> {
        match self.picker {
            Some(picker) => Some(Picker { who: picker, because: "config says so" }),
            None => picker::infer(resource, self, comments),
        }
    }

    /// Whether the request of `method` has a place for this part of the name, by itself or within the resource.
    pub(super) fn locates(
        &self,
        resource: &Resource,
        method: &MethodDescriptor,
        purpose: Purpose,
        part: &key::Part,
    ) -> bool {
        let holds = |input: &Input| match input {
            Input::Body => !part.paths.is_empty(),
            Input::Field(outer) => part.paths.iter().any(|path| path.starts_with(&format!("{outer}."))),
            _ => *input == part.input,
        };
        self.inputs(resource, method, purpose).values().any(holds)
    }
}

/// Whether a field can hold an id.
pub fn is_key(field: &FieldDescriptor) -> bool {
    use prost_reflect::Kind::{Fixed32, Fixed64, Int32, Int64, String, Uint32, Uint64};
    !field.is_list() && matches!(field.kind(), String | Int32 | Int64 | Uint32 | Uint64 | Fixed32 | Fixed64)
}

/// The message in a field that is no list, no map and no well-known value.
fn singular_message(field: &FieldDescriptor) -> Option<MessageDescriptor> {
    crate::schema::nested_message(field).filter(|_| !field.is_list() && !field.is_map())
}

#[cfg(test)]
mod tests;
