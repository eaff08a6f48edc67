//! Follows the CRDs, and the objects of each kind whose CRD is installed.

use std::collections::{HashMap, HashSet};
use std::convert::Infallible;
use std::sync::Arc;

use tokio::sync::mpsc;
use tokio::task::AbortHandle;

use super::Controller;
use super::queue::Priority;
use crate::cluster::{Collection, crd_type};
use crate::plan::{ApiType, ObjectKey};
use crate::telemetry::Pulse;
use crate::watch::{Event, follow};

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

pub async fn follow_crds(controller: &Arc<Controller>, pulse: Pulse, listing: Listing) {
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
    follow(&controller.cluster, Collection::metadata(&crd_type()), Some(pulse), |event| match event {
        Event::Changed(crd) => {
            let Some(api) = ours.get(&*crd.metadata.name) else { return };
            listed.insert(api);
            let crd = (crd.metadata.uid.into_owned(), crd.metadata.generation);
            if watches.get(api).is_none_or(|watch| watch.crd != crd) {
                controller.schemas.forget(api);
            }
            match watches.get_mut(api) {
                Some(watch) if watch.crd.0 == crd.0 => watch.crd = crd,
                _ => {
                    let pulse = controller.watches.add(&api.plural);
                    let task = follow_kind(Arc::clone(controller), Arc::clone(api), pulse, listing.clone());
                    watches.insert(Arc::clone(api), KindWatch { crd, task: tokio::spawn(task).abort_handle() });
                }
            }
        }
        Event::Deleted(crd) => ours.get(&*crd.metadata.name).into_iter().for_each(|api| stop(&mut watches, api)),
        Event::Listing => listed.clear(),
        Event::Listed => {
            listing.take();
            ours.values().filter(|api| !listed.contains(api)).for_each(|api| stop(&mut watches, api));
            let remedy = (1..ours.len()).contains(&watches.len());
            let remedy = if remedy { "; to manage another, apply the output of `krmgen crds KIND`" } else { "" };
            tracing::info!("{} of {} kinds have their CRD installed{remedy}", watches.len(), ours.len());
            if watches.is_empty() {
                tracing::warn!("no CRD is installed; apply the output of `krmgen crds`");
            }
        }
        Event::Live | Event::Broken { .. } => {}
    })
    .await;
}

/// `first` holds up all passes until this kind is listed, or cannot be.
async fn follow_kind(controller: Arc<Controller>, api: Arc<ApiType>, pulse: Pulse, mut first: Option<Listing>) {
    let namespace = controller.settings.namespace.as_deref();
    if namespace.is_some() && controller.kind(&api).is_some_and(|kind| kind.definition.cluster_scoped) {
        return tracing::warn!("{} is cluster-scoped, so --namespace leaves it out", api.kind);
    }
    // Passes wait for the end of a list, whose rest may hold the owner of their resource.
    let (mut kind, mut listed, mut due) = (None, None::<HashSet<ObjectKey>>, Vec::new());
    follow(&controller.cluster, Collection::whole(&api, namespace), Some(pulse), |event| {
        match event {
            Event::Changed(sighting) => {
                let key = sighting.key(&api);
                listed.as_mut().map(|listed| listed.insert(key.clone()));
                if let Some(kind) = kind.get_or_insert_with(|| controller.kind(&api))
                    && let Some(priority) = controller.store.observe(kind, &key, &sighting)
                {
                    due.push((key, priority));
                }
            }
            Event::Deleted(sighting) => {
                let key = sighting.key(&api);
                controller.store.remove(&key);
                controller.queue.add(&key, Priority::Retry);
            }
            Event::Listing => listed = Some(HashSet::new()),
            Event::Listed => {
                listed.take().inspect(|listed| forget_unlisted(&controller, &api, listed));
                tracing::info!("watching {}", api.kind);
            }
            Event::Broken { for_long: true } => first = None,
            Event::Live | Event::Broken { .. } => {}
        }
        if listed.is_none() {
            for (key, priority) in std::mem::take(&mut due) {
                controller.queue.add(&key, priority);
            }
            first = None;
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
