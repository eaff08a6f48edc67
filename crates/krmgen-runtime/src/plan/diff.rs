//! Holds the opinions of a spec against the readable fields of a resource.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use prost_reflect::{DynamicMessage, FieldDescriptor, MapKey, ReflectMessage, Value};

use super::defaults::Defaults;
use super::place::{Place, matches_any};
use super::rotation::has_moved_on;
use super::spec_path::Unmanaged;
use super::spelling::Leeway;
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
                arms.is_empty()
                    && self.history.applied.fields.contains(&place.exact)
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
            return self.all_are_among(&wants.iter().collect::<Vec<_>>(), &items.iter().collect::<Vec<_>>(), place);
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
        let is_added = |item: &Value| {
            let word = match (item.as_message(), place.rules.list_key.first()) {
                (Some(message), Some(key)) => crate::message::text(message, key),
                _ => to_json(item, &place.kind).as_str().map(str::to_owned),
            };
            word.is_some_and(|word| matches_any(&place.rules.service_members, &word))
                && !wants.iter().any(|want| self.same(want, item, &place.index(0)))
        };
        items.iter().filter(|item| !is_added(item)).cloned().collect()
    }

    /// For each wanted element, the actual one with its key.
    pub fn pair_by_key<'v>(&self, wants: &[Want], items: &'v [Value], place: &Place<'_>) -> Vec<Option<&'v Value>> {
        let mut free: Vec<&Value> = items.iter().collect();
        let pair = |want: &Want| {
            let wanted = want.to_value(&place.kind)?;
            let same_key = |item: &&Value| {
                place.rules.list_key.iter().all(|path| {
                    let [wanted, actual] = [&wanted, *item].map(|value| crate::message::get(value.as_message()?, path));
                    match (wanted, actual, place.at(path)) {
                        (Some((_, wanted)), Some((_, actual)), Some(place)) => self.same_leaf(&wanted, &actual, &place),
                        // A part of the key that the spec leaves out may be the service's default.
                        (None, Some(_), _) => place.rules.list_key.len() > 1,
                        (wanted, ..) => wanted.is_none(),
                    }
                })
            };
            let candidates = || (0..free.len()).filter(|index| same_key(&free[*index]));
            let best = candidates().find(|index| self.same(want, free[*index], &place.index(0)));
            let index = best.or_else(|| candidates().next())?;
            Some(free.remove(index))
        };
        wants.iter().map(pair).collect()
    }

    fn same_set(&self, wants: &[Want], items: &[Value], place: &Place<'_>) -> bool {
        fn distinct<T: PartialEq>(items: &[T]) -> Vec<&T> {
            items
                .iter()
                .enumerate()
                .filter(|(index, item)| !items[..*index].contains(item))
                .map(|pair| pair.1)
                .collect()
        }
        let pairs_up = |wants: Vec<&Want>, items: Vec<&Value>| {
            wants.len() == items.len() && self.all_are_among(&wants, &items, place)
        };
        pairs_up(wants.iter().collect(), items.iter().collect()) || pairs_up(distinct(wants), distinct(items))
    }

    /// Whether each wanted element has an actual one of its own.
    fn all_are_among(&self, wants: &[&Want], items: &[&Value], place: &Place<'_>) -> bool {
        let element = place.index(0);
        let fitting =
            |want: &&Want| (0..items.len()).filter(|index| self.same(want, items[*index], &element)).collect();
        seats_all_rows(&wants.iter().map(fitting).collect::<Vec<_>>(), items.len())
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

/// Whether each row can have a column of its own. A wanted element with few opinions may fit several actual ones, so
/// taking the first that fits is not enough.
fn seats_all_rows(fitting: &[Vec<usize>], columns: usize) -> bool {
    fn seat(row: usize, fitting: &[Vec<usize>], owners: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        fitting[row].iter().any(|&column| {
            let free = !std::mem::replace(&mut tried[column], true)
                && owners[column].is_none_or(|owner| seat(owner, fitting, owners, tried));
            if free {
                owners[column] = Some(row);
            }
            free
        })
    }
    let mut owners = vec![None; columns];
    (0..fitting.len()).all(|row| seat(row, fitting, &mut owners, &mut vec![false; columns]))
}
