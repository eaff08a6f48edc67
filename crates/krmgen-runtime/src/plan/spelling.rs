//! Whether a value in the resource means the one in the spec.

use krmgen_definition::Container;
use krmgen_kind::ResourceName;
use prost_reflect::Value;

use super::place::{Place, matches_any};
use super::{Links, container_of};
use crate::message::to_json;

/// Which differences a comparison overlooks, besides those that the field's rules name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leeway {
    None,
    /// A project's number for an id, where nothing says that they are two projects.
    Numbers,
    /// That, another order, added members, and a value that extends an alias.
    Spelling,
}

/// What it takes to tell two spellings of a value from two values.
pub struct Spelling<'a> {
    pub links: &'a Links,
    pub leeway: Leeway,
    /// The name of the resource, or of its parent.
    pub scope: Option<&'a ResourceName>,
    /// Whether another controller left the object Ready.
    pub inherited: bool,
}

impl Spelling<'_> {
    pub fn same_leaf(&self, wanted: &Value, actual: &Value, place: &Place<'_>) -> bool {
        let same = match (wanted, actual) {
            (Value::String(wanted), Value::String(actual)) => self.same_string(wanted, actual, place),
            _ => wanted == actual || to_json(wanted, &place.kind) == to_json(actual, &place.kind),
        };
        same || reads_as(wanted, actual, place)
    }

    fn same_string(&self, wanted: &str, actual: &str, place: &Place<'_>) -> bool {
        let leeway = if place.secret { Leeway::None } else { self.leeway };
        let (is_name, is_loose) = (place.rules.resource_name, leeway == Leeway::Spelling);
        let has_version = is_loose && actual.contains(|c: char| c.is_ascii_digit());
        self.links.same_text(wanted, actual)
            || (is_name && self.links.same_name(wanted, actual))
            || ((is_name || is_loose) && Links::completes(wanted, actual))
            || ((place.rules.alias || has_version) && extends(wanted, actual))
            || (leeway != Leeway::None && self.may_be_its_number(wanted, actual, is_name))
    }

    fn may_be_its_number(&self, wanted: &str, actual: &str, is_name: bool) -> bool {
        let projects = Container::Project.collection();
        let whole =
            |text: &str| if is_name && !text.contains('/') { format!("{projects}/{text}") } else { text.into() };
        let (wanted, actual): (String, String) = (whole(wanted), whole(actual));
        // A project alone has no rest of the name to bear out the guess.
        let alone =
            wanted.strip_prefix(projects).and_then(|rest| rest.strip_prefix('/')).filter(|id| !id.contains('/'));
        let own = self.scope.and_then(|scope| scope.get(container_of(scope.pattern())?.1));
        let is_likely = alone.is_none() || alone == own || self.leeway == Leeway::Spelling || self.inherited;
        is_likely && self.links.may_be_same(&wanted, &actual)
    }
}

fn reads_as(wanted: &Value, actual: &Value, place: &Place<'_>) -> bool {
    let word = |value: &Value| to_json(value, &place.kind).as_str().map(str::to_owned);
    let shown = || Some(matches_any(place.rules.reads_as.get(&word(wanted)?)?, &word(actual)?));
    !place.rules.reads_as.is_empty() && shown() == Some(true)
}

/// Whether `actual` is `alias` made more exact, as `os-2.11.1-lib-3.4-build.5` is of `os-2-lib-latest`.
fn extends(alias: &str, actual: &str) -> bool {
    let mut parts = actual.split('-');
    let starts = |part: &str, start: &str| {
        start == "latest"
            || part.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '_', '@', ':']))
    };
    let mut starts_next = |start| parts.next().is_some_and(|part| starts(part, start));
    !alias.is_empty() && !actual.is_empty() && alias.split('-').all(&mut starts_next)
}

#[cfg(test)]
mod tests {
    use super::extends;

    #[test]
    fn an_alias_is_extended_only_where_a_part_of_it_ends() {
        for (alias, actual) in [("2.1", "2.1.35-os11"), ("2.1-os11", "2.1.35-os11"), ("a-latest-b-2", "a-3.1-b-2.9")] {
            assert!(extends(alias, actual), "{alias}");
        }
        for (alias, actual) in
            [("2.1", "2.10"), ("2.1-os11", "2.1.35-os12"), ("2.1.35", "2.1"), ("", "-"), ("latest", "")]
        {
            assert!(!extends(alias, actual), "{alias}");
        }
    }
}
