//! Kinds whose resources lie in a global, a regional or a zonal collection, each with methods of its own.

use std::collections::BTreeMap;

use krmgen_kind::{NamePattern, ResourceName, Segment};
use serde::{Deserialize, Serialize};

use crate::{Definition, Method};

/// How far a collection reaches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Global,
    Region,
    Zone,
}

impl Scope {
    /// The location of what is in no region, and the segment that stands for one in its name.
    pub const GLOBAL: &str = "global";

    /// That of names such as `projects/{project}/regions/{region}/fleets/{fleet}`.
    pub fn of(pattern: &NamePattern) -> Option<Self> {
        match pattern.segments() {
            [_, _, Segment::Literal(word), _, ..] if word == Self::GLOBAL => Some(Self::Global),
            [_, _, Segment::Literal(word), Segment::Variable(_), _, ..] if word == "regions" => Some(Self::Region),
            [_, _, Segment::Literal(word), Segment::Variable(_), _, ..] if word == "zones" => Some(Self::Zone),
            _ => None,
        }
    }

    /// A region is written as `north-east1`, and its zones as `north-east1-a`.
    pub fn of_location(location: &str) -> Self {
        match location.matches('-').count() {
            _ if location == Self::GLOBAL => Self::Global,
            0 | 1 => Self::Region,
            _ => Self::Zone,
        }
    }

    /// The scope of `pattern`, and its segments before and after those that give the location.
    pub fn split(pattern: &NamePattern) -> Option<(&[Segment], Self, &[Segment])> {
        let (scope, (container, rest)) = (Self::of(pattern)?, pattern.segments().split_at(2));
        Some((container, scope, &rest[if scope == Self::Global { 1 } else { 2 }..]))
    }

    /// The variable of `pattern` that holds its region or its zone.
    pub fn variable(pattern: &NamePattern) -> Option<&str> {
        Self::of(pattern).filter(|scope| *scope != Self::Global).and_then(|_| pattern.variables().nth(1))
    }

    /// As in "give a region".
    pub fn noun(self) -> &'static str {
        match self {
            Self::Global => "`global`",
            Self::Region => "a region",
            Self::Zone => "a zone",
        }
    }
}

/// One of a kind's collections, other than the one whose methods the definition has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collection {
    pub pattern: NamePattern,
    /// What takes the place of each method, by the full name of that one. A route may give way to the update.
    pub methods: BTreeMap<String, Method>,
}

impl Collection {
    /// Whether `name` is that of a member, or of their parent.
    fn holds(&self, name: &ResourceName) -> bool {
        let parent = self.pattern.parent();
        parent.iter().chain([&self.pattern]).any(|pattern| pattern.same_shape(name.pattern()))
    }
}

impl Definition {
    /// The method that does the work of `method` where `scope`, a name or a parent, lies. None if that has no such one.
    pub fn method_at<'a>(&'a self, method: &'a Method, scope: Option<&ResourceName>) -> Option<&'a Method> {
        match self.methods.collections.iter().find(|collection| scope.is_some_and(|name| collection.holds(name))) {
            Some(collection) => collection.methods.get(&method.name),
            None => Some(method),
        }
    }

    /// Each method that polls its operations.
    pub fn polls(&self) -> impl Iterator<Item = &Method> {
        self.protocol.operation.iter().flat_map(|rules| self.everywhere(&rules.poll))
    }

    /// The full name of each method that waits for its operations.
    pub fn waits(&self) -> impl Iterator<Item = &str> {
        self.polls().filter_map(|poll| self.protocol.wait_for(&poll.name))
    }

    /// `method`, and what takes its place in the other collections.
    pub fn everywhere<'a>(&'a self, method: &'a Method) -> impl Iterator<Item = &'a Method> {
        let others = self.methods.collections.iter().filter_map(|collection| collection.methods.get(&method.name));
        std::iter::once(method).chain(others)
    }

    /// The kind as the service has it: a definition for each collection.
    pub fn by_collection(mut self) -> Vec<Self> {
        let collections = std::mem::take(&mut self.methods.collections);
        let others: Vec<_> = collections.iter().map(|collection| self.only(collection)).collect();
        self.identity.forms.retain(|form| collections.iter().all(|collection| collection.pattern != form.pattern));
        std::iter::once(self).chain(others).collect()
    }

    fn only(&self, collection: &Collection) -> Self {
        let (mut own, twin) = (self.clone(), |method: &Method| collection.methods.get(&method.name).cloned());
        own.identity.forms.retain(|form| form.pattern == collection.pattern);
        let methods = &mut own.methods;
        methods.get = twin(&methods.get).unwrap_or_default();
        for slot in [&mut methods.list, &mut methods.create, &mut methods.update, &mut methods.delete] {
            *slot = slot.as_ref().and_then(twin);
        }
        let replace = |method: &mut Method| twin(method).map(|twin| *method = twin).is_some();
        methods.routes.retain_mut(|route| replace(&mut route.method) && Some(&route.method) != methods.update.as_ref());
        methods.side_reads.retain_mut(|read| replace(&mut read.method));
        own.protocol.operation.take_if(|rules| !replace(&mut rules.poll));
        own
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_and_a_pattern_each_show_their_scope() {
        let locations = ["global", "north-east1", "north-east1-a", "north-east1-ai1a"].map(Scope::of_location);
        assert_eq!(locations, [Scope::Global, Scope::Region, Scope::Zone, Scope::Zone]);
        let of = |rest: &str| Scope::of(&format!("projects/{{project}}/{rest}").parse().unwrap());
        assert_eq!(of("global/fleets/{fleet}"), Some(Scope::Global));
        assert_eq!(of("zones/{zone}/fleets/{fleet}"), Some(Scope::Zone));
        assert_eq!([of("zones/{zone}"), of("locations/{location}/fleets/{fleet}")], [None, None]);
    }
}
