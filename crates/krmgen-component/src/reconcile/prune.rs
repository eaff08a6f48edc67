//! Deletes the children that no component declares any more.
//!
//! It comes at the end of a pass, since only then is it known whether a child has moved to another component.

use std::collections::BTreeSet;

use super::applied;
use super::cluster::Cluster;
use super::inventory::{Child, Inventory};
use super::inventory_store::InventoryStore;
use super::owner::{Owner, is_being_deleted};
use crate::{Cause, Component, ObjectId};

/// What one component declares in this pass.
pub struct Declared {
    component: String,
    applies: Vec<ObjectId>,
    reads: Vec<ObjectId>,
    has_converged: bool,
}

impl Declared {
    pub fn of(component: &Component, has_converged: bool) -> Self {
        let ids = |read_only: bool| {
            let members = component.members.iter().filter(|it| it.settings.read_only.is_some() == read_only);
            members.map(|member| member.id.clone()).collect()
        };
        Self { component: component.condition.clone(), applies: ids(false), reads: ids(true), has_converged }
    }
}

/// A dropped child that is still there, although its components have converged.
pub struct Leftover {
    pub id: ObjectId,
    pub components: BTreeSet<String>,
    pub why: Why,
}

pub enum Why {
    /// It may have moved to this component, which has not said what it declares.
    Awaits(String),
    Deleting,
    /// The owner has changed, and may declare it again.
    Overtaken,
    Failed(Cause),
}

pub(super) struct Prune<'a> {
    pub cluster: &'a Cluster,
    pub owner: &'a Owner,
    pub declared: &'a [Declared],
    /// The components that could not be built.
    pub rejected: &'a [String],
}

impl Prune<'_> {
    pub async fn run(&self, store: &mut InventoryStore) -> Vec<Leftover> {
        // A watch's copy can be behind, and then lacks what the latest spec declares.
        if self.owner.generation.is_some_and(|built_from| self.owner.stored["metadata"]["generation"] != built_from) {
            return Vec::new();
        }
        let dropped = self.sort_out(&mut store.inventory);
        let silent = self.rejected.iter().chain(&store.inventory.components).find(|it| !self.has_declared(it)).cloned();
        let mut leftovers = Vec::new();
        for child in dropped.into_iter().rev() {
            let id = child.id();
            let why = match &silent {
                Some(component) => Some(Why::Awaits(component.clone())),
                None if child.never_pruned => None,
                None => self.delete(&id, store).await.unwrap_or_else(|cause| Some(Why::Failed(cause))),
            };
            match why {
                Some(why) => leftovers.push(Leftover { id, components: child.components, why }),
                None => store.inventory.forget(&id),
            }
        }
        self.forget_empty_components(&mut store.inventory);
        leftovers
    }

    /// Records which children have moved or become read-only, and returns those that converged components dropped.
    fn sort_out(&self, inventory: &mut Inventory) -> Vec<Child> {
        let mut dropped = Vec::new();
        inventory.children.retain_mut(|child| {
            let id = child.id();
            let has_it = |ids: &[ObjectId]| ids.iter().any(|other| other.is_same_object(&id));
            let appliers: Vec<_> =
                self.declared.iter().filter(|it| has_it(&it.applies)).map(|it| &it.component).collect();
            if !appliers.is_empty() {
                child.components.retain(|name| appliers.contains(&name) || !self.has_declared(name));
            } else if self.declared.iter().any(|it| has_it(&it.reads)) {
                return !child.components.iter().all(|name| self.has_declared(name));
            } else if child.components.iter().all(|name| self.has_converged(name)) {
                dropped.push(child.clone());
            }
            true
        });
        dropped
    }

    /// None once there is nothing of the owner's left to delete.
    async fn delete(&self, id: &ObjectId, store: &InventoryStore) -> Result<Option<Why>, Cause> {
        let id = &self.cluster.at_served_version(id).await?;
        let Some(object) = self.cluster.get(id).await? else { return Ok(None) };
        if !self.owner.controls(id, &object) || applied::entry(&object, &self.cluster.field_manager).is_none() {
            return Ok(None);
        }
        if is_being_deleted(&object) {
            return Ok(Some(Why::Deleting));
        }
        let latest = self.cluster.get(&self.owner.id).await?;
        if latest.is_none_or(|owner| store.own_version() != Some(&owner["metadata"]["resourceVersion"])) {
            return Ok(Some(Why::Overtaken));
        }
        self.cluster.delete(id, &object).await?;
        Ok(self.cluster.get(id).await?.map(|_| Why::Deleting))
    }

    /// A component that has run empty is no longer waited for, so the operator can then do without it.
    fn forget_empty_components(&self, inventory: &mut Inventory) {
        let Inventory { components, children } = inventory;
        components.retain(|name| {
            !self.has_converged(name)
                || self.runs_of(name).any(|it| !it.applies.is_empty() || !it.reads.is_empty())
                || children.iter().any(|child| child.components.contains(name))
        });
    }

    fn has_declared(&self, component: &String) -> bool {
        !self.rejected.contains(component) && self.runs_of(component).next().is_some()
    }

    fn has_converged(&self, component: &String) -> bool {
        self.has_declared(component) && self.runs_of(component).all(|it| it.has_converged)
    }

    fn runs_of(&self, component: &str) -> impl Iterator<Item = &Declared> {
        self.declared.iter().filter(move |it| it.component == component)
    }
}
