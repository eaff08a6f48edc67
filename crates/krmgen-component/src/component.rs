//! A component, and the checks that building one makes.

use std::collections::HashSet;
use std::time::Duration;

use semver::{Version, VersionReq};

use crate::member::Member;
use crate::mutation::Declaration;
use crate::{BuildError, Mistake, Object, Resource, version};

const GRACE: Duration = Duration::from_mins(10);

/// Resources that are applied in order, and that report as one condition.
pub struct Component {
    pub(crate) condition: String,
    pub(crate) grace: Duration,
    pub(crate) suspended: bool,
    pub(crate) members: Vec<Member>,
}

impl Component {
    /// `condition` is the type of the condition that it reports in its owner's status.
    pub fn builder(condition: &str) -> ComponentBuilder {
        let component = Self { condition: condition.to_owned(), grace: GRACE, suspended: false, members: Vec::new() };
        ComponentBuilder { component, version: None }
    }
}

/// Puts a [`Component`] together.
#[must_use]
pub struct ComponentBuilder {
    component: Component,
    version: Option<String>,
}

impl ComponentBuilder {
    /// Adds a resource, to be applied after those added so far.
    pub fn resource<K: Object>(mut self, resource: Resource<K>) -> Self {
        self.component.members.push(resource.into());
        self
    }

    /// The version that mutations are gated by, such as `1.4.2` or `v2`.
    pub fn version(mut self, version: &str) -> Self {
        self.version = Some(version.to_owned());
        self
    }

    /// How long a resource may take to converge before it is `Degraded` or `Down`. By default ten minutes.
    pub fn grace_period(mut self, grace: Duration) -> Self {
        self.component.grace = grace;
        self
    }

    /// Whether each resource is to be suspended, in the way that it has.
    pub fn suspended(mut self, suspended: bool) -> Self {
        self.component.suspended = suspended;
        self
    }

    /// Reports all mistakes at once.
    pub fn build(self) -> Result<Component, BuildError> {
        let (mut component, mut mistakes) = (self.component, Vec::new());
        if !is_condition_type(&component.condition) {
            mistakes.push(Mistake::BadCondition { condition: component.condition.clone() });
        }
        let version = self.version.map(|text| {
            // The stand-in keeps one mistake from being reported again for each range.
            version::parse(&text).unwrap_or_else(|error| {
                mistakes.push(Mistake::BadVersion { version: text, cause: error.to_string() });
                Version::new(0, 0, 0)
            })
        });
        check_identities(&component.members, &mut mistakes);
        for member in &mut component.members {
            check_mutation_names(member, &mut mistakes);
            let resource = member.id.to_string();
            let mutations = member.settings.mutations.iter();
            member.firing = mutations.map(|it| fires(it, version.as_ref(), &resource, &mut mistakes)).collect();
        }
        check_cells(&component.members, &mut mistakes);
        if mistakes.is_empty() { Ok(component) } else { Err(BuildError { condition: component.condition, mistakes }) }
    }
}

fn is_condition_type(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric();
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.chars().all(|it| is_plain(it) || "-_./".contains(it))
}

fn check_identities(members: &[Member], mistakes: &mut Vec<Mistake>) {
    let mut applied = HashSet::new();
    for Member { id, settings, .. } in members {
        let key = (id.object_type.group(), &id.object_type.kind, &id.namespace, &id.name);
        if id.name.is_empty() {
            mistakes.push(Mistake::MissingName { resource: id.to_string() });
        } else if settings.read_only.is_none() && !applied.insert(key) {
            mistakes.push(Mistake::DuplicateResource { resource: id.to_string() });
        }
        match (id.object_type.namespaced, &id.namespace) {
            (true, None) => mistakes.push(Mistake::MissingNamespace { resource: id.to_string() }),
            (false, Some(_)) => mistakes.push(Mistake::NeedlessNamespace { resource: id.to_string() }),
            _ => {}
        }
    }
}

fn check_mutation_names(member: &Member, mistakes: &mut Vec<Mistake>) {
    let mut names = HashSet::new();
    for Declaration { name, .. } in &member.settings.mutations {
        let (resource, mutation) = (member.id.to_string(), name.clone());
        if !names.insert(name) {
            mistakes.push(Mistake::DuplicateMutation { resource, mutation });
        } else if member.settings.read_only.is_some() {
            mistakes.push(Mistake::MutatedReadOnly { resource, mutation });
        }
    }
}

/// Every range is checked, also that of a mutation that is off.
fn fires(declaration: &Declaration, version: Option<&Version>, resource: &str, mistakes: &mut Vec<Mistake>) -> bool {
    let mut fires = declaration.enabled;
    for range in &declaration.ranges {
        let (resource, mutation) = (resource.to_owned(), declaration.name.clone());
        match (VersionReq::parse(range), version) {
            (Ok(range), Some(version)) => fires &= version::is_within(version, &range),
            (Ok(_), None) => mistakes.push(Mistake::MissingVersion { resource, mutation }),
            (Err(error), _) => {
                mistakes.push(Mistake::BadRange { resource, mutation, range: range.clone(), cause: error.to_string() });
            }
        }
    }
    fires
}

/// The reads of mutations that do not fire count too, or the mistake would wait for the spec that turns one on.
fn check_cells(members: &[Member], mistakes: &mut Vec<Mistake>) {
    let mut filled = HashSet::new();
    for Member { id, settings, .. } in members {
        let mut reported = HashSet::new();
        for cell in settings.guard_reads.iter().chain(settings.mutations.iter().flat_map(|it| &it.reads)) {
            if !filled.contains(cell) && reported.insert(cell) {
                mistakes.push(Mistake::UnfilledCell { resource: id.to_string(), cell: cell.name });
            }
        }
        for cell in &settings.fills {
            if !filled.insert(*cell) {
                mistakes.push(Mistake::RefilledCell { resource: id.to_string(), cell: cell.name });
            }
        }
    }
}
