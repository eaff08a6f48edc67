//! What an object needs to be there, so that a plan can tell which deletions would wait.

use crate::catalog::LoadedKind;
use crate::k8s::{Object, ObjectKey};
use crate::plan::Stated;
use crate::policy::Resource;

#[derive(Clone)]
pub struct Ties {
    resource: Option<Resource>,
    referents: Vec<ObjectKey>,
}

impl Ties {
    pub fn of(kind: &LoadedKind, object: &Object, name: Option<&str>) -> Self {
        let name = name.filter(|_| kind.definition.policy().is_none());
        Self { resource: name.map(|name| Resource::new(kind, name)), referents: Stated::referents(kind, object) }
    }

    /// Whether this object names the other's resource, lies under it, or refers to that object.
    pub fn holds(&self, key: &ObjectKey, other: &Self) -> bool {
        let resources = self.resource.as_ref().zip(other.resource.as_ref());
        self.referents.contains(key) || resources.is_some_and(|(own, it)| own == it || it.descendants().contains(own))
    }
}
