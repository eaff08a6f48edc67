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

/// The record lists up to this many elements for a field. Of more it keeps only the number, after `SOME`.
const LISTED: usize = 256;
const SOME: char = '#';
/// Stands beside the elements if they are all that there are.
const ALL: &str = "*";

/// Which elements give each field.
pub fn given_in_elements(wants: &mut Wants, root: &Place<'_>) -> Inner {
    let (mut counts, mut givers) = (BTreeMap::<String, usize>::new(), BTreeMap::<_, Vec<String>>::new());
    for_each_element(wants, root, "", &mut |wants, place, id| {
        *counts.entry(place.path.clone()).or_default() += 1;
        for (field, _) in wants.iter() {
            let key = (place.path.clone(), field.name().to_owned(), must_stay(&place.field(field)));
            givers.entry(key).or_default().push(id.to_owned());
        }
    });
    let entry = |((holder, field, stays), ids): ((String, String, bool), Vec<String>)| {
        let is_all = ids.len() == counts[&holder];
        // Clearing a field in a new element does no harm, but saying that it keeps its value would be wrong.
        let listed = match ids.len() {
            ..=LISTED if stays || !is_all => ids.iter().map(|id| short(id)).chain(is_all.then(|| ALL.into())).collect(),
            _ if is_all => BTreeSet::new(),
            count => [format!("{SOME}{count}")].into(),
        };
        (message::join(&holder, &field), listed)
    };
    givers.into_iter().map(entry).collect()
}

pub fn is_given_by_all(givers: &BTreeSet<String>) -> bool {
    givers.is_empty() || givers.contains(ALL)
}

fn must_stay(place: &Place<'_>) -> bool {
    place.immutable || place.rules.required || place.rules.keep_on_remove == Some(true)
}

/// How many elements give a field, if they are too many to list.
fn unlisted(givers: &BTreeSet<String>) -> Option<usize> {
    givers.first()?.strip_prefix(SOME)?.parse().ok()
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
            // Some element has lost the field, and nothing says which. None is cleared on a guess.
            let is_in_doubt = unlisted(givers) > now.get(&place.path).and_then(unlisted);
            let gave = givers.is_empty() || givers.contains(&short(id)) || is_in_doubt;
            let is_settled = wants.iter().any(|(wanted, _)| *wanted == field || arms.contains(wanted));
            if !gave
                || is_settled
                || place.output_only
                || unmanaged.reaches_into(&place.path)
                || unmanaged.covers(&place.path)
            {
                continue;
            }
            if is_in_doubt || must_stay(&place) {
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
