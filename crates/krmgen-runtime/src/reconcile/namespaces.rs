//! The metadata of namespaces, whose annotations steer every object in them. They are watched from their first use.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Once};

use super::Controller;
use super::queue::Priority;
use crate::cluster::{ClusterError, Collection, slim};
use crate::lock;
use crate::plan::{Object, ObjectKey};
use crate::watch::{Event, follow};

pub struct Namespaces {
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

impl Default for Namespaces {
    fn default() -> Self {
        Self { started: Once::new(), state: Mutex::default() }
    }
}

impl Controller {
    pub(super) async fn namespace(self: &Arc<Self>, name: &str) -> Result<Option<Arc<Object>>, ClusterError> {
        self.namespaces.started.call_once(|| drop(tokio::spawn(Arc::clone(self).follow_namespaces())));
        {
            let state = &mut *lock(&self.namespaces.state);
            match state.used.get(name) {
                Some(Some(namespace)) if state.live => return Ok(Some(Arc::clone(namespace))),
                Some(_) => {}
                None => drop(state.used.insert(name.to_owned(), None)),
            }
        }
        let Some(read) = self.read_namespace(name).await? else { return Ok(None) };
        let version = |namespace: &Object| namespace.resource_version().parse::<u64>().ok();
        Ok(Some(self.keep_namespace(&read, |kept| version(kept) < version(&read)).unwrap_or(read)))
    }

    /// Returns what is kept now, unless nothing uses the namespace. New annotations wake all objects in it.
    fn keep_namespace(&self, new: &Arc<Object>, replaces: impl Fn(&Object) -> bool) -> Option<Arc<Object>> {
        let mut state = lock(&self.namespaces.state);
        let kept = state.used.get_mut(new.name())?;
        if kept.as_ref().is_some_and(|kept| !replaces(kept)) {
            return kept.clone();
        }
        let old = kept.replace(Arc::clone(new));
        drop(state);
        if old.is_some_and(|old| !old.metadata_map("annotations").eq(new.metadata_map("annotations"))) {
            self.store.keys_in(new.name()).iter().for_each(|key| self.queue.add(key, Priority::Retry));
        }
        Some(Arc::clone(new))
    }

    /// Past the cache, for what cannot be undone.
    pub(super) async fn read_namespace(&self, name: &str) -> Result<Option<Arc<Object>>, ClusterError> {
        Ok(self.cluster.get_metadata(&ObjectKey::namespace(name)).await?.map(slim).map(Arc::new))
    }

    async fn follow_namespaces(self: Arc<Self>) {
        let api = Arc::clone(&ObjectKey::namespace("").api);
        follow(&self.cluster, Collection::metadata(&api), Some(self.watches.add(&api.plural)), |event| match event {
            Event::Changed(namespace) => {
                namespace.object(&api).and_then(|namespace| self.keep_namespace(&Arc::new(slim(namespace)), |_| true));
            }
            Event::Deleted(namespace) => drop(lock(&self.namespaces.state).used.remove(&*namespace.metadata.name)),
            Event::Live | Event::Broken { .. } => lock(&self.namespaces.state).live = matches!(event, Event::Live),
            Event::Listing | Event::Listed => {}
        })
        .await;
    }
}
