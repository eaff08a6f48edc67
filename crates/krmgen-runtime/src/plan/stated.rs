//! A checked spec of any kind, and the way to what it asks for.

use std::collections::HashSet;

use krmgen_kind::ResourceName;

use super::iam_spec::IamSpec;
use super::{Blocked, Checked, Desired, History, Location};
use crate::catalog::LoadedKind;
use crate::k8s::{Object, ObjectKey, Snapshot};

pub enum Stated<'c, 'a> {
    Resource(&'c Checked<'a>),
    Policy(IamSpec<'c, 'a>),
}

impl<'c, 'a> Stated<'c, 'a> {
    pub fn new(checked: &'c Checked<'a>) -> Result<Self, Blocked> {
        Ok(IamSpec::read(checked)?.map_or(Self::Resource(checked), Self::Policy))
    }

    pub fn dependencies(&self) -> HashSet<ObjectKey> {
        match self {
            Self::Resource(checked) => checked.dependencies(),
            Self::Policy(spec) => spec.name_dependencies().into_iter().chain(spec.members()).collect(),
        }
    }

    /// The objects whose deletion waits for this one. A grant does not hold its target, only what tells its member.
    pub fn referents(kind: &LoadedKind, object: &Object) -> Vec<ObjectKey> {
        if kind.definition.policy().is_none() {
            return Checked::referents(kind, object);
        }
        let members = |checked| Some(IamSpec::read(&checked).ok()??.members().collect());
        Checked::new(kind, object).ok().and_then(members).unwrap_or_default()
    }

    pub fn name_dependencies(&self) -> HashSet<ObjectKey> {
        match self {
            Self::Resource(checked) => checked.name_dependencies(),
            Self::Policy(spec) => spec.name_dependencies(),
        }
    }

    pub fn locate(&self, snapshot: &Snapshot) -> Result<Location, Blocked> {
        match self {
            Self::Resource(checked) => checked.locate(snapshot),
            Self::Policy(spec) => spec.locate(snapshot, None),
        }
    }

    pub fn resolve(
        &self,
        snapshot: &Snapshot,
        pinned: Option<&ResourceName>,
        history: &History<'_>,
    ) -> Result<Desired, Blocked> {
        match self {
            Self::Resource(checked) => checked.resolve(snapshot, pinned, history),
            Self::Policy(spec) => spec.resolve(snapshot, pinned),
        }
    }
}
