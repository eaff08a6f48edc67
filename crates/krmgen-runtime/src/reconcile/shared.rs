//! What all watches and passes share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::claims::Claims;
use super::contexts::Contexts;
use super::grants::Grants;
use super::holders::Holders;
use super::journal::Journal;
use super::lines::Lines;
use super::list_checks::ListChecks;
use super::namespaces::Namespaces;
use super::queue::Queue;
use super::referents::Referents;
use super::store::Store;
use super::waits::Waits;
use crate::catalog::{Catalog, LoadedKind};
use crate::clock::{self, Clock};
use crate::cloud::SharedDocuments;
use crate::cloud::transport::{Budget, Clients};
use crate::config_connector::{Aspect, Callers, ContextKinds, Terms};
use crate::k8s::{ApiType, Cluster, Object, ObjectKey, Schemas};
use crate::plan::Blocked;
use crate::policy::{Brake, Defaults, DeletionLimit, PerNamespace, Routing, Shard, Tenants};
use crate::telemetry::Watches;
use crate::worker::Workers;

pub struct Settings {
    /// The only namespace whose objects are reconciled. Their referents may lie anywhere.
    pub namespace: Option<String>,
    /// Where the manager keeps its Leases.
    pub own_namespace: String,
    /// The mean time between passes over a settled object. Zero turns them off.
    pub resync: Duration,
    /// Whether one List may check many resources for drift.
    pub list_for_drift: bool,
    pub workers: u32,
    /// How many requests to the API server may be under way.
    pub api_requests: u32,
    pub budget: Arc<Budget>,
    pub shard: Shard,
    pub routing: Routing,
    pub defaults: Defaults,
    pub tenants: Tenants,
    pub max_deletions: Option<DeletionLimit>,
    /// What Config Connector's configuration has no say in.
    pub ignored: Vec<Aspect>,
    pub journal: Option<Journal>,
}

/// Why the objects of a kind are not known yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unlisted {
    OnItsWay,
    Failing,
}

pub struct Shared {
    pub catalog: Catalog,
    pub cluster: Cluster,
    pub callers: Callers,
    pub contexts: Contexts,
    pub brake: Option<Brake>,
    pub settings: Settings,
    pub clock: Clock,
    pub store: Arc<Store>,
    pub claims: Claims,
    pub holders: Arc<Holders>,
    pub grants: Grants,
    pub documents: SharedDocuments,
    pub queue: Arc<Queue<ObjectKey>>,
    pub lines: Lines,
    pub waits: Arc<Waits>,
    pub workers: Arc<Workers>,
    pub referents: Referents,
    pub namespaces: Arc<Namespaces>,
    pub schemas: Schemas,
    pub list_checks: ListChecks,
    pub watches: Watches,
    pub unlisted: Mutex<HashMap<Arc<ApiType>, Unlisted>>,
}

impl Shared {
    pub fn new(catalog: Catalog, cluster: Cluster, clients: PerNamespace<Clients>, settings: Settings) -> Self {
        let (queue, watches) = (Arc::new(Queue::default()), Watches::default());
        let (claims, holders) = (Claims::new(Arc::clone(&queue)), Arc::new(Holders::new(Arc::clone(&queue))));
        let grants = Grants::new(Arc::clone(&queue));
        let store = Store::new(
            claims.clone(),
            Arc::clone(&holders),
            grants.clone(),
            settings.tenants.clone(),
            settings.shard.clone(),
        );
        let store = Arc::new(store);
        let project = catalog.project();
        let context_kinds = project.config_connector.then(|| ContextKinds::under(&project.domain));
        Self {
            contexts: Contexts::new(context_kinds, settings.ignored.clone(), Arc::clone(&store), Arc::clone(&queue)),
            workers: Workers::new(settings.workers, settings.api_requests),
            lines: Lines::default(),
            waits: Waits::new(Arc::clone(&queue)),
            brake: settings.max_deletions.map(Brake::new),
            referents: Referents::new(cluster.clone(), Arc::clone(&queue), settings.namespace.is_some()),
            namespaces: Namespaces::new(cluster.clone(), Arc::clone(&store), Arc::clone(&queue), watches.clone()),
            catalog,
            cluster,
            callers: Callers::new(clients),
            settings,
            clock: clock::system,
            store,
            claims,
            holders,
            grants,
            documents: SharedDocuments::default(),
            queue,
            schemas: Schemas::default(),
            list_checks: ListChecks::default(),
            watches,
            unlisted: Mutex::default(),
        }
    }

    pub fn kind(&self, api: &ApiType) -> Option<Arc<LoadedKind>> {
        self.catalog.load(&api.group, &api.kind)?.inspect_err(|error| tracing::error!("{error}")).ok()
    }

    pub fn terms_for(&self, key: &ObjectKey) -> Terms {
        let namespace = key.namespace.as_deref();
        self.contexts.terms(namespace, self.settings.tenants.of(namespace).has_identity())
    }

    /// With the identity and the confinement of the object's namespace.
    pub fn clients_for(&self, key: &ObjectKey, terms: &Terms) -> Result<Clients, Blocked> {
        self.callers.of(key.namespace.as_deref(), terms.caller.as_ref().map_err(Clone::clone)?)
    }

    /// Takes in the reply to a write of ours, so that no pass starts from what was there before it.
    pub fn wrote(&self, kind: &LoadedKind, key: &ObjectKey, reply: &Object) {
        if let Some(priority) = self.store.update(kind, key, reply) {
            self.queue.add(key, priority);
        }
    }

    /// Reads an object past the cache, which a refused write has shown to be behind.
    pub async fn refresh(&self, kind: &LoadedKind, key: &ObjectKey) {
        let before = self.store.version(key);
        if let Ok(Some(object)) = self.cluster.get(key).await
            && let Some(priority) = self.store.correct(kind, key, object, before)
        {
            self.queue.add(key, priority);
        }
    }
}
