//! Follows the CRDs, and the objects of each kind whose CRD is installed.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::StreamExt;
use kube::api::{ApiResource, DynamicObject, PartialObjectMeta};
use kube::runtime::watcher::{self, Event};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::Controller;
use super::memory::backoff;
use super::queue::Priority;
use super::schema::Schema;
use crate::cluster::{Cluster, crd_type, describe};
use crate::lock;
use crate::plan::{ApiType, Object, ObjectKey};

const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How often the first list of a kind may fail before the other kinds go on without it.
const FIRST_LIST_ATTEMPTS: u32 = 5;

/// No pass begins until every clone of this is dropped.
pub type Listing = mpsc::Sender<Infallible>;

/// One kind's hold on the start of all passes.
struct FirstList {
    listing: Option<Listing>,
    failures: u32,
}

impl FirstList {
    fn failed(&mut self) {
        self.failures += 1;
        self.listing.take_if(|_| self.failures >= FIRST_LIST_ATTEMPTS);
    }
}

pub type Metadata = PartialObjectMeta<DynamicObject>;

/// Hands each event of a type to `handle`, for ever, and None whenever the watch breaks.
pub async fn follow<K>(objects: Api<K>, api: &ApiType, mut handle: impl FnMut(Option<Event<K>>))
where
    K: Resource<DynamicType = ApiResource> + Clone + DeserializeOwned + Debug + Send + 'static,
{
    let mut events = std::pin::pin!(watcher::watcher(objects, watcher::Config::default()));
    let mut failures = 0;
    while let Some(event) = events.next().await {
        match event {
            Ok(event) => {
                // Each attempt to list starts with `Init`, whether or not it will work.
                if !matches!(event, Event::Init) {
                    failures = 0;
                }
                handle(Some(event));
            }
            Err(error) => {
                handle(None);
                failures += 1;
                let cause = match &error {
                    watcher::Error::InitialListFailed(cause) | watcher::Error::WatchStartFailed(cause) => {
                        describe(cause)
                    }
                    other => other.to_string(),
                };
                // One failure is routine: watches expire, and a new CRD takes a moment to be served.
                if failures > 1 && u32::is_power_of_two(failures) {
                    tracing::warn!("cannot watch {}: {cause}", api.plural);
                }
                tokio::time::sleep(backoff(failures, LONGEST_PAUSE)).await;
            }
        }
    }
}

pub fn key_of(api: &Arc<ApiType>, object: &impl Resource) -> ObjectKey {
    ObjectKey::new(api, object.meta().namespace.as_deref(), &object.name_any())
}

/// The passes that wait for the end of a list, whose rest may hold the owner of their resource.
type Due = Arc<Mutex<Vec<(ObjectKey, Priority)>>>;

/// The task that follows one kind, for one generation of its CRD.
struct KindWatch {
    crd: (Option<String>, Option<i64>),
    task: AbortHandle,
    /// Handed on to the next task, to which the objects seen so far are no news.
    due: Due,
}

