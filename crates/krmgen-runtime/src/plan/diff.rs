//! Holds the opinions of a spec against the readable fields of a resource.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use prost_reflect::{DynamicMessage, FieldDescriptor, MapKey, ReflectMessage, Value};

use super::defaults::Defaults;
use super::pairing::{Hints, distinct, hints, pair};
use super::place::{Place, matches_any};
use super::rotation::has_moved_on;
use super::spec_path::Unmanaged;
use super::spelling::{Leeway, Spelling};
use super::want::{Want, Wants};
use super::{History, Links};
use crate::message::{is_opaque, key_text, other_arms, to_json};

/// A value that is not as wanted.
pub struct Mismatch<'a> {
    pub place: Place<'a>,
    pub actual: Option<Value>,
    pub desired: Option<Value>,
}

#[derive(Default)]
pub struct Findings<'a> {
    pub mismatches: Vec<Mismatch<'a>>,
    /// Messages that are wanted empty, and that hold only what the service put there.
    pub filled: Vec<String>,
}

impl<'a> Findings<'a> {
    fn push(&mut self, place: &Place<'a>, actual: Option<&Value>, want: Option<&Want>) {
        let desired = want.and_then(|want| want.to_value(&place.kind));
        self.mismatches.push(Mismatch { place: place.clone(), actual: actual.cloned(), desired });
    }
}

#[derive(Clone, Copy)]
pub struct Differ<'a> {
    pub unmanaged: &'a Unmanaged,
    pub links: &'a Links,
    pub history: &'a History<'a>,
    pub defaults: &'a Defaults<'a>,
    pub leeway: Leeway,
    /// The proto paths at which the resource is known to hold the service's spelling of the spec.
    pub settled: &'a BTreeSet<String>,
}

