//! The name of another controller's referent whose CRD has no place for it, worked out from the referent's spec.

use std::collections::HashSet;

use krmgen_definition::{Container, ReferentName};
use krmgen_kind::NamePattern;

use super::Links;
use super::position::At;
use super::reference::ReferenceSlot;
use crate::catalog::LoadedKind;
use crate::k8s::{Object, ObjectKey, Snapshot};

/// A referent that the referrer's definition says how to name.
pub struct Unnamed<'a> {
    referrer: &'a LoadedKind,
    rule: &'a ReferentName,
    referent: &'a Object,
    /// Without one, it lies in its project.
    parent: Option<ReferenceSlot<'a>>,
}

impl<'a> Unnamed<'a> {
    /// None if there is no rule for its kind, or its reference to its parent is malformed.
    pub fn new(referrer: &'a LoadedKind, key: &ObjectKey, referent: &'a Object) -> Option<Self> {
        let rule = referrer.definition.referent_names.get(&key.api.crd_name())?;
        let given = rule.parents.iter().find_map(|(field, reference)| Some((reference, referent.spec().get(field)?)));
        let parent = given.map(|(reference, value)| ReferenceSlot::read(reference, value, &At::default(), referent));
        Some(Self { referrer, rule, referent, parent: parent.transpose().ok()? })
    }

    pub fn dependencies(&self) -> HashSet<ObjectKey> {
        let parent = self.parent.as_ref().and_then(ReferenceSlot::dependency).cloned();
        parent.into_iter().chain(self.referent.namespace().map(ObjectKey::namespace)).collect()
    }

    /// None while a part of it is missing.
    pub fn name(&self, snapshot: &Snapshot) -> Option<String> {
        let project = self.project(snapshot);
        let parent = match &self.parent {
            Some(slot) => {
                let value = slot.look_up(snapshot, &mut Links::default()).ok()?;
                let completed =
                    slot.complete(&value, None, |variable| project.filter(|_| variable == "project")).ok()?;
                completed.get("external").unwrap_or(&completed).as_str()?.to_owned()
            }
            None => format!("{}/{}", Container::Project.collection(), project?),
        };
        Some(format!("{parent}/{}", self.beneath_parent(&self.rule.path)?))
    }

    fn beneath_parent(&self, path: &NamePattern) -> Option<String> {
        let field = |name: &str| self.referent.spec()[name].as_str().filter(|text| !text.is_empty());
        let value =
            |variable: &str| field(variable).or((path.id_variable() == Some(variable)).then(|| self.referent.name()));
        path.format(value).ok().map(|name| name.to_string())
    }

    /// From its annotation, else its namespace's, else the namespace's name.
    fn project<'s>(&'s self, snapshot: &'s Snapshot) -> Option<&'s str> {
        let key = self.referrer.qualified("project-id");
        let namespace = self.referent.namespace().and_then(|name| snapshot.get(&ObjectKey::namespace(name)));
        let mut holders = [self.referent].into_iter().chain(namespace.map(AsRef::as_ref));
        let annotated = holders.find_map(|holder| holder.annotation(&key).filter(|id| !id.is_empty()));
        annotated.map(|id| id.strip_prefix("projects/").unwrap_or(id)).or(self.referent.namespace())
    }
}
