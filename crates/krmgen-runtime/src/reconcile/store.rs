//! The objects that we reconcile, kept small, and which of their changes call for a pass.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use super::claims::Claims;
use super::grants::Grants;
use super::holders::{Holders, Ties};
use super::packing::{Packed, Packer};
use super::queue::Priority;
use crate::catalog::LoadedKind;
use crate::inquiry::{binding_of, standing_of};
use crate::k8s::{ApiType, Object, ObjectKey, Watched, slim};
use crate::lock;
use crate::plan::{FINALIZER, INTERVAL_ANNOTATION, RECORD_ANNOTATION, Reason, Stated};
use crate::policy::{Claim, Resource, Shard, Tenants};

struct Stored {
    /// None for one that cannot be read, and for another shard's unless only its spec can say what it names.
    json: Option<Packed>,
    is_ours: bool,
    reason: Option<Reason>,
    uid: Box<str>,
    /// None while it cannot be compared with what the API server sends.
    version: Option<u64>,
    trigger: u64,
    /// Losing either of these calls for a pass, and gaining one does not.
    has_finalizer: bool,
    has_record: bool,
    claim: Option<Arc<Claim>>,
    /// The resource that it holds or observes, in each spelling. None if it has none yet.
    resources: Option<Vec<Resource>>,
    /// Whether it is being deleted, and we are done with it.
    is_released: bool,
}

pub struct Store {
    objects: Mutex<HashMap<ObjectKey, Stored>>,
    /// These three are changed only while `objects` is locked, so that all see changes in one order.
    claims: Claims,
    holders: Arc<Holders>,
    grants: Grants,
    tenants: Tenants,
    shard: Shard,
    packer: Packer,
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
        let (binding, tenant) = (binding_of(kind, object), store.tenants.of(key.namespace.as_deref()));
        let has_finalizer = object.has_finalizer(&kind.qualified(FINALIZER));
        let shared = |resource: &Resource| store.holders.shared(resource.clone());
        let claim = Claim::of(kind, key, object, &binding, tenant).map(|mut claim| {
            claim.resources = claim.resources.iter().map(shared).collect();
            Arc::new(claim)
        });
        let observed = || Some(Resource::admitted(kind, binding.name()?, tenant).iter().map(shared).collect());
        // A policy is shared, and holds up no deletion. Any shard may have to resolve what its objects declare.
        let is_of_policy = kind.definition.policy().is_some();
        let held = || claim.as_ref().map(|claim| claim.resources.clone()).or_else(observed);
        let resources = if is_of_policy { Some(Vec::new()) } else { held() };
        let is_ours = store.shard.holds(object);
        Self {
            json: (is_ours || is_of_policy || resources.is_none()).then(|| store.packer.pack(&key.api, object)),
            is_ours,
            reason: Reason::of(object),
            uid: object.uid().into(),
            version: object.resource_version().parse().ok(),
            trigger: hasher.finish(),
            has_finalizer,
            has_record: object.annotation(&kind.qualified(RECORD_ANNOTATION)).is_some(),
            claim,
            resources,
            is_released: object.is_deleting() && !has_finalizer,
        }
    }

    /// Whether it is this version of that object, or a later one.
    fn has_reached(&self, uid: &str, version: &str) -> bool {
        *self.uid == *uid && self.version.zip(version.parse().ok()).is_some_and(|(ours, theirs)| ours >= theirs)
    }

    fn is_behind(&self, other: &Self) -> bool {
        self.uid == other.uid && self.version.zip(other.version).is_some_and(|(ours, theirs)| ours < theirs)
    }
}

impl Store {
    pub fn new(claims: Claims, holders: Arc<Holders>, grants: Grants, tenants: Tenants, shard: Shard) -> Self {
        Self { objects: Mutex::default(), claims, holders, grants, tenants, shard, packer: Packer::default() }
    }

    /// Says if the change calls for a pass.
    fn replace(
        &self,
        old: &mut Stored,
        mut new: Stored,
        (kind, key, object): (&LoadedKind, &ObjectKey, &Object),
    ) -> Option<Priority> {
        // The old copy is the one that `claims` shares.
        if new.claim == old.claim {
            new.claim.clone_from(&old.claim);
        }
        self.claims.replace(old.claim.as_ref(), new.claim.as_ref());
        self.tell_grants(kind, key, object);
        let lost_mark = (old.has_finalizer && !new.has_finalizer) || (old.has_record && !new.has_record);
        // After a restore of etcd, another spec can have the same generation.
        let may_be_restored = old.version.is_none() && old.json != new.json;
        let is_edited = old.trigger != new.trigger || may_be_restored;
        if is_edited || (&old.resources, old.is_released) != (&new.resources, new.is_released) {
            self.holders.replace(key, self.ties(&new, kind, key, object));
        }
        *old = new;
        (lost_mark || is_edited).then_some(Priority::Changed)
    }

    fn ties(&self, stored: &Stored, kind: &LoadedKind, key: &ObjectKey, object: &Object) -> Option<Ties> {
        let namespace = key.namespace.as_deref();
        let mut referents = Stated::referents(kind, object);
        referents.retain(|referent| self.tenants.of(namespace).admit_references(namespace, [referent]).is_ok());
        let ties = Ties { resources: stored.resources.clone(), referents, is_deleting: object.is_deleting() };
        (!stored.is_released).then_some(ties)
    }

    fn tell_grants(&self, kind: &LoadedKind, key: &ObjectKey, object: &Object) {
        if kind.definition.policy().is_some() {
            self.grants.observe(key, standing_of(kind, object, self.tenants.of(key.namespace.as_deref())));
        }
    }

    fn forget(&self, key: &ObjectKey, old: &Stored) {
        self.grants.observe(key, None);
        self.claims.replace(old.claim.as_ref(), None);
        self.holders.replace(key, None);
    }

