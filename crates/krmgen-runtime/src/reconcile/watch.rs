//! Follows the CRDs, and the objects of each kind whose CRD is installed.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;

use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::queue::Priority;
use super::shared::{Shared, Unlisted};
use crate::config_connector::ContextKinds;
use crate::k8s::{ApiType, Collection, Event, ObjectKey, Outage, crd_type, follow};
use crate::lock;
use crate::telemetry::WatchHealth;

/// No pass begins until every clone of this is dropped.
pub type Listing = mpsc::Sender<Infallible>;

/// The task that follows one kind.
struct KindWatch {
    /// The UID and generation of its CRD.
    crd: (String, i64),
    task: AbortHandle,
}

impl Drop for KindWatch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub async fn follow_crds(shared: &Arc<Shared>, health: WatchHealth, listing: Listing) {
    let mut listing = Some(listing);
    let contexts: Vec<_> = shared.contexts.kinds.iter().flat_map(ContextKinds::both).cloned().collect();
    let all = shared.catalog.names().map(ApiType::of).chain(contexts.clone());
    let ours: HashMap<_, _> = all.map(|api| (api.crd_name(), api)).collect();
    let mut watches = HashMap::<Arc<ApiType>, KindWatch>::new();
    let mut listed = HashSet::new();
    let stop = |watches: &mut HashMap<_, _>, api: &Arc<ApiType>| {
        shared.contexts.forget(api);
        if watches.remove(api).is_some() && !contexts.contains(api) {
            tracing::info!(
                "the CRD of {0} is gone; to manage it again, apply the output of `krmgen crds {0}`",
                api.kind
            );
            forget_unlisted(shared, api, &HashSet::new());
            lock(&shared.unlisted).remove(api);
        }
    };
    follow(&shared.cluster, Collection::metadata(&crd_type()), Some(health), |event| match event {
        Event::Changed(crd) => {
            let Some(api) = ours.get(&*crd.metadata.name) else { return };
            listed.insert(api);
            let crd = (crd.metadata.uid.into_owned(), crd.metadata.generation);
            if watches.get(api).is_none_or(|watch| watch.crd != crd) {
                shared.schemas.forget(api);
            }
            match watches.get_mut(api) {
                Some(watch) if watch.crd.0 == crd.0 => watch.crd = crd,
                _ => {
                    let (shared, health) = (Arc::clone(shared), shared.watches.add(&api.plural));
                    let task = if contexts.contains(api) {
                        shared.contexts.expect(api);
                        tokio::spawn(follow_context(shared, Arc::clone(api), health, listing.clone()))
                    } else {
                        tokio::spawn(follow_kind(shared, Arc::clone(api), health, listing.clone()))
                    };
                    watches.insert(Arc::clone(api), KindWatch { crd, task: task.abort_handle() });
                }
            }
        }
        Event::Deleted(crd) => ours.get(&*crd.metadata.name).into_iter().for_each(|api| stop(&mut watches, api)),
        Event::Listing => listed.clear(),
        Event::Listed => {
            listing.take();
            ours.values().filter(|api| !listed.contains(api)).for_each(|api| stop(&mut watches, api));
            let (installed, all) =
                (watches.keys().filter(|api| !contexts.contains(api)).count(), ours.len() - contexts.len());
            let remedy = (1..all).contains(&installed);
            let remedy = if remedy { "; to manage another, apply the output of `krmgen crds KIND`" } else { "" };
            tracing::info!("{installed} of {all} kinds have their CRD installed{remedy}");
            if installed == 0 {
                tracing::warn!("no CRD is installed; apply the output of `krmgen crds`");
            }
        }
        Event::Live | Event::Broken(_) => {}
    })
    .await;
}

/// `first` holds up all passes until this kind is listed, or cannot be. Those that it matters to then wait by themselves.
async fn follow_kind(shared: Arc<Shared>, api: Arc<ApiType>, health: WatchHealth, mut first: Option<Listing>) {
    let namespace = shared.settings.namespace.as_deref();
    if namespace.is_some() && shared.kind(&api).is_some_and(|kind| kind.definition.cluster_scoped) {
        return tracing::warn!("{} is cluster-scoped, so --namespace leaves it out", api.kind);
    }
    lock(&shared.unlisted).insert(Arc::clone(&api), Unlisted::OnItsWay);
    // Passes wait for the end of a list, whose rest may hold the owner of their resource.
    let (mut kind, mut listed, mut due) = (None, None::<HashSet<ObjectKey>>, Vec::new());
    follow(&shared.cluster, Collection::whole(&api, namespace), Some(health), |event| {
        match event {
            Event::Changed(watched) => {
                let key = watched.key(&api);
                listed.as_mut().map(|listed| listed.insert(key.clone()));
                if let Some(kind) = kind.get_or_insert_with(|| shared.kind(&api))
                    && let Some(priority) = shared.store.observe(kind, &key, &watched)
                {
                    due.push((key, priority));
                }
            }
            Event::Deleted(watched) => {
                let key = watched.key(&api);
                shared.store.remove(&key);
                shared.queue.add(&key, Priority::Retry);
            }
            Event::Listing => {
                shared.store.forget_versions(&api);
                listed = Some(HashSet::new());
            }
            Event::Listed => {
                listed.take().inspect(|listed| forget_unlisted(&shared, &api, listed));
                lock(&shared.unlisted).remove(&api);
                tracing::info!("watching {}", api.kind);
            }
            // There are no objects to miss.
            Event::Broken(Outage::Unserved) => {
                lock(&shared.unlisted).remove(&api);
                first = None;
            }
            Event::Broken(Outage::Lasting) => {
                lock(&shared.unlisted).insert(Arc::clone(&api), Unlisted::Failing);
                first = None;
            }
            Event::Live | Event::Broken(Outage::Passing) => {}
        }
        if listed.is_none() {
            for (key, priority) in std::mem::take(&mut due) {
                shared.queue.add(&key, priority);
            }
            first = None;
        }
    })
    .await;
}

async fn follow_context(shared: Arc<Shared>, api: Arc<ApiType>, health: WatchHealth, mut first: Option<Listing>) {
    let is_namespaced = shared.contexts.kinds.as_ref().is_some_and(|kinds| kinds.context == api);
    let namespace = shared.settings.namespace.as_deref().filter(|_| is_namespaced);
    follow(&shared.cluster, Collection::whole(&api, namespace), Some(health), |event| {
        let is_settled = matches!(event, Event::Listed | Event::Broken(Outage::Unserved | Outage::Lasting));
        shared.contexts.observe(&api, event);
        first.take_if(|_| is_settled);
    })
    .await;
}

/// The pass over an object that is gone frees what is held for it.
fn forget_unlisted(shared: &Shared, api: &ApiType, listed: &HashSet<ObjectKey>) {
    for key in shared.store.retain(api, listed) {
        shared.queue.add(&key, Priority::Retry);
    }
}
