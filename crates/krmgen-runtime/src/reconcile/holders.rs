//! Which objects a deletion has to wait for: those that name the same resource, lie under it, or refer to its object.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::queue::{Priority, Queue};
use crate::k8s::ObjectKey;
use crate::lock;
use crate::policy::Resource;

/// What one object needs to be there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ties {
    /// Its resource, in each spelling. None while only resolving its spec can tell.
    pub resources: Option<Vec<Resource>>,
    pub referents: Vec<ObjectKey>,
    pub is_deleting: bool,
}

#[derive(Default)]
struct State {
    ties: HashMap<ObjectKey, Ties>,
    by_resource: BTreeMap<Resource, Vec<ObjectKey>>,
    referrers: HashMap<ObjectKey, HashSet<ObjectKey>>,
    unlocated: HashSet<ObjectKey>,
    /// The deletions to wake when an object changes.
    waiting: HashMap<ObjectKey, HashSet<ObjectKey>>,
}

pub struct Holders {
    state: Mutex<State>,
    queue: Arc<Queue<ObjectKey>>,
}

impl Holders {
    pub fn new(queue: Arc<Queue<ObjectKey>>) -> Self {
        Self { state: Mutex::default(), queue }
    }

    /// Takes in a change to an object. With None, it holds nothing up any more.
    pub fn replace(&self, key: &ObjectKey, ties: Option<Ties>) {
        let state = &mut *lock(&self.state);
        if state.ties.get(key) != ties.as_ref() {
            state.set(key, ties);
            state.waiting.remove(key).iter().flatten().for_each(|waiter| self.queue.add(waiter, Priority::Changed));
        }
    }

    /// Takes in where the spec of an object that has no resource yet would put one, in each spelling that is known.
    /// With None, only its name's own referents can tell.
    pub fn located(&self, key: &ObjectKey, wanted: Option<Vec<Resource>>) {
        let Some(ties) = lock(&self.state).ties.get(key).cloned() else { return };
        // A spelling that a read has shown stays for as long as the name does.
        let is_known = wanted.as_ref().zip(ties.resources.as_ref());
        if !is_known.is_some_and(|(new, old)| !new.is_empty() && old.starts_with(new)) {
            self.replace(key, Some(Ties { resources: wanted, ..ties }));
        }
    }

    /// The same resource with its text shared, if an object names it already.
    pub fn shared(&self, resource: Resource) -> Resource {
        lock(&self.state).by_resource.get_key_value(&resource).map_or(resource, |(known, _)| known.clone())
    }

    pub fn unlocated(&self) -> Vec<ObjectKey> {
        lock(&self.state).unlocated.iter().cloned().collect()
    }

    /// Those that are not being deleted come first. The object is woken when the first of them changes.
    pub fn of(&self, key: &ObjectKey, resources: &[Resource]) -> Vec<ObjectKey> {
        let state = &mut *lock(&self.state);
        let same = resources.iter().filter_map(|resource| state.by_resource.get(resource)).flatten();
        let rivals = same.filter(|rival| !state.is_deleting(rival));
        // Of objects that wait for each other, those that only refer give way. A child still goes before its parent.
        let referrers = state.referrers_of(key).filter(|referrer| !state.waits_for(referrer, key));
        let all: HashSet<_> = rivals.chain(state.under(resources)).chain(referrers).filter(|it| *it != key).collect();
        let mut holders: Vec<_> = all.into_iter().cloned().collect();
        holders.sort_by_cached_key(|holder| (state.is_deleting(holder), holder.to_string()));
        if let Some(first) = holders.first() {
            state.waiting.entry(first.clone()).or_default().insert(key.clone());
        }
        holders
    }
}

impl State {
    fn set(&mut self, key: &ObjectKey, ties: Option<Ties>) {
        let old = self.ties.remove(key).unwrap_or_default();
        for resource in old.resources.iter().flatten() {
            self.by_resource.get_mut(resource).into_iter().for_each(|keys| keys.retain(|other| other != key));
            if self.by_resource.get(resource).is_some_and(Vec::is_empty) {
                self.by_resource.remove(resource);
            }
        }
        for referent in &old.referents {
            self.referrers.get_mut(referent).map(|keys| keys.remove(key));
            if self.referrers.get(referent).is_some_and(HashSet::is_empty) {
                self.referrers.remove(referent);
            }
        }
        self.unlocated.remove(key);
        let Some(ties) = ties else { return };
        self.unlocated.extend(ties.resources.is_none().then(|| key.clone()));
        for resource in ties.resources.iter().flatten() {
            self.by_resource.entry(resource.clone()).or_insert_with(|| Vec::with_capacity(1)).push(key.clone());
        }
        for referent in &ties.referents {
            self.referrers.entry(referent.clone()).or_default().insert(key.clone());
        }
        self.ties.insert(key.clone(), ties);
    }

