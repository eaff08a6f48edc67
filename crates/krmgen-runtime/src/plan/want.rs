//! The opinions of a spec, as a tree: what is set in the mapped message, and what was given as a default.

use std::collections::{BTreeMap, BTreeSet};

use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MapKey, ReflectMessage, Value};

use super::given::Given;
use super::place::Place;
use super::spec_path::Unmanaged;
use crate::message::{is_opaque, other_arms};

/// The fields of a message that there is an opinion on.
pub type Wants = Vec<(FieldDescriptor, Want)>;

/// The opinion on one value.
#[derive(Clone, PartialEq)]
pub enum Want {
    /// A scalar, or a message that is compared whole.
    Leaf(Value),
    /// A field with presence that must not be set.
    Unset,
    /// An explicit `{}`: a message with nothing in it.
    Empty,
    /// With no fields, a message that must be there.
    Message(Wants),
    List(Vec<Want>),
    Map(BTreeMap<MapKey, Want>),
}

pub fn wants_of(message: &DynamicMessage, place: &Place<'_>, given: &Given) -> Wants {
    let want = |field: FieldDescriptor| {
        let want = field_want(message, &field, &place.field(&field), given)?;
        Some((field, want))
    };
    message.descriptor().fields().filter_map(want).collect()
}

fn field_want(message: &DynamicMessage, field: &FieldDescriptor, place: &Place<'_>, given: &Given) -> Option<Want> {
    let value = message.get_field(field);
    let enum_value = value.as_enum_number().and_then(|number| place.kind.as_enum()?.get_value(number));
    if place.output_only || enum_value.as_ref().is_some_and(|value| value.name().ends_with("UNSPECIFIED")) {
        return None;
    }
    let blank = given.is_blank(&place.exact);
    if message.has_field(field) {
        return Some(match value_want(&value, place, given) {
            // `{}` in a oneof picks the arm, and in an element it cannot be told from the service's defaults.
            Want::Message(wants)
                if wants.is_empty() && blank && other_arms(field).is_empty() && !place.in_collection() =>
            {
                Want::Empty
            }
            want => want,
        });
    }
    if blank || enum_value.is_some_and(|value| given.is_word(&place.exact, value.name())) {
        return Some(if field.supports_presence() { Want::Unset } else { value_want(&value, place, given) });
    }
    // A spec field may stand for one deep in the message, whose ancestors the mapper had no cause to make.
    let hidden = value.as_message().filter(|_| !given.contains(&place.exact) && given.has_beneath(&place.exact))?;
    Some(wants_of(hidden, place, given)).filter(|wants| !wants.is_empty()).map(Want::Message)
}

fn value_want(value: &Value, place: &Place<'_>, given: &Given) -> Want {
    match value {
        Value::Message(message) if !is_opaque(&message.descriptor()) => Want::Message(wants_of(message, place, given)),
        Value::List(items) => Want::List(
            items.iter().enumerate().map(|(index, item)| value_want(item, &place.index(index), given)).collect(),
        ),
        Value::Map(entries) => Want::Map(
            entries.iter().map(|(key, item)| (key.clone(), value_want(item, &place.key(key), given))).collect(),
        ),
        leaf => Want::Leaf(leaf.clone()),
    }
}

impl Want {
    /// The value as the spec gives it.
    pub fn to_value(&self, kind: &Kind) -> Option<Value> {
        Some(match self {
            Self::Leaf(value) => value.clone(),
            Self::Unset => return None,
            Self::Empty => Value::default_value(kind),
            Self::Message(wants) => {
                let mut message = DynamicMessage::new(kind.as_message()?.clone());
                for (field, want) in wants {
                    if let Some(value) = want.to_value(&crate::message::element_kind(field)) {
                        message.set_field(field, value);
                    }
                }
                Value::Message(message)
            }
            Self::List(items) => Value::List(items.iter().filter_map(|item| item.to_value(kind)).collect()),
            Self::Map(entries) => {
                Value::Map(entries.iter().filter_map(|(key, item)| Some((key.clone(), item.to_value(kind)?))).collect())
            }
        })
    }

    /// The opinions directly beneath this one.
    pub fn children<'w, 'a>(&'w self, place: &Place<'a>) -> Vec<(Place<'a>, &'w Self)> {
        match self {
            Self::Leaf(_) | Self::Unset | Self::Empty => Vec::new(),
            Self::Message(wants) => wants.iter().map(|(field, want)| (place.field(field), want)).collect(),
            Self::List(items) => items.iter().enumerate().map(|(index, want)| (place.index(index), want)).collect(),
            Self::Map(entries) => entries.iter().map(|(key, want)| (place.key(key), want)).collect(),
        }
    }

    pub fn has_unreadable(&self, place: &Place<'_>) -> bool {
        place.unreadable || self.children(place).iter().any(|(place, want)| want.has_unreadable(place))
    }

    /// Whether a read can confirm none of it.
    pub fn is_unreadable(&self, place: &Place<'_>) -> bool {
        let children = self.children(place);
        place.unreadable || (!children.is_empty() && children.iter().all(|(place, want)| want.is_unreadable(place)))
    }
}

/// The opinion at a proto path through singular messages.
pub fn at<'w>(wants: &'w Wants, path: &str) -> Option<&'w Want> {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match &wants.iter().find(|(field, _)| field.name() == first)?.1 {
        want if rest.is_empty() => Some(want),
        Want::Message(inner) => at(inner, rest),
        _ => None,
    }
}

/// Drops the opinion at a proto path.
pub fn remove(wants: &mut Wants, path: &str) {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    wants.retain_mut(|(field, want)| match want {
        _ if field.name() != first => true,
        Want::Message(inner) if !rest.is_empty() && !inner.is_empty() => {
            remove(inner, rest);
            !inner.is_empty()
        }
        _ => !rest.is_empty(),
    });
}

/// The managed paths, as the sync record lists them.
pub fn managed_paths(wants: &Wants, place: &Place<'_>, unmanaged: &Unmanaged, paths: &mut BTreeSet<String>) {
    for (field, want) in wants {
        let place = place.field(field);
        match want {
            _ if unmanaged.covers(&place.path) => {}
            Want::Message(inner) if !inner.is_empty() => managed_paths(inner, &place, unmanaged, paths),
            _ => {
                paths.insert(place.path);
            }
        }
    }
}
