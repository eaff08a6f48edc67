//! The controller: watches feed one queue, and workers take each object through a pass.
//!
//! - An object is in at most one pass at a time, and a pass never waits for an operation.
//! - The finalizer and the intent are stored before the first write to the service.
//! - The process may stop between any two calls. What must outlive it is in the sync record.

mod admission;
mod apply;
mod claims;
mod create;
mod delete;
mod drift;
mod events;
mod memory;
mod modes;
mod namespaces;
mod operation;
mod outputs;
mod pass;
mod queue;
mod recover;
mod referents;
mod report;
mod schedule;
mod schema;
mod status;
mod store;
mod update;
mod watch;

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use claims::Claims;
use drift::DriftWatch;
use futures::FutureExt;
use memory::Memory;
use namespaces::Namespaces;
use pass::Pass;
use queue::{Priority, Queue};
use referents::Referents;
use schema::Schemas;
use store::Store;
use tokio::sync::{Semaphore, mpsc};
use tracing::Instrument;

use crate::catalog::{Catalog, LoadedKind};
use crate::cloud::transport::Clients;
use crate::cluster::{Cluster, ClusterError, crd_type};
use crate::lock;
use crate::plan::{ApiType, Object, ObjectKey};
use crate::policy::{Defaults, PerNamespace, Routing, Shard, Tenants};
use crate::telemetry::metrics::Census;
use crate::telemetry::{Source, Watches};

/// How long passes under way may take to finish at shutdown. A Pod has 30 seconds by default.
const DRAIN: Duration = Duration::from_secs(20);
const AFTER_PANIC: Duration = Duration::from_mins(2);

pub struct Settings {
    /// The only namespace whose objects are reconciled. Their referents may lie anywhere.
    pub namespace: Option<String>,
    /// The mean time between passes over a settled object. Zero turns them off.
    pub resync: Duration,
    /// Whether one List may check many resources for drift.
    pub list_for_drift: bool,
    pub workers: u32,
    pub shard: Shard,
    pub routing: Routing,
    pub defaults: Defaults,
    pub tenants: Tenants,
}

/// How a controller that was told to stop has left things.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stopped {
    Drained,
    /// A call may still be on its way.
    MidPass,
}

/// What all watches and passes share.
pub struct Controller {
    catalog: Catalog,
    cluster: Cluster,
    clients: PerNamespace<Clients>,
    settings: Settings,
    store: Store,
    claims: Claims,
    queue: Arc<Queue<ObjectKey>>,
    referents: Referents,
    namespaces: Namespaces,
    schemas: Schemas,
    drift: DriftWatch,
    watches: Watches,
    memories: Mutex<HashMap<ObjectKey, Box<Memory>>>,
}

impl Source for Controller {
    fn watches(&self) -> &Watches {
        &self.watches
    }

    fn census(&self) -> Census {
        Census { objects: self.store.count(), queued: self.queue.depths() }
    }
}

impl Controller {
    pub fn new(catalog: Catalog, cluster: Cluster, clients: PerNamespace<Clients>, settings: Settings) -> Arc<Self> {
        let queue = Arc::new(Queue::default());
        let referents = Referents::new(cluster.clone(), Arc::clone(&queue));
        let claims = Claims::new(Arc::clone(&queue));
        let store = Store::new(claims.clone(), settings.tenants.clone(), settings.shard.clone());
        let (namespaces, schemas, drift, watches, memories) = Default::default();
        Arc::new(Self {
            catalog,
            cluster,
            clients,
            settings,
            store,
            claims,
            queue,
            referents,
            namespaces,
            schemas,
            drift,
            watches,
            memories,
        })
    }

    /// Reconciles until `stop`, then lets the passes under way finish.
    pub async fn run(self: Arc<Self>, stop: impl Future<Output = ()>) -> Result<Stopped, ClusterError> {
        let workers = Arc::new(Semaphore::new(self.settings.workers as usize));
        let work = async {
            let pulse = self.watches.add(&crd_type().plural);
            self.cluster.probe(&crd_type()).await?;
            let (listing, mut listed) = mpsc::channel(1);
            let dispatch = async {
                // Who owns a resource is known only once the objects of all kinds are.
                listed.recv().await;
                tokio::join!(self.dispatch(&workers), self.watch_drift());
            };
            tokio::join!(watch::follow_crds(&self, pulse, listing), dispatch);
            Ok(Stopped::MidPass)
        };
        tokio::select! {
            ended = work => return ended,
            () = stop => tracing::info!("stopping"),
        }
        if tokio::time::timeout(DRAIN, workers.acquire_many(self.settings.workers)).await.is_err() {
            tracing::warn!("some passes did not finish; the next start takes them up");
            return Ok(Stopped::MidPass);
        }
        Ok(Stopped::Drained)
    }

    async fn dispatch(self: &Arc<Self>, workers: &Arc<Semaphore>) {
        while let Ok(worker) = Arc::clone(workers).acquire_owned().await {
            let (controller, (key, priority)) = (Arc::clone(self), self.queue.next().await);
            let span = tracing::info_span!("pass", kind = %key.api.kind, namespace = key.namespace.as_deref(), object = %key.name);
            let pass = async move {
                let next = AssertUnwindSafe(Box::pin(controller.pass(&key, priority)))
                    .catch_unwind()
                    .await
                    .unwrap_or_else(|_| {
                        tracing::error!("the pass panicked");
                        Some((AFTER_PANIC, Priority::Retry))
                    });
                controller.queue.finish(&key, next);
                drop(worker);
            };
            tokio::spawn(pass.instrument(span));
        }
    }

    /// Returns when the object is next due.
    async fn pass(self: &Arc<Self>, key: &ObjectKey, priority: Priority) -> Option<(Duration, Priority)> {
        let memory = lock(&self.memories).remove(key);
        let Some(object) = self.store.get(key) else {
            self.referents.forget(key);
            return None;
        };
        let kind = self.kind(&key.api)?;
        let mut memory =
            memory.filter(|memory| memory.uid == object.uid()).unwrap_or_else(|| Memory::new(object.uid()).into());
        let next = Pass::new(self, key, &kind, &object, &mut memory, priority).run().await;
        lock(&self.memories).insert(key.clone(), memory);
        next
    }

    fn kind(&self, api: &ApiType) -> Option<Arc<LoadedKind>> {
        self.catalog.load(&api.group, &api.kind)?.inspect_err(|error| tracing::error!("{error}")).ok()
    }

    /// Takes in the reply to a write of ours, so that no pass starts from what was there before it.
    fn wrote(&self, kind: &LoadedKind, key: &ObjectKey, reply: &Object) {
        if let Some(priority) = self.store.update(kind, key, reply) {
            self.queue.add(key, priority);
        }
    }

    /// Reads an object past the cache, which a refused write has shown to be behind.
    async fn refresh(&self, kind: &LoadedKind, key: &ObjectKey) {
        let before = self.store.version(key);
        if let Ok(Some(object)) = self.cluster.get(key).await
            && let Some(priority) = self.store.correct(kind, key, object, before)
        {
            self.queue.add(key, priority);
        }
    }
}