impl Differ<'_> {
    pub fn same_leaf(&self, wanted: &Value, actual: &Value, place: &Place<'_>) -> bool {
        let (scope, inherited) = (self.defaults.location.scope(), self.history.inherited);
        Spelling { links: self.links, leeway: self.leeway, scope, inherited }.same_leaf(wanted, actual, place)
    }

    pub fn message<'p>(&self, wants: &Wants, actual: &DynamicMessage, place: &Place<'p>, found: &mut Findings<'p>) {
        for (field, want) in wants {
            self.field(field, want, actual, place, found);
        }
    }

    /// Whether a field of `actual`, the message at `parent`, is as wanted.
    pub fn same_field(
        &self,
        field: &FieldDescriptor,
        want: &Want,
        actual: &DynamicMessage,
        parent: &Place<'_>,
    ) -> bool {
        let mut found = Findings::default();
        self.field(field, want, actual, parent, &mut found);
        found.mismatches.is_empty()
    }

    fn field<'p>(
        &self,
        field: &FieldDescriptor,
        want: &Want,
        actual: &DynamicMessage,
        parent: &Place<'p>,
        found: &mut Findings<'p>,
    ) {
        let mut place = parent.field(field);
        if place.unreadable || self.unmanaged.covers(&place.path) || self.settled.contains(&place.path) {
            return;
        }
        let value = actual.get_field(field);
        if has_moved_on(want, actual.has_field(field).then_some(&value), &place, self.history) {
            return;
        }
        if actual.has_field(field) || !field.supports_presence() {
            return self.value(want, &value, &place, found);
        }
        let arms = other_arms(field);
        let rival = arms.iter().find(|arm| actual.has_field(arm));
        let satisfied = match want {
            Want::Unset | Want::Empty => true,
            _ if rival.is_some() => false,
            Want::Message(wants) if !wants.is_empty() && arms.is_empty() => {
                return self.value(want, &value, &place, found);
            }
            // Some services drop a default that they are sent, though the field could hold it.
            Want::Leaf(leaf) => {
                let is_known_to = self.defaults.kind.definition.protocol.omits_zeros;
                arms.is_empty()
                    && (is_known_to || self.history.applied.fields.contains(&place.exact))
                    && self.same_leaf(leaf, &value, &place)
            }
            _ => want.is_unreadable(&place),
        };
        if !satisfied {
            place.immutable |= rival.is_some_and(|arm| parent.field(arm).rules.immutable);
            found.push(&place, None, Some(want));
        }
    }

    fn value<'p>(&self, want: &Want, actual: &Value, place: &Place<'p>, found: &mut Findings<'p>) {
        match (want, actual) {
            (Want::Leaf(leaf), _) if self.same_leaf(leaf, actual, place) => {}
            (Want::Message(wants), Value::Message(actual)) => self.message(wants, actual, place, found),
            (Want::Empty, Value::Message(message)) if self.clearable(message, place).is_empty() => {}
            (Want::Empty, _) if self.history.accepts_filling(&place.path) => found.filled.push(place.path.clone()),
            (Want::Map(wants), Value::Map(entries)) => self.map(wants, entries, place, found),
            (Want::List(wants), Value::List(items)) if self.list(wants, items, place, found) => {}
            _ => found.push(place, Some(actual), Some(want)),
        }
    }

    pub fn same(&self, want: &Want, actual: &Value, place: &Place<'_>) -> bool {
        let mut found = Findings::default();
        self.value(want, actual, place, &mut found);
        found.mismatches.is_empty()
    }

    /// Whether an entry that the spec does not give stays in the map at `place`.
    pub fn leaves_key(&self, place: &Place<'_>, key: &MapKey) -> bool {
        place.is_service_key(&key_text(key)) || self.is_unmanaged_key(place, key)
    }

    pub fn is_unmanaged_key(&self, place: &Place<'_>, key: &MapKey) -> bool {
        self.unmanaged.covers_key(&place.path, &key_text(key))
    }

    fn map<'p>(
        &self,
        wants: &BTreeMap<MapKey, Want>,
        entries: &HashMap<MapKey, Value>,
        place: &Place<'p>,
        found: &mut Findings<'p>,
    ) {
        for (key, want) in wants.iter().filter(|(key, _)| !self.is_unmanaged_key(place, key)) {
            match entries.get(key) {
                Some(actual) => self.value(want, actual, &place.key(key), found),
                None => found.push(&place.key(key), None, Some(want)),
            }
        }
        if self.takes_added_members(wants.len()) {
            return;
        }
        let extra = entries.iter().filter(|(key, _)| !wants.contains_key(key) && !self.leaves_key(place, key));
        for (key, actual) in extra.collect::<BTreeMap<_, _>>() {
            found.push(&place.key(key), Some(actual), None);
        }
    }

    /// A list or map that was sent empty and is not has not been cleared, which is never a matter of spelling.
    fn takes_added_members(&self, wanted: usize) -> bool {
        self.leeway == Leeway::Spelling && wanted > 0
    }

    /// False if the list differs as a whole. Differences within matched elements go to `found`.
    fn list<'p>(&self, wants: &[Want], items: &[Value], place: &Place<'p>, found: &mut Findings<'p>) -> bool {
        if self.takes_added_members(wants.len()) {
            return self.all_are_among(wants, items, place);
        }
        let items = &*self.without_service_members(wants, items, place);
        if !place.rules.list_key.is_empty() {
            let partners = self.pair_by_key(wants, items, place);
            for (index, (want, partner)) in wants.iter().zip(&partners).enumerate() {
                partner.inspect(|actual| self.value(want, actual, &place.index(index), found));
            }
            return wants.len() == items.len() && partners.iter().all(Option::is_some);
        }
        if place.rules.unordered {
            return self.same_set(wants, items, place);
        }
        if wants.len() != items.len() {
            return false;
        }
        let first = found.mismatches.len();
        for (index, (want, actual)) in wants.iter().zip(items).enumerate() {
            self.value(want, actual, &place.index(index), found);
        }
        // With no key, an element that differs is another element, so its immutable fields do not bind.
        found.mismatches[first..].iter_mut().for_each(|mismatch| mismatch.place.immutable = place.immutable);
        true
    }

    /// The elements, less those that the service adds and the spec does not give.
    fn without_service_members<'v>(&self, wants: &[Want], items: &'v [Value], place: &Place<'_>) -> Cow<'v, [Value]> {
        if place.rules.service_members.is_empty() {
            return items.into();
        }
        let given: HashSet<_> = self.pair_alike(wants, items, place).into_iter().flatten().collect();
        let stays = |(index, item): &(usize, &Value)| given.contains(index) || !is_service_member(item, place);
        items.iter().enumerate().filter(stays).map(|(_, item)| item.clone()).collect()
    }

    /// For each wanted element, the position of an actual one of its own that is as wanted.
    pub fn pair_alike(&self, wants: &[Want], items: &[Value], place: &Place<'_>) -> Vec<Option<usize>> {
        let (element, actual) = (place.index(0), items.iter().map(hints).collect::<Vec<_>>());
        pair(&wanted_hints(wants, place), &actual, |row, column| self.same(&wants[row], &items[column], &element))
    }

    /// For each wanted element, the actual one with its key.
    pub fn pair_by_key<'v>(&self, wants: &[Want], items: &'v [Value], place: &Place<'_>) -> Vec<Option<&'v Value>> {
        let paths = &place.rules.list_key;
        let key_of = |element: Option<&Value>| -> Vec<Option<Value>> {
            paths.iter().map(|path| Some(crate::message::get(element?.as_message()?, path)?.1)).collect()
        };
        let wanted: Vec<_> = wants.iter().map(|want| key_of(want.to_value(&place.kind).as_ref())).collect();
        let actual: Vec<_> = items.iter().map(|item| key_of(Some(item))).collect();
        let places: Vec<_> = paths.iter().map(|path| place.at(path)).collect();
        let same_key = |row: usize, column: usize| {
            wanted[row].iter().zip(&actual[column]).zip(&places).all(|parts| match parts {
                ((Some(wanted), Some(actual)), Some(place)) => self.same_leaf(wanted, actual, place),
                // A part of the key that the spec leaves out may be the service's default.
                ((None, Some(_)), _) => paths.len() > 1,
                ((wanted, _), _) => wanted.is_none(),
            })
        };
        // Of several with one key, each first gets the one that is as it wants.
        let mut partners = self.pair_alike(wants, items, place);
        for (row, partner) in partners.iter_mut().enumerate() {
            partner.take_if(|column| !same_key(row, *column));
        }
        let taken: HashSet<_> = partners.iter().flatten().copied().collect();
        let rows: Vec<_> = (0..wants.len()).filter(|row| partners[*row].is_none()).collect();
        let columns: Vec<_> = (0..items.len()).filter(|column| !taken.contains(column)).collect();
        let key_hints = |keys: &[Vec<Option<Value>>], chosen: &[usize]| -> Vec<Hints> {
            chosen.iter().map(|index| keys[*index].iter().flatten().flat_map(hints).collect()).collect()
        };
        let rest = pair(&key_hints(&wanted, &rows), &key_hints(&actual, &columns), |row, column| {
            same_key(rows[row], columns[column])
        });
        for (row, column) in rows.iter().zip(rest) {
            partners[*row] = column.map(|column| columns[column]);
        }
        partners.into_iter().map(|column| Some(&items[column?])).collect()
    }

    fn same_set(&self, wants: &[Want], items: &[Value], place: &Place<'_>) -> bool {
        let pairs_up =
            |wants: &[Want], items: &[Value]| wants.len() == items.len() && self.all_are_among(wants, items, place);
        pairs_up(wants, items) || {
            let once_wanted =
                distinct(wants, &wanted_hints(wants, place)).into_iter().map(|index| wants[index].clone());
            let once_there = distinct(items, &items.iter().map(hints).collect::<Vec<_>>());
            let once_there: Vec<_> = once_there.into_iter().map(|index| items[index].clone()).collect();
            pairs_up(&once_wanted.collect::<Vec<_>>(), &once_there)
        }
    }

    /// Whether each wanted element has an actual one of its own.
    fn all_are_among(&self, wants: &[Want], items: &[Value], place: &Place<'_>) -> bool {
        wants.len() <= items.len() && self.pair_alike(wants, items, place).iter().all(Option::is_some)
    }

    /// The fields of a message that emptying it removes.
    pub fn clearable(&self, message: &DynamicMessage, place: &Place<'_>) -> Vec<FieldDescriptor> {
        let removable = |(field, value): &(FieldDescriptor, &Value)| {
            let place = place.field(field);
            !place.output_only && !self.is_protected(value, &place)
        };
        message.fields().filter(removable).map(|(field, _)| field).collect()
    }

    /// Whether clearing this value would take something immutable, unmanaged or marked to be kept with it.
    pub fn is_protected(&self, value: &Value, place: &Place<'_>) -> bool {
        let inner = value.as_message().filter(|message| !is_opaque(&message.descriptor()));
        place.rules.immutable
            || place.rules.keep_on_remove == Some(true)
            || self.unmanaged.reaches_into(&place.path)
            || inner.into_iter().flat_map(DynamicMessage::fields).any(|(field, value)| {
                let place = place.field(&field);
                !place.output_only && self.is_protected(value, &place)
            })
    }
}

/// Whether the service is known to add this element to the list at `place`.
pub fn is_service_member(item: &Value, place: &Place<'_>) -> bool {
    let word = || match (item.as_message(), place.rules.list_key.first()) {
        (Some(message), Some(key)) => crate::message::text(message, key),
        _ => to_json(item, &place.kind).as_str().map(str::to_owned),
    };
    !place.rules.service_members.is_empty()
        && word().is_some_and(|word| matches_any(&place.rules.service_members, &word))
}

fn wanted_hints(wants: &[Want], place: &Place<'_>) -> Vec<Hints> {
    wants.iter().map(|want| want.to_value(&place.kind).as_ref().map(hints).unwrap_or_default()).collect()
}
