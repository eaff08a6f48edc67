//! Names by meaning: which project numbers are known to stand for which ids.

use std::collections::BTreeMap;

use krmgen_definition::Container;
use krmgen_kind::ResourceName;

use crate::k8s::Object;

/// The id of each project number that a resource or a referent has shown us. None of them is guessed.
#[derive(Clone, Debug, Default)]
pub struct Links(BTreeMap<String, String>);

fn is_number(segment: &str) -> bool {
    !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_digit())
}

/// The project that a name starts with, and the rest of it.
fn split_project(name: &str) -> Option<(&str, &str)> {
    let rest = ResourceName::relative(name).strip_prefix(Container::Project.collection())?.strip_prefix('/')?;
    Some(rest.split_once('/').unwrap_or((rest, "")))
}

/// Whether two names are alike, but that one has a project's number where the other has an id.
pub fn differ_in_project_spelling(one: &str, other: &str) -> bool {
    matches!((split_project(one), split_project(other)), (Some(one), Some(other))
        if one.1 == other.1 && is_number(one.0) != is_number(other.0))
}

impl Links {
    /// Learns from two names that are known to be those of one resource.
    pub fn learn(&mut self, one: &str, other: &str) {
        if let (Some((one, _)), Some((other, _))) = (split_project(one), split_project(other))
            && is_number(one) != is_number(other)
        {
            let (number, id) = if is_number(one) { (one, other) } else { (other, one) };
            self.0.insert(number.to_owned(), id.to_owned());
        }
    }

    /// A referent's status may hold its name both as it was asked for and as the service spells it.
    /// `named` is what the reference takes from it, for a referent whose status has no name.
    pub fn learn_from_referent(&mut self, referent: &Object, named: &str) {
        let name = referent.external_ref().unwrap_or(named);
        let spellings = ["status.name", "status.observedState.name"].map(|path| referent.text(path).map(str::to_owned));
        let numbered =
            referent.text("status.number").map(|number| format!("{}/{number}", Container::Project.collection()));
        for other in spellings.into_iter().chain([numbered]).flatten() {
            if differ_in_project_spelling(name, &other) {
                self.learn(name, &other);
            }
        }
    }

    /// Whether two strings are the same, but for how they spell projects.
    pub fn same_text(&self, one: &str, other: &str) -> bool {
        one == other || (!self.0.is_empty() && self.by_id(one).eq(self.by_id(other)))
    }

    /// Whether two names differ only in that one has a project's number, and nothing says which project that is.
    pub fn may_be_same(&self, one: &str, other: &str) -> bool {
        let is_linked = |name| {
            split_project(name)
                .is_some_and(|(project, _)| self.0.iter().any(|(number, id)| project == number || project == id))
        };
        differ_in_project_spelling(one, other) && !is_linked(one) && !is_linked(other)
    }

    /// Whether the service has only spelt out in full the id, or the end of a name, that it was given.
    pub fn completes(given: &str, actual: &str) -> bool {
        !given.is_empty() && actual.strip_suffix(given).is_some_and(|start| start.ends_with('/'))
    }

    /// Whether two names, full or relative, mean one resource.
    pub fn same_name(&self, one: &str, other: &str) -> bool {
        self.same_text(ResourceName::relative(one), ResourceName::relative(other)) || self.id(one) == self.id(other)
    }

    fn id<'a>(&'a self, project: &'a str) -> &'a str {
        self.0.get(project).map_or(project, String::as_str)
    }

    fn by_id<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let previous = std::iter::once("").chain(text.split('/'));
        text.split('/').zip(previous).map(|(segment, previous)| {
            if previous == Container::Project.collection() { self.id(segment) } else { segment }
        })
    }
}
