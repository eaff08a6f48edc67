//! What the service made of our write: the differences that are only its spelling of the spec, and their memory.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use prost_reflect::DynamicMessage;
use serde_json::Value as Json;

use super::Desired;
use super::diff::{Differ, Findings, Mismatch};
use super::place::Place;
use super::proof::digest;
use super::spelling::Leeway;
use super::want::{self, Wants};
use crate::catalog::LoadedKind;

/// The verdict on each field that differs. A list or a map is one field.
#[derive(Default)]
pub struct Respellings {
    /// The proto paths whose mismatches are no differences.
    pub settled: BTreeSet<String>,
    /// What the record should hold from now on.
    pub remembered: BTreeMap<String, String>,
    /// A sentence for each field that is settled for the first time, unless that needs no telling.
    pub news: Vec<String>,
}

impl Respellings {
    pub fn of(
        kind: &LoadedKind,
        desired: &Desired,
        differ: &Differ<'_>,
        wants: &Wants,
        actual: &DynamicMessage,
        mismatches: &[Mismatch<'_>],
    ) -> Self {
        let (root, history) = (Place::root(kind), differ.history);
        let differing_with = |leeway| {
            let mut found = Findings::default();
            Differ { leeway, ..*differ }.message(wants, actual, &root, &mut found);
            found.mismatches.iter().map(|mismatch| mismatch.place.anchor().to_owned()).collect::<BTreeSet<_>>()
        };
        let beyond_spelling = LazyCell::new(|| differing_with(Leeway::Spelling));
        let beyond_numbers = LazyCell::new(|| differing_with(Leeway::Numbers));

        let mut verdicts = Self::default();
        let paths: BTreeSet<_> = mismatches.iter().map(|mismatch| mismatch.place.anchor()).collect();
        for place in paths.into_iter().filter_map(|path| root.at(path)) {
            let (path, recorded) = (&place.path, history.applied.respelt.get(&place.path));
            // An entry that no longer fits stays while the field differs. It shows an edit, which a guess must not hide.
            verdicts.remembered.extend(recorded.map(|digest| (path.clone(), digest.clone())));
            if beyond_spelling.contains(path) {
                continue;
            }
            let current = digest(history.uid, &both_sides(desired, wants, &place, mismatches));
            if recorded == Some(&current) {
                verdicts.settled.insert(place.path);
                continue;
            }
            let is_number = !beyond_numbers.contains(path);
            // A field that can be sent is, unless that would be a write to a resource that we have only just met.
            let may_guess = recorded.is_none() && (place.immutable || history.is_first_look || history.inherited);
            let shown = desired.path_for_people(kind, &place);
            if history.wrote(path) || (may_guess && history.inherited && (place.immutable || is_number)) {
                let news = format!("{shown} was reordered, added to or made more exact by the service, and is left so");
                verdicts.news.extend((!is_number).then_some(news));
            } else if may_guess && is_number {
                verdicts.news.push(format!(
                    "{shown} has a project's id where the resource has a number, or the reverse; they are taken for one \
                     project"
                ));
            } else {
                continue;
            }
            verdicts.remembered.insert(path.clone(), current);
            verdicts.settled.insert(place.path);
        }
        verdicts
    }
}

/// What the spec has at `place`, and what the resource has where it differs, with secrets redacted.
fn both_sides(desired: &Desired, wants: &Wants, place: &Place<'_>, mismatches: &[Mismatch<'_>]) -> Json {
    let wanted = want::at(wants, &place.path).and_then(|want| want.to_value(&place.kind));
    let wanted = wanted.map_or(Json::Null, |wanted| desired.secrets.show(&wanted, place));
    // Only the service changes an immutable field, and a change of its own is no cause to block.
    let own = mismatches.iter().filter(|mismatch| mismatch.place.anchor() == place.path && !place.immutable);
    let actual = own.filter_map(|Mismatch { place, actual, .. }| {
        let mut actual = actual.clone()?;
        for (place, message) in place.messages_in(&mut actual) {
            place.remove_fields(message, &mut |place, _| place.output_only);
        }
        Some(Json::from([place.exact.as_str().into(), desired.secrets.show(&actual, place)]))
    });
    std::iter::once(wanted).chain(actual).collect()
}