    pub fn get(&self, key: &ObjectKey) -> Option<Object> {
        let is_ours = lock(&self.objects).get(key)?.is_ours;
        is_ours.then(|| self.get_of_any_shard(key))?
    }

    pub fn get_of_any_shard(&self, key: &ObjectKey) -> Option<Object> {
        let json = lock(&self.objects).get(key)?.json.clone()?;
        json.unpack()
    }

    /// Whether the object has no resource yet.
    pub fn is_untied(&self, key: &ObjectKey) -> bool {
        lock(&self.objects).get(key).is_some_and(|stored| stored.resources.is_none())
    }

    /// A list of this type begins. Versions go back when etcd is restored, so what it shows counts whatever they are.
    pub fn forget_versions(&self, api: &ApiType) {
        let mut all = lock(&self.objects);
        all.iter_mut().filter(|(key, _)| *key.api == *api).for_each(|(_, stored)| stored.version = None);
    }

    /// With no namespace, all.
    pub fn keys_in(&self, namespace: Option<&str>) -> Vec<ObjectKey> {
        let (all, is_in) =
            (lock(&self.objects), |key: &ObjectKey| namespace.is_none() || key.namespace.as_deref() == namespace);
        let ours = all.iter().filter(|(key, stored)| stored.is_ours && is_in(key));
        ours.map(|(key, _)| key.clone()).collect()
    }

    /// How many objects there are of each kind and reason.
    pub fn count(&self) -> HashMap<(String, &'static str), i64> {
        let (all, mut counts) = (lock(&self.objects), HashMap::new());
        for (key, stored) in all.iter().filter(|(_, stored)| stored.is_ours) {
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
    pub fn observe(&self, kind: &LoadedKind, key: &ObjectKey, watched: &Watched<'_>) -> Option<Priority> {
        if self.has_reached(key, &watched.metadata.uid, &watched.metadata.resource_version) {
            return None;
        }
        let Some(object) = watched.object(&key.api).map(slim) else {
            // No pass may act on an old copy. It keeps its claim, and is due once it can be read again.
            if let Some(old) = lock(&self.objects).get_mut(key) {
                (old.json, old.trigger) = (None, 0);
            }
            return None;
        };
        let new = Stored::new(kind, key, &object, self);
        let mut all = lock(&self.objects);
        if let Some(old) = all.get_mut(key) {
            return if new.is_behind(old) { None } else { self.replace(old, new, (kind, key, &object)) };
        }
        self.claims.replace(None, new.claim.as_ref());
        self.tell_grants(kind, key, &object);
        self.holders.replace(key, self.ties(&new, kind, key, &object));
        let is_ours = new.is_ours;
        all.insert(key.clone(), new);
        is_ours.then_some(if object.is_deleting() || !object.is_observed() {
            Priority::Changed
        } else if !watched.is_touched() && (object.is_settled() || Reason::of(&object) == Some(Reason::Drifted)) {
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
        let mut all = lock(&self.objects);
        let old = all.get_mut(key).filter(|old| old.uid == new.uid && !new.is_behind(old))?;
        self.replace(old, new, (kind, key, reply))
    }

    /// Takes a fresh read, begun when the store held version `before`. Versions go back when etcd is restored.
    pub fn correct(&self, kind: &LoadedKind, key: &ObjectKey, fresh: Object, before: Option<u64>) -> Option<Priority> {
        let fresh = slim(fresh);
        let (new, mut all) = (Stored::new(kind, key, &fresh, self), lock(&self.objects));
        let old = all.get_mut(key).filter(|old| old.version == before || old.is_behind(&new))?;
        self.replace(old, new, (kind, key, &fresh))
    }

    pub fn remove(&self, key: &ObjectKey) {
        let mut all = lock(&self.objects);
        all.remove(key).inspect(|old| self.forget(key, old));
    }

    /// Removes the objects of a type that are not in `listed`, and returns their keys.
    pub fn retain(&self, api: &ApiType, listed: &HashSet<ObjectKey>) -> Vec<ObjectKey> {
        let mut all = lock(&self.objects);
        let gone = all.extract_if(|key, _| *key.api == *api && !listed.contains(key));
        gone.inspect(|(key, old)| self.forget(key, old)).map(|(key, _)| key).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::plan::tests::fixture::Case;

    fn setup() -> (Store, LoadedKind, ObjectKey) {
        let store = Store::new(
            Claims::new(Arc::default()),
            Holders::new(Arc::default()).into(),
            Grants::new(Arc::default()),
            Tenants::default(),
            Shard::default(),
        );
        let key = ObjectKey::new(&ApiType::new("example.com", "v1", "Thing", "things"), None, "one");
        (store, Case::new(json!({})).kind, key)
    }

    fn thing(uid: &str, version: u32, spec: &Value) -> Value {
        json!({"metadata": {"name": "one", "uid": uid, "resourceVersion": version.to_string()}, "spec": spec})
    }

    fn observe(store: &Store, kind: &LoadedKind, key: &ObjectKey, object: &Value) -> Option<Priority> {
        store.observe(kind, key, &Watched::new(&object.to_string()).unwrap())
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
    fn after_a_restore_of_etcd_a_list_brings_in_an_older_version_and_wakes_only_what_differs() {
        let (store, kind, key) = setup();
        observe(&store, &kind, &key, &thing("a", 9, &json!("before")));
        for (spec, woken) in [("restored", Some(Priority::Changed)), ("restored", None)] {
            store.forget_versions(&key.api);
            assert_eq!(observe(&store, &kind, &key, &thing("a", 2, &json!(spec))), woken);
            assert_eq!(store.get(&key).unwrap().spec(), "restored");
        }
    }
}
