//! The objects that we reconcile, kept as text, and which of their changes call for a pass.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use super::claims::Claims;
use super::queue::Priority;
use crate::catalog::LoadedKind;
use crate::cluster::slim;
use crate::lock;
use crate::plan::{ApiType, FINALIZER, INTERVAL_ANNOTATION, Object, ObjectKey, RECORD_ANNOTATION};
use crate::policy::{Claim, Tenants};

struct Stored {
    json: Box<str>,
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

impl Stored {
    fn new(kind: &LoadedKind, key: &ObjectKey, object: &Object, tenants: &Tenants) -> Self {
        let mut hasher = DefaultHasher::new();
        (intent_digest(kind, object), object.annotation(&kind.qualified(INTERVAL_ANNOTATION))).hash(&mut hasher);
        let recorded = object.annotation(&kind.qualified(RECORD_ANNOTATION)).is_some();
        Self {
            json: object.0.to_string().into(),
            uid: object.uid().into(),
            version: object.resource_version().parse().ok(),
            trigger: hasher.finish(),
            marks: [object.has_finalizer(&kind.qualified(FINALIZER)), recorded],
            claim: Claim::of(kind, key, object, tenants).map(Arc::new),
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
    pub fn new(claims: Claims, tenants: Tenants) -> Self {
        Self { objects: Mutex::default(), claims, tenants }
    }

    pub fn get(&self, key: &ObjectKey) -> Option<Object> {
        let json = lock(&self.objects).get(key)?.json.clone();
        serde_json::from_str(&json).ok().map(Object)
    }

    pub fn version(&self, key: &ObjectKey) -> Option<u64> {
        lock(&self.objects).get(key)?.version
    }

    /// Takes an object from the watch, unless the reply to a write of ours is newer. Says if it needs a pass.
    pub fn observe(&self, kind: &LoadedKind, key: &ObjectKey, object: Object) -> Option<Priority> {
        let object = slim(object);
        let new = Stored::new(kind, key, &object, &self.tenants);
        let mut all = lock(&self.objects);
        if let Some(old) = all.get_mut(key) {
            return if new.is_behind(old) { None } else { old.replace(new, &self.claims) };
        }
        self.claims.replace(None, new.claim.as_ref());
        all.insert(key.clone(), new);
        Some(if object.is_deleting() || object.observed_generation() != Some(object.generation()) {
            Priority::Changed
        } else if object.is_settled() {
            Priority::Resync
        } else {
            Priority::Retry
        })
    }

    /// Takes the reply to a write, unless the watch has moved past it.
    pub fn update(&self, kind: &LoadedKind, key: &ObjectKey, reply: Object) -> Option<Priority> {
        let new = Stored::new(kind, key, &slim(reply), &self.tenants);
        lock(&self.objects)
            .get_mut(key)
            .filter(|old| old.uid == new.uid && !new.is_behind(old))?
            .replace(new, &self.claims)
    }

    /// Takes a fresh read, begun when the store held version `before`. Versions go back when etcd is restored.
    pub fn correct(&self, kind: &LoadedKind, key: &ObjectKey, fresh: Object, before: Option<u64>) -> Option<Priority> {
        let new = Stored::new(kind, key, &slim(fresh), &self.tenants);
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
