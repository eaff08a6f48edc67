//! Referents and Secrets. Each type is watched by metadata from its first use, and only the objects that
//! something depends on are read and kept.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::queue::{Priority, Queue};
use crate::k8s::{ApiType, Cluster, ClusterError, Collection, Event, Object, ObjectKey, Snapshot, follow, slim};
use crate::lock;

#[derive(Default)]
enum Cached {
    #[default]
    Unknown,
    Absent,
    Present(Arc<Object>),
}

#[derive(Default)]
struct Referent {
    cached: Cached,
    /// Counts changes, so that a read which one of them overtook is not kept.
    changes: u64,
    dependents: HashSet<ObjectKey>,
}

impl Referent {
    /// Two reads may find different versions. The watch then has no news of the one that is kept, so this is the only
    /// chance to wake whoever got the other.
    fn was_read(&mut self, object: Option<&Arc<Object>>, queue: &Queue<ObjectKey>) {
        match self.cached {
            Cached::Unknown => self.cached = object.cloned().map_or(Cached::Absent, Cached::Present),
            _ => self.saw(object.map(|object| object.resource_version()), queue),
        }
    }

    /// It is at `version`, or gone.
    fn saw(&mut self, version: Option<&str>, queue: &Queue<ObjectKey>) {
        match &self.cached {
            Cached::Present(object) if Some(object.resource_version()) == version => {}
            Cached::Absent if version.is_none() => {}
            _ => {
                self.cached = Cached::Unknown;
                self.changes += 1;
                self.dependents.iter().for_each(|dependent| queue.add(dependent, Priority::Changed));
            }
        }
    }
}

/// What one watch covers: a type, in one namespace or in all.
type Scope = (Arc<ApiType>, Option<String>);

#[derive(Default)]
struct State {
    referents: HashMap<ObjectKey, Referent>,
    dependencies: HashMap<ObjectKey, HashSet<ObjectKey>>,
    /// What is being watched, and whether that works. Without a watch, nothing cached can be trusted.
    watched: HashMap<Scope, bool>,
}

#[derive(Clone)]
pub struct Referents {
    cluster: Cluster,
    queue: Arc<Queue<ObjectKey>>,
    state: Arc<Mutex<State>>,
    /// Whether the manager reconciles one namespace, and so needs no right to the Secrets of all.
    is_confined: bool,
}

impl Referents {
    pub fn new(cluster: Cluster, queue: Arc<Queue<ObjectKey>>, is_confined: bool) -> Self {
        Self { cluster, queue, state: Arc::default(), is_confined }
    }

    fn scope(&self, key: &ObjectKey) -> Scope {
        let is_secret = key.api.group.is_empty() && key.api.kind == "Secret";
        (Arc::clone(&key.api), key.namespace.as_deref().filter(|_| self.is_confined && is_secret).map(str::to_owned))
    }

    pub async fn snapshot(&self, keys: HashSet<ObjectKey>) -> Result<Snapshot, ClusterError> {
        let mut snapshot = Snapshot::new();
        for key in keys {
            if let Some(object) = self.read(&key).await? {
                snapshot.insert(key, object);
            }
        }
        Ok(snapshot)
    }

    pub fn forget(&self, dependent: &ObjectKey) {
        self.register(dependent, HashSet::new());
    }

    /// From now on a change to any of `keys` wakes the dependent.
    pub fn register(&self, dependent: &ObjectKey, keys: HashSet<ObjectKey>) {
        let state = &mut *lock(&self.state);
        for dropped in state.dependencies.remove(dependent).unwrap_or_default().difference(&keys) {
            let Some(referent) = state.referents.get_mut(dropped) else { continue };
            referent.dependents.remove(dependent);
            if referent.dependents.is_empty() {
                state.referents.remove(dropped);
            }
        }
        for key in &keys {
            state.referents.entry(key.clone()).or_default().dependents.insert(dependent.clone());
            state.watched.entry(self.scope(key)).or_insert_with(|| {
                tokio::spawn(self.clone().watch(self.scope(key)));
                false
            });
        }
        if !keys.is_empty() {
            state.dependencies.insert(dependent.clone(), keys);
        }
    }

    async fn read(&self, key: &ObjectKey) -> Result<Option<Arc<Object>>, ClusterError> {
        let changes = {
            let state = lock(&self.state);
            let (referent, watched) = (state.referents.get(key), state.watched.get(&self.scope(key)) == Some(&true));
            match referent.map(|referent| &referent.cached) {
                Some(Cached::Present(object)) if watched => return Ok(Some(Arc::clone(object))),
                Some(Cached::Absent) if watched => return Ok(None),
                _ => referent.map(|referent| referent.changes),
            }
        };
        let object = self.cluster.get(key).await?.map(slim).map(Arc::new);
        if let Some(referent) = lock(&self.state).referents.get_mut(key).filter(|now| Some(now.changes) == changes) {
            referent.was_read(object.as_ref(), &self.queue);
        }
        Ok(object)
    }

    async fn watch(self, scope: Scope) {
        let (api, namespace) = &scope;
        // While listing: the referents that have yet to turn up.
        let mut unlisted = None::<HashSet<ObjectKey>>;
        follow(&self.cluster, Collection::metadata(api).within(namespace.as_deref()), None, |event| {
            let mut state = lock(&self.state);
            match event {
                Event::Listing => {
                    unlisted = Some(state.referents.keys().filter(|key| self.scope(key) == scope).cloned().collect());
                }
                Event::Changed(watched) => {
                    let key = watched.key(api);
                    unlisted.as_mut().map(|unlisted| unlisted.remove(&key));
                    self.saw(&mut state, &key, Some(&watched.metadata.resource_version));
                }
                Event::Deleted(watched) => self.saw(&mut state, &watched.key(api), None),
                Event::Listed => unlisted.take().into_iter().flatten().for_each(|key| self.saw(&mut state, &key, None)),
                Event::Live | Event::Broken(_) => {
                    state.watched.insert(scope.clone(), matches!(event, Event::Live));
                }
            }
        })
        .await;
    }

    /// The watch saw an object at `version`, or saw that it is gone.
    fn saw(&self, state: &mut State, key: &ObjectKey, version: Option<&str>) {
        if let Some(referent) = state.referents.get_mut(key) {
            referent.saw(version, &self.queue);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_change_that_a_read_finds_before_the_watch_does_wakes_the_dependents() {
        let at = |version: &str| Arc::new(Object(json!({"metadata": {"resourceVersion": version}})));
        for (reads, is_woken) in [(["5", "6"], true), (["6", "5"], true), (["6", "6"], false)] {
            let (queue, dependents) = (Queue::default(), HashSet::from([ObjectKey::namespace("dependent")]));
            let mut referent = Referent { dependents, ..Referent::default() };
            for version in reads {
                referent.was_read(Some(&at(version)), &queue);
            }
            assert_eq!(queue.take().is_ok(), is_woken, "{reads:?}");
            assert_eq!(matches!(referent.cached, Cached::Unknown), is_woken, "{reads:?}");
        }
    }
}
