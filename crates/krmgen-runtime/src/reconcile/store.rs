//! The objects that we reconcile, kept as text, and which of their changes call for a pass.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::claims::Claims;
use super::queue::Priority;
use crate::catalog::LoadedKind;
use crate::cluster::slim;
use crate::lock;
use crate::plan::{ApiType, FINALIZER, INTERVAL_ANNOTATION, Object, ObjectKey, RECORD_ANNOTATION, Reason};
use crate::policy::{Claim, Shard, Tenants};

struct Stored {
    /// None for an object of another shard, of which only the claim matters.
    json: Option<Box<str>>,
    reason: Option<Reason>,
    uid: Box<str>,
    version: Option<u64>,
    trigger: u64,
    /// Whether it has our finalizer, and our record. Losing either calls for a pass, and gaining one does not.
    marks: [bool; 2],
    claim: Option<Arc<Claim>>,
}

pub struct Store {
    objects: Mutex<HashMap<ObjectKey, Stored>>,
    /// Changed only while `objects` is locked, so that both see changes in one order.
    claims: Claims,
    tenants: Tenants,
    shard: Shard,
}

/// A digest of what the user says in an object, but for the resync interval.
pub fn intent_digest(kind: &LoadedKind, object: &Object) -> u64 {
    let domain = kind.definition.domain.as_str();
    let steers = |key: &str| {
        key.split_once('/').is_some_and(|(prefix, name)| {
            let ours = prefix.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
            name == "reconcile-cookie" || (ours && name != RECORD_ANNOTATION && name != INTERVAL_ANNOTATION)
        })
    };
    let mut hasher = DefaultHasher::new();
    (object.uid(), object.generation(), object.is_deleting()).hash(&mut hasher);
    let annotations = object.metadata_map("annotations").filter(|(key, _)| steers(key));
    object.metadata_map("labels").chain(annotations).for_each(|entry| entry.hash(&mut hasher));
    hasher.finish()
}

/// Whether someone has written to the object since its controller last did. A new label does not raise the generation.
fn is_touched(object: &Object) -> bool {
    let writes = || object.0["metadata"]["managedFields"].as_array().into_iter().flatten();
    let controller =
        writes().filter(|write| write["subresource"] == "status").max_by_key(|write| write["time"].as_str());
    let last = |by_controller: bool| {
        let is_by_controller = |write: &Value| controller.is_some_and(|it| it["manager"] == write["manager"]);
        writes()
            .filter(|write| is_by_controller(write) == by_controller)
            .filter_map(|write| write["time"].as_str())
            .max()
    };
    last(false) > last(true)
}

impl Stored {
    fn new(kind: &LoadedKind, key: &ObjectKey, object: &Object, store: &Store) -> Self {
        let mut hasher = DefaultHasher::new();
        (intent_digest(kind, object), object.annotation(&kind.qualified(INTERVAL_ANNOTATION))).hash(&mut hasher);
        let recorded = object.annotation(&kind.qualified(RECORD_ANNOTATION)).is_some();
        Self {
            json: store.shard.holds(object).then(|| serde_json::to_string(&object.0).unwrap_or_default().into()),
            reason: Reason::of(object),
            uid: object.uid().into(),
            version: object.resource_version().parse().ok(),
            trigger: hasher.finish(),
            marks: [object.has_finalizer(&kind.qualified(FINALIZER)), recorded],
            claim: Claim::of(kind, key, object, &store.tenants).map(Arc::new),
        }
    }

    fn is_behind(&self, other: &Self) -> bool {
        self.uid == other.uid && self.version.zip(other.version).is_some_and(|(ours, theirs)| ours < theirs)
    }

    fn replace(&mut self, new: Self, claims: &Claims) -> Option<Priority> {
        claims.replace(self.claim.as_ref(), new.claim.as_ref());
        let lost_mark = self.marks.iter().zip(new.marks).any(|(had, has)| *had && !has);
        let changed = lost_mark || self.trigger != new.trigger;
        *self = new;
        changed.then_some(Priority::Changed)
    }
}

