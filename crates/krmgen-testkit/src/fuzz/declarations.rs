//! Looks up what a fuzzer says about a field.

use std::collections::{BTreeMap, BTreeSet};

use krmgen_definition::element_kind;
use krmgen_kind::fuzzer::{Fuzzer, Limit, Role};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::Failure;

pub(super) struct Declarations {
    roles: BTreeMap<&'static str, Vec<Role>>,
    limits: BTreeMap<&'static str, Vec<Limit>>,
}

impl Declarations {
    pub(super) fn new(fuzzer: &Fuzzer) -> Self {
        Self { roles: grouped(fuzzer.roles()), limits: grouped(fuzzer.limits()) }
    }

    /// Every top-level field must be declared, and every declaration must name a field.
    pub(super) fn verify(&self, resource: &MessageDescriptor) -> Result<(), Failure> {
        let undeclared = resource.fields().filter(|field| self.roles(Some(field.name()), field).is_none());
        let paths: Vec<_> = undeclared.map(|field| field.name().to_owned()).collect();
        if !paths.is_empty() {
            return Err(Failure::Undeclared { paths });
        }
        let stale: BTreeSet<_> = self.names().filter(|name| !names_a_field(resource, name)).collect();
        if stale.is_empty() {
            return Ok(());
        }
        Err(Failure::Stale { fields: stale.into_iter().map(str::to_owned).collect() })
    }

    /// None if the field has the roles of its parent.
    pub(super) fn roles(&self, path: Option<&str>, field: &FieldDescriptor) -> Option<&[Role]> {
        lookup(&self.roles, path, field)
    }

    pub(super) fn limits(&self, path: Option<&str>, field: &FieldDescriptor) -> &[Limit] {
        lookup(&self.limits, path, field).unwrap_or_default()
    }

    pub(super) fn any_beneath(&self, path: &str) -> bool {
        self.names().any(|name| is_beneath(name, path))
    }

    pub(super) fn role_beneath(&self, path: &str, role: Role) -> bool {
        self.roles.iter().any(|(name, roles)| is_beneath(name, path) && roles.contains(&role))
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.roles.keys().chain(self.limits.keys()).copied()
    }
}

fn grouped<T: Copy>(pairs: &[(&'static str, T)]) -> BTreeMap<&'static str, Vec<T>> {
    let mut groups = BTreeMap::<_, Vec<T>>::new();
    for (name, value) in pairs {
        groups.entry(*name).or_default().push(*value);
    }
    groups
}

fn lookup<'a, T>(map: &'a BTreeMap<&str, Vec<T>>, path: Option<&str>, field: &FieldDescriptor) -> Option<&'a [T]> {
    path.and_then(|path| map.get(path)).or_else(|| map.get(field.full_name())).map(Vec::as_slice)
}

fn is_beneath(name: &str, path: &str) -> bool {
    name.strip_prefix(path).is_some_and(|rest| rest.starts_with('.'))
}

fn names_a_field(resource: &MessageDescriptor, name: &str) -> bool {
    let step = |kind: Kind, step| Some(element_kind(&kind.as_message()?.get_field_by_name(step)?));
    let by_full_name = |(message, field)| resource.parent_pool().get_message_by_name(message)?.get_field_by_name(field);
    name.split('.').try_fold(Kind::Message(resource.clone()), step).is_some()
        || name.rsplit_once('.').and_then(by_full_name).is_some()
}
