//! What an owner's components have declared. It outlives the operator, so a later release must still read this form.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::task::TaskRecord;
use crate::{Component, ObjectId, ObjectType};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    /// The condition types of the components that have resources.
    pub components: BTreeSet<String>,
    /// In the order that they were first declared.
    pub children: Vec<Child>,
}

/// An object that a component may have applied.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Child {
    api_version: String,
    kind: String,
    plural: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<String>,
    name: String,
    /// The components that declare it, or were the last to.
    pub components: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub never_pruned: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskRecord>,
}

impl Inventory {
    /// Adds what the component applies. Only pruning takes a child out.
    pub fn enter(&mut self, component: &Component) {
        if !component.members.is_empty() {
            self.components.insert(component.condition.clone());
        }
        for member in component.members.iter().filter(|member| member.settings.read_only.is_none()) {
            if self.child(&member.id).is_none() {
                self.children.push(Child::new(&member.id));
            }
            if let Some(child) = self.child_mut(&member.id) {
                child.api_version.clone_from(&member.id.object_type.api_version);
                child.plural.clone_from(&member.id.object_type.plural);
                child.components.insert(component.condition.clone());
                child.never_pruned = member.settings.never_pruned;
            }
        }
    }

    pub fn task(&self, id: &ObjectId) -> Option<&TaskRecord> {
        self.child(id)?.task.as_ref()
    }

    pub fn set_task(&mut self, id: &ObjectId, task: TaskRecord) {
        if let Some(child) = self.child_mut(id) {
            child.task = Some(task);
        }
    }

    pub fn forget(&mut self, id: &ObjectId) {
        self.children.retain(|child| !child.id().is_same_object(id));
    }

    fn child(&self, id: &ObjectId) -> Option<&Child> {
        self.children.iter().find(|child| child.name == id.name && child.id().is_same_object(id))
    }

    fn child_mut(&mut self, id: &ObjectId) -> Option<&mut Child> {
        self.children.iter_mut().find(|child| child.name == id.name && child.id().is_same_object(id))
    }
}

impl Child {
    fn new(id: &ObjectId) -> Self {
        let ObjectId { object_type: ObjectType { api_version, kind, plural, .. }, namespace, name } = id.clone();
        let components = BTreeSet::new();
        Self { api_version, kind, plural, namespace, name, components, never_pruned: false, task: None }
    }

    pub fn id(&self) -> ObjectId {
        let mut object_type = ObjectType::namespaced(&self.api_version, &self.kind, &self.plural);
        object_type.namespaced = self.namespace.is_some();
        ObjectId { object_type, namespace: self.namespace.clone(), name: self.name.clone() }
    }
}