    fn is_deleting(&self, key: &ObjectKey) -> bool {
        self.ties.get(key).is_some_and(|ties| ties.is_deleting)
    }

    fn referrers_of(&self, key: &ObjectKey) -> impl Iterator<Item = &ObjectKey> + use<'_> {
        self.referrers.get(key).into_iter().flatten()
    }

    fn under<'a>(&'a self, resources: &'a [Resource]) -> impl Iterator<Item = &'a ObjectKey> {
        resources.iter().flat_map(|resource| self.by_resource.range(resource.descendants())).flat_map(|(_, keys)| keys)
    }

    /// Whether the deletion of `first` waits for that of `last`, through other deletions or directly.
    fn waits_for(&self, first: &ObjectKey, last: &ObjectKey) -> bool {
        let (mut open, mut visited) = (vec![first], HashSet::new());
        while let Some(key) = open.pop() {
            if key == last {
                return true;
            } else if let Some(ties) = self.ties.get(key).filter(|ties| ties.is_deleting && visited.insert(key)) {
                open.extend(self.referrers_of(key).chain(self.under(ties.resources.as_deref().unwrap_or_default())));
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;
    use crate::k8s::ApiType;
    use crate::plan::tests::fixture::Case;

    fn key(name: &str) -> ObjectKey {
        ObjectKey::new(&ApiType::new("g", "v1", "Thing", "things"), None, name)
    }

    /// Each object has a name, a resource and its referents. Those whose names end in `!` are being deleted.
    fn holders_of(name: &str, objects: &[(&str, &str, &[&str])]) -> (Vec<String>, Holders) {
        let (holders, kind) = (Holders::new(Arc::default()), Case::new(serde_json::json!({})).kind);
        for (name, resource, referents) in objects {
            let (resources, referents) =
                (Some(vec![Resource::new(&kind, resource)]), referents.iter().map(|it| key(it)));
            holders.replace(
                &key(name),
                Some(Ties { resources, referents: referents.collect(), is_deleting: name.ends_with('!') }),
            );
        }
        let own = objects.iter().find(|object| object.0 == name).unwrap().1;
        (holders.of(&key(name), &[Resource::new(&kind, own)]).iter().map(|key| key.name.clone()).collect(), holders)
    }

    #[test]
    fn a_rival_a_child_and_a_referrer_hold_and_a_name_that_only_starts_alike_does_not() {
        let objects = [
            ("a!", "barns/a", &[][..]),
            ("rival", "barns/a", &[]),
            ("going!", "barns/a", &[]),
            ("child!", "barns/a/stalls/b", &[]),
            ("referrer", "cows/c", &["a!"]),
            ("alike", "barns/a-2/stalls/b", &[]),
            ("longer", "barns/a0", &[]),
        ];
        let (names, holders) = holders_of("a!", &objects);
        assert_eq!(names, ["referrer", "rival", "child!"]);
        holders.replace(&key("referrer"), None);
        assert_eq!(holders.queue.next().now_or_never(), Some((key("a!"), Priority::Changed)));
    }

    #[test]
    fn a_cycle_gives_way_only_once_all_of_it_is_deleted_and_then_the_child_goes_first() {
        let ring = |last| [("a!", "x/a", &["b!"][..]), ("b!", "x/b", &["c!", "c"]), (last, "x/c", &["a!"])];
        assert_eq!(holders_of("b!", &ring("c")).0, ["a!"]);
        assert_eq!(holders_of("b!", &ring("c!")).0, [""; 0]);
        let family = [("parent!", "x/a", &["child!"][..]), ("child!", "x/a/y/b", &["parent!"])];
        assert_eq!(holders_of("parent!", &family).0, ["child!"]);
        assert_eq!(holders_of("child!", &family).0, [""; 0]);
    }
}
