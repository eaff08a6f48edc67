//! Follows Config Connector's own configuration, for as long as its CRDs are installed.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::queue::{Priority, Queue};
use super::store::Store;
use crate::config_connector::{Aspect, ContextKinds, Terms};
use crate::k8s::{ApiType, Event, Object, ObjectKey, Outage};
use crate::lock;
use crate::plan::Blocked;

/// The objects of one type.
#[derive(Default)]
struct Followed {
    objects: HashMap<ObjectKey, Object>,
    /// Those of a list that is on its way.
    listed: Option<HashMap<ObjectKey, Object>>,
    is_known: bool,
}

pub struct Contexts {
    /// None unless the project stands in for Config Connector.
    pub kinds: Option<ContextKinds>,
    ignored: Vec<Aspect>,
    followed: Mutex<HashMap<Arc<ApiType>, Followed>>,
    store: Arc<Store>,
    queue: Arc<Queue<ObjectKey>>,
}

impl Contexts {
    pub fn new(
        kinds: Option<ContextKinds>,
        ignored: Vec<Aspect>,
        store: Arc<Store>,
        queue: Arc<Queue<ObjectKey>>,
    ) -> Self {
        let is_all_ignored = [Aspect::Pause, Aspect::Identity].iter().all(|aspect| ignored.contains(aspect));
        Self { kinds: kinds.filter(|_| !is_all_ignored), ignored, followed: Mutex::default(), store, queue }
    }

    /// While they cannot be read, nothing is called.
    pub fn terms(&self, namespace: Option<&str>, has_identity: bool) -> Terms {
        let Some(kinds) = &self.kinds else { return Terms::default() };
        let followed = lock(&self.followed);
        if let Some((api, _)) = followed.iter().find(|(_, it)| !it.is_known) {
            let message =
                format!("the cluster's {} have not been read; if that lasts, the manager's log says why", api.plural);
            return Terms { paused_by: None, caller: Err(Blocked::new(message)) };
        } else if followed.is_empty() {
            return Terms::default();
        }
        let objects = kinds.keys(namespace).map(|key| followed.get(&key.api)?.objects.get(&key));
        Terms::of(objects, &self.ignored, has_identity)
    }

    /// Its CRD is installed, so there may be objects that are not known yet.
    pub fn expect(&self, api: &Arc<ApiType>) {
        lock(&self.followed).insert(Arc::clone(api), Followed::default());
    }

    pub fn forget(&self, api: &ApiType) {
        if lock(&self.followed).remove(api).is_some() {
            self.wake(None);
        }
    }

    pub fn observe(&self, api: &Arc<ApiType>, event: Event<'_>) {
        let mut all = lock(&self.followed);
        let Some(followed) = all.get_mut(api) else { return };
        let changed_in = match event {
            Event::Listing => return followed.listed = Some(HashMap::new()),
            Event::Changed(watched) => {
                let (key, Some(object)) = (watched.key(api), watched.object(api)) else { return };
                if let Some(listed) = &mut followed.listed {
                    return drop(listed.insert(key, object));
                }
                let old = followed.objects.insert(key.clone(), object.clone());
                old.is_none_or(|old| old.spec() != object.spec()).then(|| key.namespace.clone())
            }
            Event::Deleted(watched) => {
                followed.objects.remove(&watched.key(api)).map(|it| it.namespace().map(Into::into))
            }
            Event::Listed | Event::Broken(Outage::Unserved) => {
                let new = followed.listed.take().unwrap_or_default();
                let is_same =
                    |(key, object): (_, &Object)| followed.objects.get(key).map(Object::spec) == Some(object.spec());
                let is_news = !followed.is_known || new.len() != followed.objects.len() || !new.iter().all(is_same);
                *followed = Followed { objects: new, listed: None, is_known: true };
                is_news.then_some(None)
            }
            Event::Broken(Outage::Lasting) => return followed.is_known = false,
            Event::Live | Event::Broken(Outage::Passing) => None,
        };
        drop(all);
        if let Some(namespace) = changed_in {
            self.wake(namespace.as_deref());
        }
    }

    /// With no namespace, every object.
    fn wake(&self, namespace: Option<&str>) {
        self.store.keys_in(namespace).iter().for_each(|key| self.queue.add(key, Priority::Retry));
    }
}