impl Drop for KindWatch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub async fn follow_crds(controller: &Arc<Controller>, listing: Listing) {
    let mut listing = Some(listing);
    let ours: HashMap<_, _> = controller.catalog.names().map(ApiType::of).map(|api| (api.crd_name(), api)).collect();
    let mut watches = HashMap::<Arc<ApiType>, KindWatch>::new();
    let mut listed = HashSet::new();
    let stop = |watches: &mut HashMap<_, _>, api: &Arc<ApiType>| {
        if watches.remove(api).is_some() {
            tracing::info!(
                "the CRD of {0} is gone; to manage it again, apply the output of `krmgen crds {0}`",
                api.kind
            );
            forget_unlisted(controller, api, &HashSet::new());
        }
    };
    follow::<Metadata>(controller.cluster.all(&crd_type()), &crd_type(), |event| match event {
        Some(Event::Apply(crd) | Event::InitApply(crd)) => {
            let Some(api) = ours.get(&crd.name_any()) else { return };
            listed.insert(api);
            let crd = (crd.metadata.uid, crd.metadata.generation);
            if watches.get(api).is_none_or(|watch| watch.crd != crd) {
                let first = FirstList { listing: listing.clone(), failures: 0 };
                let due = watches.get(api).map(|watch| Arc::clone(&watch.due)).unwrap_or_default();
                let task = tokio::spawn(follow_kind(Arc::clone(controller), Arc::clone(api), first, Arc::clone(&due)))
                    .abort_handle();
                watches.insert(Arc::clone(api), KindWatch { crd, task, due });
            }
        }
        Some(Event::Delete(crd)) => ours.get(&crd.name_any()).into_iter().for_each(|api| stop(&mut watches, api)),
        Some(Event::Init) => listed.clear(),
        Some(Event::InitDone) => {
            listing.take();
            ours.values().filter(|api| !listed.contains(api)).for_each(|api| stop(&mut watches, api));
            let remedy = (1..ours.len()).contains(&watches.len());
            let remedy = if remedy { "; to manage another, apply the output of `krmgen crds KIND`" } else { "" };
            tracing::info!("{} of {} kinds have their CRD installed{remedy}", watches.len(), ours.len());
            if watches.is_empty() {
                tracing::warn!("no CRD is installed; apply the output of `krmgen crds`");
            }
        }
        None => {}
    })
    .await;
}

async fn follow_kind(controller: Arc<Controller>, api: Arc<ApiType>, mut first: FirstList, due: Due) {
    let namespace = controller.settings.namespace.as_deref();
    if namespace.is_some() && controller.kind(&api).is_some_and(|kind| kind.definition.cluster_scoped) {
        return tracing::warn!("{} is cluster-scoped, so --namespace leaves it out", api.kind);
    }
    let Some(schema) = status_schema(&controller.cluster, &api, &mut first).await else {
        return tracing::warn!(
            "the CRD of {} does not serve {}; install the one from `krmgen crds`",
            api.kind,
            api.version
        );
    };
    lock(&controller.schemas).insert(Arc::clone(&api), Arc::new(schema));
    let mut listed = None;
    follow(controller.cluster.within(&api, namespace), &api, |event| {
        match event {
            Some(Event::Apply(object) | Event::InitApply(object)) => {
                let key = key_of(&api, &object);
                listed.as_mut().map(|listed: &mut HashSet<_>| listed.insert(key.clone()));
                if let (Some(kind), Ok(json)) = (controller.kind(&api), serde_json::to_value(object))
                    && let Some(priority) = controller.store.observe(&kind, &key, Object(json))
                {
                    lock(&due).push((key, priority));
                }
            }
            Some(Event::Delete(object)) => {
                let key = key_of(&api, &object);
                controller.store.remove(&key);
                controller.queue.add(&key, Priority::Retry);
            }
            Some(Event::Init) => listed = Some(HashSet::new()),
            Some(Event::InitDone) => {
                listed.take().inspect(|listed| forget_unlisted(&controller, &api, listed));
                tracing::info!("watching {}", api.kind);
                first.listing = None;
            }
            None => first.failed(),
        }
        if listed.is_none() {
            for (key, priority) in std::mem::take(&mut *lock(&due)) {
                controller.queue.add(&key, priority);
            }
        }
    })
    .await;
}

/// The pass over an object that is gone frees what is held for it.
fn forget_unlisted(controller: &Controller, api: &ApiType, listed: &HashSet<ObjectKey>) {
    for key in controller.store.retain(api, listed) {
        controller.queue.add(&key, Priority::Retry);
    }
}

/// None if the CRD does not serve our version.
async fn status_schema(cluster: &Cluster, api: &ApiType, first: &mut FirstList) -> Option<Schema> {
    let key = ObjectKey::new(&crd_type(), None, &api.crd_name());
    loop {
        match cluster.get(&key).await {
            Ok(crd) => return Schema::of_status(&crd?, &api.version),
            Err(error) => tracing::warn!("{error}"),
        }
        first.failed();
        tokio::time::sleep(backoff(first.failures, LONGEST_PAUSE)).await;
    }
}
