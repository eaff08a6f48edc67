//! Fields that were removed from an element of a list or a map. Unset means no opinion there too, so only the record
//! can tell that one was ever given.

use std::collections::{BTreeMap, BTreeSet};

use prost_reflect::{DynamicMessage, FieldDescriptor, Value};

use super::applied::Inner;
use super::place::Place;
use super::proof::digest;
use super::spec_path::Unmanaged;
use super::want::{Want, Wants};
use crate::message::{self, key_text, other_arms};

/// The record lists up to this many elements for a field. More get one digest, which stands for any of them.
const LISTED: usize = 32;
const ANY: char = '#';

/// Which elements give each field.
pub fn given_in_elements(wants: &mut Wants, root: &Place<'_>) -> Inner {
    let (mut counts, mut givers) = (BTreeMap::<String, usize>::new(), BTreeMap::<_, Vec<String>>::new());
    for_each_element(wants, root, "", &mut |wants, place, id| {
        *counts.entry(place.path.clone()).or_default() += 1;
        for (field, _) in wants.iter() {
            givers.entry((place.path.clone(), field.name().to_owned())).or_default().push(id.to_owned());
        }
    });
    let entry = |((holder, field), ids): ((String, String), Vec<String>)| {
        let listed = match ids.len() {
            all if all == counts[&holder] => BTreeSet::new(),
            ..=LISTED => ids.iter().map(|id| short(id)).collect(),
            _ => [format!("{ANY}{}", short(&ids.concat()))].into(),
        };
        (message::join(&holder, &field), listed)
    };
    givers.into_iter().map(entry).collect()
}

/// Wants each field cleared that its element gave `before` and gives no longer. Returns those that have to stay.
pub fn want_removals<'a>(
    wants: &mut Wants,
    root: &Place<'a>,
    unmanaged: &Unmanaged,
    before: &Inner,
    now: &Inner,
) -> Vec<Place<'a>> {
    let mut staying = BTreeMap::new();
    if before == now {
        return Vec::new();
    }
    for_each_element(wants, root, "", &mut |wants, holder, id| {
        for field in holder.kind.as_message().into_iter().flat_map(prost_reflect::MessageDescriptor::fields) {
            let (place, arms) = (holder.field(&field), other_arms(&field));
            let Some(givers) = before.get(&place.path).filter(|givers| now.get(&place.path) != Some(givers)) else {
                continue;
            };
            let gave = givers.first().is_none_or(|first| first.starts_with(ANY)) || givers.contains(&short(id));
            let is_settled = wants.iter().any(|(wanted, _)| *wanted == field || arms.contains(wanted));
            if !gave
                || is_settled
                || place.output_only
                || unmanaged.reaches_into(&place.path)
                || unmanaged.covers(&place.path)
            {
                continue;
            } else if place.immutable || place.rules.required || place.rules.keep_on_remove == Some(true) {
                staying.insert(place.path.clone(), place);
            } else {
                wants.push((field.clone(), cleared(&field)));
            }
        }
    });
    staying.into_values().collect()
}

/// Whether any element has a value at a proto path that goes through lists or maps.
pub fn any_holds(message: &DynamicMessage, path: &str) -> bool {
    let Some((name, rest)) = path.split_once('.') else { return message.has_field_by_name(path) };
    let holds = |value: &Value| value.as_message().is_some_and(|inner| any_holds(inner, rest));
    match message.get_field_by_name(name).as_deref() {
        Some(Value::List(items)) => items.iter().any(holds),
        Some(Value::Map(entries)) => entries.values().any(holds),
        single => single.is_some_and(holds),
    }
}

fn cleared(field: &FieldDescriptor) -> Want {
    if field.is_map() {
        Want::Map(BTreeMap::new())
    } else if field.is_list() {
        Want::List(Vec::new())
    } else if field.supports_presence() {
        Want::Unset
    } else {
        Want::Leaf(Value::default_value_for_field(field))
    }
}

/// An id may be long, or hold what a user typed. This is the same under any UID, so that it outlives a restore.
fn short(id: &str) -> String {
    digest("", &id.into())[..6].to_owned()
}

/// Visits each message that lies in a list or a map, with an id made of the keys or positions that lead to it.
fn for_each_element<'a>(
    wants: &mut Wants,
    place: &Place<'a>,
    id: &str,
    visit: &mut impl FnMut(&mut Wants, &Place<'a>, &str),
) {
    for (field, want) in wants.iter_mut().filter(|(field, _)| message::element_kind(field).as_message().is_some()) {
        let place = place.field(field);
        let mut enter = |want: &mut Want, place: &Place<'a>, id: &str| {
            if let Want::Message(inner) = want {
                for_each_element(inner, place, id, visit);
            }
        };
        match want {
            Want::List(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    let key = list_key(item, &place).unwrap_or_else(|| index.to_string());
                    enter(item, &place.index(index), &format!("{id}/{key}"));
                }
            }
            Want::Map(entries) => {
                for (key, item) in entries {
                    enter(item, &place.key(key), &format!("{id}/{}", key_text(key)));
                }
            }
            single => enter(single, &place, id),
        }
    }
    if place.in_collection() {
        visit(wants, place, id);
    }
}

fn list_key(element: &Want, list: &Place<'_>) -> Option<String> {
    let value = (!list.rules.list_key.is_empty()).then(|| element.to_value(&list.kind))??;
    let parts = list.rules.list_key.iter().map(|path| message::text(value.as_message()?, path));
    Some(parts.map(Option::unwrap_or_default).collect::<Vec<_>>().join(","))
}
