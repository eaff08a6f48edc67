//! What becomes of a field that the controller applied and the spec no longer gives.

use prost_reflect::{DynamicMessage, ReflectMessage, Value};

use super::diff::Differ;
use super::place::Place;
use super::spec_path::spec_path;
use super::want::{Want, Wants};
use crate::catalog::LoadedKind;
use crate::message::{is_opaque, is_within, other_arms};

pub enum Removal<'a> {
    /// The spec still has an opinion there.
    Wanted,
    /// The resource holds nothing there, or will not once the spec is applied.
    Gone,
    /// Left as it is, for this reason.
    Kept(Place<'a>, &'static str),
    /// To be cleared. The place may be an ancestor of the applied path: a block that was removed whole.
    Reset(Place<'a>, Option<Value>),
}

impl Differ<'_> {
    /// The fate of the applied `path`, which starts at the message `actual`.
    pub fn removal<'a>(
        &self,
        kind: &LoadedKind,
        path: &str,
        wants: &Wants,
        actual: &DynamicMessage,
        parent: &Place<'a>,
    ) -> Removal<'a> {
        let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
        let Some(field) = actual.descriptor().get_field_by_name(name) else { return Removal::Gone };
        let (place, value) = (parent.field(&field), actual.get_field(&field));
        let descend = |wants: &Wants| match (rest, value.as_message()) {
            (Some(rest), Some(inner)) => self.removal(kind, rest, wants, inner, &place),
            _ => Removal::Gone,
        };
        match wants.iter().find(|(wanted, _)| *wanted == field) {
            Some((_, Want::Message(inner))) if rest.is_some() => return descend(inner),
            Some(_) => return Removal::Wanted,
            None => {}
        }

        let arms = other_arms(&field);
        let replaced = wants.iter().any(|(wanted, want)| arms.contains(wanted) && *want != Want::Unset);
        let hidden = place.unreadable || rest.and_then(|rest| place.at(rest)).is_some_and(|leaf| leaf.unreadable);
        let hidden = hidden || self.history.applied.unreadable.keys().any(|proven| is_within(proven, &place.path));
        if replaced || place.output_only || !(actual.has_field(&field) || hidden) {
            return Removal::Gone;
        }
        // An ancestor that the spec has no field for was never removed, only the fields that lie in it.
        if rest.is_some() && spec_path(&kind.definition.layout, &place.path).is_none() {
            return descend(&Wants::new());
        }
        let (definition, is_scalar) = (&kind.definition, place.kind.as_message().is_none_or(is_opaque));
        let usually = if is_scalar { definition.keep_removed_scalars } else { definition.keep_removed_messages };
        let keeps = place.rules.keep_on_remove.unwrap_or(usually && !field.is_list() && !field.is_map());
        let why = if place.immutable {
            "it is immutable"
        } else if place.rules.required {
            "it is required"
        } else if self.unmanaged.covers(&place.path) {
            "it is unmanaged"
        } else if keeps {
            "it is kept on removal; give it an explicit value to change it"
        } else if !self.is_protected(&value, &place) {
            return Removal::Reset(place, actual.has_field(&field).then(|| value.into_owned()));
        } else if rest.is_some() {
            return descend(&Wants::new());
        } else {
            "a part of it must stay"
        };
        Removal::Kept(place, why)
    }
}
