//! Which field of the resource a field of a request stands for.

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::singular_message;
use crate::naming;
use crate::protos::additions::is_inferred;
use crate::schema::{element_kind, nested_message};

/// Messages that only group a resource's fields.
const ENVELOPES: [&str; 5] = ["metadata", "meta", "spec", "info", "config"];

/// The field called `name` that `fits`, and its proto path: at the top, or in just one of the envelopes.
pub fn find(
    message: &MessageDescriptor,
    noun: &str,
    name: &str,
    fits: impl Fn(&FieldDescriptor) -> bool,
) -> Option<(String, FieldDescriptor)> {
    let within = |holder: &MessageDescriptor| holder.get_field_by_name(name).filter(|it| !is_inferred(it) && fits(it));
    if let Some(field) = within(message) {
        return Some((name.to_owned(), field));
    }
    let is_reply = message.name().ends_with("Response");
    let envelopes =
        message.fields().filter(|field| !is_inferred(field) && (is_reply || is_envelope(field.name(), noun)));
    let mut found =
        envelopes.filter_map(|outer| Some((format!("{}.{name}", outer.name()), within(&singular_message(&outer)?)?)));
    found.next().filter(|_| found.next().is_none())
}

pub fn is_envelope(field: &str, noun: &str) -> bool {
    ENVELOPES.contains(&field.strip_prefix(noun).and_then(|rest| rest.strip_prefix('_')).unwrap_or(field))
        || field == noun
}

/// Whether each holds what the other does. A wrapper is the value in it.
pub fn same_type(one: &FieldDescriptor, other: &FieldDescriptor) -> bool {
    let bare = |field: &FieldDescriptor| match element_kind(field) {
        Kind::Message(held) if held.parent_file().name() == "google/protobuf/wrappers.proto" => {
            held.get_field(1).map(|value| value.kind())
        }
        kind => Some(kind),
    };
    same_number(one, other) && bare(one) == bare(other)
}

/// Whether both hold messages with fields, of whatever types, so that one can be copied to the other by their names.
pub fn both_are_messages(one: &FieldDescriptor, other: &FieldDescriptor) -> bool {
    same_number(one, other) && nested_message(one).is_some() && nested_message(other).is_some()
}

fn same_number(one: &FieldDescriptor, other: &FieldDescriptor) -> bool {
    let key = |field: &FieldDescriptor| {
        Some(field.kind().as_message().filter(|_| field.is_map())?.map_entry_key_field().kind())
    };
    one.is_list() == other.is_list() && key(one) == key(other)
}

/// The field of `other` that `field` is copied to or from, and whether all of it is.
pub fn counterpart(field: &FieldDescriptor, other: &MessageDescriptor) -> Option<(FieldDescriptor, bool)> {
    let found = other.get_field_by_name(field.name())?;
    let is_whole = same_type(field, &found);
    (is_whole || both_are_messages(field, &found)).then_some((found, is_whole))
}

/// `disk` for `disk_spec`, and `disks` for `disk_specs`.
pub fn without_spec(name: &str) -> String {
    let plural = name.strip_suffix("_specs").map(naming::plural);
    plural.unwrap_or_else(|| name.strip_suffix("_spec").unwrap_or(name).to_owned())
}
