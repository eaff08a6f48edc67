//! The objects that we reconcile, kept as text, and which of their changes call for a pass.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use super::claims::Claims;
use super::queue::Priority;
use crate::catalog::LoadedKind;
use crate::cluster::slim;
use crate::lock;
use crate::plan::{ApiType, FINALIZER, INTERVAL_ANNOTATION, Object, ObjectKey, RECORD_ANNOTATION, Reason};
use crate::policy::{Claim, Shard, Tenants};
use crate::sighting::Sighting;

struct Stored {
    /// None for an object of another shard or one that cannot be read, of which only the claim matters.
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

    /// Whether it is this version of that object, or a later one.
    fn has_reached(&self, uid: &str, version: &str) -> bool {
        *self.uid == *uid && self.version.zip(version.parse().ok()).is_some_and(|(ours, theirs)| ours >= theirs)
    }

    fn is_behind(&self, other: &Self) -> bool {
        self.uid == other.uid && self.version.zip(other.version).is_some_and(|(ours, theirs)| ours < theirs)
    }

    fn replace(&mut self, mut new: Self, claims: &Claims) -> Option<Priority> {
        if new.claim == self.claim {
            // This is the copy that `claims` shares.
            new.claim.clone_from(&self.claim);
        }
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

    /// Each write of ours comes back twice, in its reply and in the watch, and the second need not be read.
    fn has_reached(&self, key: &ObjectKey, uid: &str, version: &str) -> bool {
        lock(&self.objects).get(key).is_some_and(|stored| stored.has_reached(uid, version))
    }

    /// Takes an object from the watch, unless the reply to a write of ours came first. Says if it needs a pass.
    pub fn observe(&self, kind: &LoadedKind, key: &ObjectKey, sighting: &Sighting<'_>) -> Option<Priority> {
        if self.has_reached(key, &sighting.metadata.uid, &sighting.metadata.resource_version) {
            return None;
        }
        let Some(object) = sighting.object(&key.api).map(slim) else {
            // No pass may act on an old copy. It keeps its claim, and is due once it can be read again.
            if let Some(old) = lock(&self.objects).get_mut(key) {
                (old.json, old.trigger) = (None, 0);
            }
            return None;
        };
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
        } else if !sighting.is_touched() && (object.is_settled() || Reason::of(&object) == Some(Reason::Drifted)) {
            Priority::Resync
        } else {
            Priority::Retry
        })
    }

    /// Takes the reply to a write, unless the watch came first.
    pub fn update(&self, kind: &LoadedKind, key: &ObjectKey, reply: &Object) -> Option<Priority> {
        // The release of the last finalizer raises no version, yet no pass may delete again after it.
        if !reply.is_deleting() && self.has_reached(key, reply.uid(), reply.resource_version()) {
            return None;
        }
        let new = Stored::new(kind, key, reply, self);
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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::plan::tests::fixture::Case;

    fn setup() -> (Store, LoadedKind, ObjectKey) {
        let store = Store::new(Claims::new(Arc::default()), Tenants::default(), Shard::default());
        let key = ObjectKey::new(&ApiType::new("example.com", "v1", "Thing", "things"), None, "one");
        (store, Case::new(json!({})).kind, key)
    }

    fn thing(uid: &str, version: u32, spec: &Value) -> Value {
        json!({"metadata": {"name": "one", "uid": uid, "resourceVersion": version.to_string()}, "spec": spec})
    }

    fn observe(store: &Store, kind: &LoadedKind, key: &ObjectKey, object: &Value) -> Option<Priority> {
        store.observe(kind, key, &Sighting::new(&object.to_string()).unwrap())
    }

    #[test]
    fn the_newest_version_stays_unless_the_object_is_another() {
        let (store, kind, key) = setup();
        observe(&store, &kind, &key, &thing("a", 1, &json!("first")));
        store.update(&kind, &key, &Object(thing("a", 3, &json!("written"))));
        observe(&store, &kind, &key, &thing("a", 2, &json!("late")));
        assert_eq!(store.get(&key).unwrap().spec(), "written");
        assert_eq!(observe(&store, &kind, &key, &thing("b", 3, &json!("another"))), Some(Priority::Changed));
        assert_eq!(store.get(&key).unwrap().spec(), "another");
    }

    #[test]
    fn the_release_of_the_finalizer_counts_though_it_raises_no_version() {
        let (store, kind, key) = setup();
        let mut released = thing("a", 1, &json!({}));
        released["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
        let mut held = released.clone();
        held["metadata"]["finalizers"] = json!([kind.qualified(FINALIZER)]);
        observe(&store, &kind, &key, &held);
        store.update(&kind, &key, &Object(released));
        observe(&store, &kind, &key, &held);
        assert_eq!(store.get(&key).unwrap().finalizers().count(), 0);
    }

    #[test]
    fn an_object_gets_no_pass_while_it_cannot_be_read() {
        let (store, kind, key) = setup();
        observe(&store, &kind, &key, &thing("a", 1, &json!({})));
        observe(&store, &kind, &key, &thing("a", 2, &(0..200).fold(json!(1), |inner, _| json!([inner]))));
        assert!(store.get(&key).is_none());
        assert_eq!(observe(&store, &kind, &key, &thing("a", 3, &json!({}))), Some(Priority::Changed));
        assert!(store.get(&key).is_some());
    }
}
