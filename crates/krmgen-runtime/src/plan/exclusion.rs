//! Fields that exclude each other outside a oneof.

use krmgen_kind::FieldError;
use prost_reflect::DynamicMessage;

use super::place::Place;
use super::{Blocked, Desired};
use crate::catalog::LoadedKind;
use crate::message;

/// What the `excludes` of the fields that a spec sets come to.
#[derive(Default)]
pub struct Exclusions<'a> {
    /// The exact paths that are left to the service.
    pub excluded: Vec<String>,
    /// Each of them that the spec sets, and the field that excludes it.
    overruled: Vec<[Place<'a>; 2]>,
    /// Pairs that the spec sets although each excludes the other.
    rivals: Vec<[Place<'a>; 2]>,
}

impl<'a> Exclusions<'a> {
    /// Clears the excluded fields of `message`. Rivals stay, since neither can be preferred.
    pub fn take_from(kind: &'a LoadedKind, message: &mut DynamicMessage) -> Self {
        let mut exclusions = Self::default();
        if kind.definition.rules.any(|rules| !rules.excludes.is_empty()) {
            exclusions.take(message, &Place::root(kind));
        }
        exclusions
    }

    fn take(&mut self, message: &mut DynamicMessage, holder: &Place<'a>) {
        let mut cleared = Vec::new();
        for (field, _) in message.fields() {
            let place = holder.field(&field);
            for (path, other) in place.rules.excludes.iter().filter_map(|path| Some((path, holder.at(path)?))) {
                let is_set = message::get(message, path).is_some();
                if is_set && other.rules.excludes.iter().any(|excluded| excluded == field.name()) {
                    self.rivals.push([place.clone(), other]);
                    continue;
                }
                self.excluded.push(other.exact.clone());
                self.overruled.extend(is_set.then(|| [other, place.clone()]));
                cleared.push(path);
            }
        }
        for path in cleared {
            message::clear(message, path);
        }
        // A third field may have excluded them both.
        self.rivals.retain(|pair| !pair.iter().any(|place| self.excluded.contains(&place.exact)));
        for (field, value) in message.fields_mut() {
            for (place, inner) in holder.field(&field).messages_in(value) {
                self.take(inner, &place);
            }
        }
    }

    pub fn warnings(&self, kind: &LoadedKind, desired: &Desired) -> Vec<String> {
        let pairs = self.overruled.iter().map(|pair| pair.each_ref().map(|place| desired.path_for_people(kind, place)));
        pairs.map(|[ignored, by]| format!("{ignored} is ignored while {by} is set")).collect()
    }

    /// Rivals are harmless while the resource agrees with both, and a mistake once one of them `is_sent`.
    pub fn refuse_rivals(
        &self,
        kind: &LoadedKind,
        desired: &Desired,
        is_sent: impl Fn(&Place<'_>) -> bool,
    ) -> Result<(), Blocked> {
        let Some(pair) = self.rivals.iter().find(|[place, _]| is_sent(place)) else { return Ok(()) };
        let [path, rival] = pair.each_ref().map(|place| desired.path_for_people(kind, place));
        let message = format!("cannot be given together with {rival}; remove one of them");
        Err(vec![FieldError { path, message }].into())
    }
}
