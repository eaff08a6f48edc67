//! Who picks the id, and where it comes back.

use krmgen_definition::Input;
use prost_reflect::{MessageDescriptor, MethodDescriptor};

use super::{Key, Plain, is_key, singular_message};
use crate::config::IdPicker;
use crate::protos::Comments;
use crate::protos::annotations::{self, Behavior};
use crate::resource::requests::{self, Purpose};
use crate::resource::{Resource, is_string, name_is_the_clients, operation, says_the_server_names_it};
use crate::schema;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Picker {
    pub who: IdPicker,
    pub because: &'static str,
}

pub fn infer(resource: &Resource, plain: &Plain, comments: &Comments) -> Option<Picker> {
    let client = |because| Some(Picker { who: IdPicker::Client, because });
    let server = |because| Some(Picker { who: IdPicker::Server, because });
    let (Some(create), Ok(key)) = (&resource.create, &plain.key) else { return client("there is no Create") };
    if plain.inputs(resource, create, Purpose::Create).values().any(|input| *input == Input::Id) {
        return client("Create has a field for it");
    }
    if !plain.locates(resource, create, Purpose::Create, &key.id) {
        return server("Create has no place for it");
    }
    // Create takes a message that holds the id, as it would whoever picks that.
    let field = schema::resolve(&resource.message, key.id.paths.last()?)?.pop()?;
    let comment = comments.of_field(&field).to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| comment.contains(phrase));
    let by_server = ["by the server", "by the service", "by the system", "read only", "read-only"];
    let has_field_for_it =
        || plain.id_in_reply.is_some() || target(resource, create).is_some_and(|it| it.ends_with("_id"));
    match () {
        () if annotations::has_behavior(&field, Behavior::OutputOnly) => server("it is marked as an output"),
        () if says(&by_server) => server("its comment says so"),
        () if name_is_the_clients(&field, &comment) || says(&["by the client", "by the caller", "by the user"]) => {
            client("it is required, or its comment says so")
        }
        () if says_the_server_names_it(&comment) => server("its comment says so"),
        () if create.input().get_field_by_name("parent").is_some() => None,
        () if !is_string(&field) => server("it is a number"),
        () if !field.name().ends_with("id") => client("it is a name, and Create takes that"),
        () if has_field_for_it() => server("the reply to Create has a field for it"),
        () => None,
    }
}

/// The field of Create's operation that tells what was made.
pub fn target(resource: &Resource, create: &MethodDescriptor) -> Option<String> {
    let poll = operation::poll_method(create, &operation::handle(create, &resource.message, None)?)?;
    operation::infer(resource, &poll).target
}

/// Where a reply that is no operation and holds no resource has the id.
pub fn id_in_reply(message: &MessageDescriptor, create: &MethodDescriptor, key: &Key) -> Option<String> {
    let (reply, handle) = (create.output(), operation::handle(create, message, None).map(|handle| handle.path));
    if handle.as_deref() == Some("") || requests::body_field(&reply, message).is_some() {
        return None;
    }
    let within = |holder: &MessageDescriptor| {
        key.id.names.iter().find(|name| holder.get_field_by_name(name).is_some_and(|field| is_key(&field))).cloned()
    };
    let mut holders = reply.fields().filter(|field| Some(field.name()) != handle.as_deref());
    within(&reply)
        .or_else(|| holders.find_map(|field| Some(format!("{}.{}", field.name(), within(&singular_message(&field)?)?))))
}
