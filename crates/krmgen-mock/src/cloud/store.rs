//! The resources that exist.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use krmgen_kind::ResourceName;
use prost_reflect::DynamicMessage;

use crate::resource::{Kind, Patch, Phase, Tampering};

/// A name, and then the full name of the message: two services may well use one name.
pub type Key = (String, String);

#[derive(Clone)]
pub struct ResourceId {
    pub kind: Arc<Kind>,
    pub name: ResourceName,
}

impl ResourceId {
    pub fn key(&self) -> Key {
        (self.name.to_string(), self.kind.definition.message.clone())
    }
}

pub struct Entry {
    pub id: ResourceId,
    pub message: DynamicMessage,
    /// How many more reads miss it.
    pub stale_reads: u32,
}

impl Entry {
    pub fn is_tombstone(&self) -> bool {
        self.id.kind.is_tombstone(&self.message)
    }

    /// Counts a read, and tells whether it finds the resource.
    pub fn read(&mut self) -> bool {
        let found = self.stale_reads == 0;
        self.stale_reads = self.stale_reads.saturating_sub(1);
        found
    }
}

/// What is left to do of a write that has been accepted.
pub enum Change {
    Create,
    Update(Patch, Tampering),
    Delete,
    Undelete,
}

#[derive(Default)]
pub struct Store {
    entries: BTreeMap<Key, Entry>,
    /// Outlives the resource, so that a second life repeats no etag or id of the first.
    revisions: HashMap<Key, u32>,
}

impl Store {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    pub fn get(&self, id: &ResourceId) -> Option<&Entry> {
        self.entries.get(&id.key())
    }

    pub fn get_mut(&mut self, id: &ResourceId) -> Option<&mut Entry> {
        self.entries.get_mut(&id.key())
    }

    pub fn named(&self, name: &str) -> Option<&Entry> {
        self.starting_with(name.to_owned()).next().filter(|entry| entry.id.name.as_str() == name)
    }

    pub fn starting_with(&self, prefix: String) -> impl Iterator<Item = &Entry> {
        let from = self.entries.range((prefix.clone(), String::new())..);
        from.take_while(move |((name, _), _)| name.starts_with(&prefix)).map(|(_, entry)| entry)
    }

    /// The resources of the same service that lie under `id`, at any depth.
    pub fn descendants(&self, id: &ResourceId) -> impl Iterator<Item = &Entry> {
        let beneath = self.starting_with(format!("{}/", id.name));
        // An id that holds a `/` does not make a sibling a child.
        let depth = |id: &ResourceId| id.name.pattern().segments().len();
        beneath.filter(move |entry| {
            entry.id.kind.message.package_name() == id.kind.message.package_name() && depth(&entry.id) > depth(id)
        })
    }

    pub fn has_existed(&self, id: &ResourceId) -> bool {
        self.revisions.contains_key(&id.key())
    }

    /// Stores a new revision.
    pub fn save(&mut self, id: &ResourceId, mut message: DynamicMessage) -> &mut Entry {
        let revision = self.revisions.entry(id.key()).or_default();
        *revision += 1;
        id.kind.stamp(&mut message, &id.name, *revision);
        self.entries.remove(&id.key());
        self.entries.entry(id.key()).or_insert(Entry { id: id.clone(), message, stale_reads: 0 })
    }

    pub fn remove(&mut self, id: &ResourceId) {
        self.entries.remove(&id.key());
    }

    pub fn set_phase(&mut self, id: &ResourceId, phase: Phase) {
        if let Some(entry) = self.get_mut(id) {
            id.kind.set_phase(&mut entry.message, phase);
        }
    }

    /// Does nothing if the resource has gone meanwhile.
    pub fn commit(&mut self, id: &ResourceId, change: Change) {
        let Some(mut message) = self.get(id).map(|entry| entry.message.clone()) else { return };
        let kind = &id.kind;
        match change {
            Change::Create => self.set_phase(id, Phase::Ready),
            Change::Update(patch, tampering) => {
                let mut new = patch.apply(kind, &message);
                tampering.apply(Some(&message), &mut new);
                self.save(id, new);
            }
            Change::Delete if kind.definition.methods.soft_delete.is_some() => {
                kind.bury(&mut message, self.revisions.get(&id.key()).map_or(1, |last| last + 1));
                self.save(id, message);
            }
            Change::Delete => {
                let descendants: Vec<_> = self.descendants(id).map(|entry| entry.id.clone()).collect();
                for gone in descendants.iter().chain([id]) {
                    self.remove(gone);
                }
            }
            Change::Undelete => {
                kind.revive(&mut message);
                self.save(id, message);
            }
        }
    }

    /// Takes back what showed of a change whose operation failed.
    pub fn abandon(&mut self, id: &ResourceId, change: &Change) {
        match change {
            Change::Create => self.remove(id),
            Change::Delete => self.set_phase(id, Phase::Ready),
            Change::Update(..) | Change::Undelete => {}
        }
    }
}
