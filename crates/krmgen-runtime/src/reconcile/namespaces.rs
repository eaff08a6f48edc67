//! The metadata of namespaces, whose annotations steer every object in them. They are watched from their first use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Once};

use super::queue::{Priority, Queue};
use super::store::Store;
use crate::k8s::{Cluster, ClusterError, Collection, Event, Object, ObjectKey, follow, slim};
use crate::lock;
use crate::telemetry::Watches;

pub struct Namespaces {
    cluster: Cluster,
    store: Arc<Store>,
    queue: Arc<Queue<ObjectKey>>,
    watches: Watches,
    started: Once,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Only those that a pass has asked for. None while it is being read.
    used: HashMap<String, Option<Arc<Object>>>,
    /// Without a watch, nothing kept can be trusted.
    live: bool,
}

impl Namespaces {
    pub fn new(cluster: Cluster, store: Arc<Store>, queue: Arc<Queue<ObjectKey>>, watches: Watches) -> Arc<Self> {
        Arc::new(Self { cluster, store, queue, watches, started: Once::new(), state: Mutex::default() })
    }

    pub async fn get(self: &Arc<Self>, name: &str) -> Result<Option<Arc<Object>>, ClusterError> {
        self.started.call_once(|| drop(tokio::spawn(Arc::clone(self).watch())));
        {
            let state = &mut *lock(&self.state);
            match state.used.get(name) {
                Some(Some(namespace)) if state.live => return Ok(Some(Arc::clone(namespace))),
                Some(_) => {}
                None => drop(state.used.insert(name.to_owned(), None)),
            }
        }
        let Some(read) = self.read(name).await? else { return Ok(None) };
        let version = |namespace: &Object| namespace.resource_version().parse::<u64>().ok();
        Ok(Some(self.keep(&read, |kept| version(kept) < version(&read)).unwrap_or(read)))
    }

    /// Returns what is kept now, unless nothing uses the namespace. New annotations wake all objects in it.
    fn keep(&self, new: &Arc<Object>, replaces: impl Fn(&Object) -> bool) -> Option<Arc<Object>> {
        let mut state = lock(&self.state);
        let kept = state.used.get_mut(new.name())?;
        if kept.as_ref().is_some_and(|kept| !replaces(kept)) {
            return kept.clone();
        }
        let old = kept.replace(Arc::clone(new));
        drop(state);
        if old.is_some_and(|old| !old.metadata_map("annotations").eq(new.metadata_map("annotations"))) {
            self.store.keys_in(Some(new.name())).iter().for_each(|key| self.queue.add(key, Priority::Retry));
        }
        Some(Arc::clone(new))
    }

    /// Past the cache, for what cannot be undone.
    pub async fn read(&self, name: &str) -> Result<Option<Arc<Object>>, ClusterError> {
        Ok(self.cluster.get_metadata(&ObjectKey::namespace(name)).await?.map(slim).map(Arc::new))
    }

    async fn watch(self: Arc<Self>) {
        let api = Arc::clone(&ObjectKey::namespace("").api);
        follow(&self.cluster, Collection::metadata(&api), Some(self.watches.add(&api.plural)), |event| match event {
            Event::Changed(namespace) => {
                namespace.object(&api).and_then(|namespace| self.keep(&Arc::new(slim(namespace)), |_| true));
            }
            Event::Deleted(namespace) => drop(lock(&self.state).used.remove(&*namespace.metadata.name)),
            Event::Live | Event::Broken(_) => lock(&self.state).live = matches!(event, Event::Live),
            Event::Listing | Event::Listed => {}
        })
        .await;
    }
}
