//! Starts the watches, and hands the objects that are due to workers.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::{RwLock, mpsc};
use tokio::time::Instant;
use tracing::Instrument;

use super::memory::Memory;
use super::queue::Priority;
use super::shared::{Settings, Shared};
use super::{backlog, drift, pass, watch};
use crate::catalog::Catalog;
use crate::cloud::transport::{Clients, Ticket};
use crate::k8s::{Cluster, ClusterError, ObjectKey, crd_type};
use crate::lock;
use crate::policy::PerNamespace;
use crate::telemetry::metrics::Gauges;
use crate::telemetry::{Source, Watches};

/// How long passes under way may take to finish at shutdown. A Pod has 30 seconds by default.
const DRAIN: Duration = Duration::from_secs(20);
const AFTER_PANIC: Duration = Duration::from_mins(2);

/// How a controller that was told to stop has left things.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stopped {
    Drained,
    /// A call may still be on its way.
    MidPass,
}

pub struct Controller {
    shared: Arc<Shared>,
    memories: Mutex<HashMap<ObjectKey, Box<Memory>>>,
}

impl Source for Controller {
    fn watches(&self) -> &Watches {
        &self.shared.watches
    }

    fn gauges(&self) -> Gauges {
        let held = backlog::measure(&self.shared).into_iter();
        let held_back = held.map(|((cause, service), backlog)| (cause.label(), service, backlog.objects)).collect();
        Gauges { objects: self.shared.store.count(), queued: self.shared.queue.depths(), held_back }
    }
}

impl Controller {
    pub fn new(catalog: Catalog, cluster: Cluster, clients: PerNamespace<Clients>, settings: Settings) -> Arc<Self> {
        let shared = Arc::new(Shared::new(catalog, cluster, clients, settings));
        Arc::new(Self { shared, memories: Mutex::default() })
    }

    /// Reconciles until `stop`, then lets the passes under way finish.
    pub async fn run(self: Arc<Self>, stop: impl Future<Output = ()>) -> Result<Stopped, ClusterError> {
        let shared = &self.shared;
        // Each pass holds it for reading, also while it has given up its worker.
        let passes = Arc::new(RwLock::new(()));
        let work = async {
            let health = shared.watches.add(&crd_type().plural);
            let (listing, mut listed) = mpsc::channel(1);
            let dispatch = async {
                // Who owns a resource is known only once the objects of all kinds are.
                listed.recv().await;
                tokio::join!(self.dispatch(&passes), drift::run(shared), backlog::log(shared));
            };
            let all = async { Ok(tokio::join!(watch::follow_crds(shared, health, listing), dispatch)) };
            // A watch tries for ever, so only this tells of a cluster that cannot be used at all.
            let crds = crd_type();
            tokio::try_join!(shared.cluster.probe(&crds), all)?;
            Ok(Stopped::MidPass)
        };
        tokio::select! {
            ended = work => return ended,
            () = stop => tracing::info!("stopping"),
        }
        if tokio::time::timeout(DRAIN, passes.write()).await.is_err() {
            tracing::warn!("some passes did not finish; the next start takes them up");
            return Ok(Stopped::MidPass);
        }
        Ok(Stopped::Drained)
    }

    async fn dispatch(self: &Arc<Self>, passes: &Arc<RwLock<()>>) {
        let (shared, mut lines_first) = (&self.shared, false);
        loop {
            let worker = shared.workers.next_free().await;
            // They take turns, so that neither a long queue nor long lines keep the other waiting.
            lines_first = !lines_first;
            let (key, priority, ticket) = match self.take(lines_first) {
                Ok(due) => due,
                Err(until) => {
                    drop(worker);
                    tokio::select! {
                        () = shared.queue.changed(until) => continue,
                        () = shared.settings.budget.eased(), if !shared.lines.is_empty() => continue,
                    }
                }
            };
            let controller = Arc::clone(self);
            let under_way = Arc::clone(passes).read_owned().await;
            let span = tracing::info_span!("pass", kind = %key.api.kind, namespace = key.namespace.as_deref(), object = %key.name);
            let pass = async move {
                let next = AssertUnwindSafe(Box::pin(controller.pass(&key, priority, ticket)))
                    .catch_unwind()
                    .await
                    .unwrap_or_else(|_| {
                        tracing::error!("the pass panicked");
                        Some((AFTER_PANIC, Priority::Retry))
                    });
                controller.shared.queue.finish(&key, next);
                drop(under_way);
            };
            tokio::spawn(worker.run(pass).instrument(span));
        }
    }

    /// An object that is due, or one whose budget has room again. Fails with the time at which there will be one.
    fn take(&self, lines_first: bool) -> Result<(ObjectKey, Priority, Option<Ticket>), Option<Instant>> {
        let Shared { queue, lines, .. } = &*self.shared;
        let from_queue = || queue.take().map(|(key, priority)| (key, priority, None));
        let from_lines = || loop {
            let (waiting, ticket) = lines.admit().map_err(|until| until.map(Instant::from))?;
            if let Some(priority) = queue.take_key(&waiting.key, waiting.priority) {
                return Ok((waiting.key, priority, Some(ticket)));
            }
        };
        let (first, second): (&dyn Fn() -> _, &dyn Fn() -> _) =
            if lines_first { (&from_lines, &from_queue) } else { (&from_queue, &from_lines) };
        first().or_else(|one| second().map_err(|other| one.into_iter().chain(other).min()))
    }

    /// Returns when the object is next due.
    async fn pass(&self, key: &ObjectKey, priority: Priority, ticket: Option<Ticket>) -> Option<(Duration, Priority)> {
        self.shared.lines.leave(key);
        let memory = lock(&self.memories).remove(key);
        let Some(object) = self.shared.store.get(key) else {
            self.shared.referents.forget(key);
            return None;
        };
        let kind = self.shared.kind(&key.api)?;
        let mut memory =
            memory.filter(|memory| memory.uid == object.uid()).unwrap_or_else(|| Memory::new(object.uid()).into());
        let next = Box::pin(pass::run(&self.shared, (&kind, key, &object), &mut memory, (priority, ticket))).await;
        lock(&self.memories).insert(key.clone(), memory);
        next
    }
}