impl Store {
    pub fn new(claims: Claims, tenants: Tenants, shard: Shard) -> Self {
        Self { objects: Mutex::default(), claims, tenants, shard }
    }

    pub fn get(&self, key: &ObjectKey) -> Option<Object> {
        let json = lock(&self.objects).get(key)?.json.clone()?;
        serde_json::from_str(&json).ok().map(Object)
    }

    pub fn keys_in(&self, namespace: &str) -> Vec<ObjectKey> {
        let all = lock(&self.objects);
        let ours =
            all.iter().filter(|(key, stored)| stored.json.is_some() && key.namespace.as_deref() == Some(namespace));
        ours.map(|(key, _)| key.clone()).collect()
    }

    /// How many objects there are of each kind and reason.
    pub fn count(&self) -> HashMap<(String, &'static str), i64> {
        let (all, mut counts) = (lock(&self.objects), HashMap::new());
        for (key, stored) in all.iter().filter(|(_, stored)| stored.json.is_some()) {
            *counts.entry((key.api.kind.as_str(), stored.reason.map_or("Unknown", Reason::as_str))).or_default() += 1;
        }
        counts.into_iter().map(|((kind, reason), count)| ((kind.to_owned(), reason), count)).collect()
    }

    pub fn version(&self, key: &ObjectKey) -> Option<u64> {
        lock(&self.objects).get(key)?.version
    }

    /// Takes an object from the watch, unless the reply to a write of ours is newer. Says if it needs a pass.
    pub fn observe(&self, kind: &LoadedKind, key: &ObjectKey, object: Object) -> Option<Priority> {
        let (touched, object) = (is_touched(&object), slim(object));
        let new = Stored::new(kind, key, &object, self);
        let mut all = lock(&self.objects);
        if let Some(old) = all.get_mut(key) {
            return if new.is_behind(old) { None } else { old.replace(new, &self.claims) };
        }
        self.claims.replace(None, new.claim.as_ref());
        let is_ours = new.json.is_some();
        all.insert(key.clone(), new);
        is_ours.then_some(if object.is_deleting() || object.observed_generation() != Some(object.generation()) {
            Priority::Changed
        } else if !touched && (object.is_settled() || Reason::of(&object) == Some(Reason::Drifted)) {
            Priority::Resync
        } else {
            Priority::Retry
        })
    }

    /// Takes the reply to a write, unless the watch has moved past it.
    pub fn update(&self, kind: &LoadedKind, key: &ObjectKey, reply: Object) -> Option<Priority> {
        let new = Stored::new(kind, key, &slim(reply), self);
        lock(&self.objects)
            .get_mut(key)
            .filter(|old| old.uid == new.uid && !new.is_behind(old))?
            .replace(new, &self.claims)
    }

    /// Takes a fresh read, begun when the store held version `before`. Versions go back when etcd is restored.
    pub fn correct(&self, kind: &LoadedKind, key: &ObjectKey, fresh: Object, before: Option<u64>) -> Option<Priority> {
        let new = Stored::new(kind, key, &slim(fresh), self);
        lock(&self.objects)
            .get_mut(key)
            .filter(|old| old.version == before || old.is_behind(&new))?
            .replace(new, &self.claims)
    }

    pub fn remove(&self, key: &ObjectKey) {
        let mut all = lock(&self.objects);
        self.claims.replace(all.remove(key).and_then(|old| old.claim).as_ref(), None);
    }

    /// Removes the objects of a type that are not in `listed`, and returns their keys.
    pub fn retain(&self, api: &ApiType, listed: &HashSet<ObjectKey>) -> Vec<ObjectKey> {
        let mut all = lock(&self.objects);
        let gone = all.extract_if(|key, _| *key.api == *api && !listed.contains(key));
        gone.inspect(|(_, old)| self.claims.replace(old.claim.as_ref(), None)).map(|(key, _)| key).collect()
    }
}
