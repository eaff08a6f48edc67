//! Calls to any service, on encoded messages, over gRPC or HTTP. One [`Clients`] serves all kinds.

mod args;
mod budget;
mod connection;
mod credentials;
mod details;
mod error;
mod grpc;
mod headers;
mod host;
mod per_service;
mod places;
mod pool;
pub(crate) mod rest;
mod service;
mod status;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

pub use args::{ClientAuth, ConnectionArgs, OAuth2Args};
pub(crate) use budget::{Account, Budget, LONGEST_HINT, Limit, Throttled, Ticket, Urgency};
use credentials::Identity;
pub(crate) use details::call_error;
pub use error::Error;
use http::HeaderValue;
use krmgen_definition::{Container, Definition, Endpoint, Transport};
use krmgen_kind::ResourceName;
use krmgen_kind::call::CallError;
use places::Places;
use pool::Connections;
use prost_reflect::DescriptorPool;
pub use service::Caller;

use crate::backoff::pause_in_pass;
use crate::fence::LeaderFence;
use crate::policy::Tenant;

const DEFAULT_CALL_TIMEOUT: Duration = Duration::from_mins(1);

/// The connections to all services. Clones share them.
#[derive(Clone)]
pub struct Clients {
    shared: Arc<Shared>,
    identity: Arc<Identity>,
    tenant: Arc<Tenant>,
    budget: Option<Arc<Budget>>,
    fence: LeaderFence,
    /// Whether a fault that may pass is waited out.
    retries: bool,
    quota_project: Option<HeaderValue>,
    /// Whether a call that has no quota project is charged to its resource's project, for every service.
    charges_each_project: bool,
}

/// What all calls have in common.
struct Shared {
    /// Replaces every service's own.
    transport: Option<Transport>,
    places: Places,
    timeout: Duration,
    /// Those with TLS belong to an identity.
    plain_text: Arc<Connections>,
}

impl Clients {
    /// Checks the settings. Connections and tokens wait for the first call that needs them.
    ///
    /// `built_in` gives the endpoints of the manager's kinds. It is called only if a flag names a service.
    pub fn new(args: &ConnectionArgs, built_in: impl FnOnce() -> Vec<Endpoint>) -> Result<Self, Error> {
        let places = Places::new(args, built_in)?;
        let identity = Arc::new(Identity::of_manager(args, &places.audiences())?);
        let shared = Shared {
            transport: args.transport,
            places,
            timeout: args.call_timeout.unwrap_or(DEFAULT_CALL_TIMEOUT),
            plain_text: Arc::new(Connections::plain_text()),
        };
        let (tenant, budget, fence) = Default::default();
        Ok(Self {
            shared: Arc::new(shared),
            identity,
            tenant,
            budget,
            fence,
            retries: true,
            quota_project: args.quota_project.as_deref().map(quota_project).transpose()?,
            charges_each_project: false,
        })
    }

    /// Keeps within `budget`, and calls only while `fence` holds.
    pub(crate) fn limited(self, budget: Arc<Budget>, fence: LeaderFence) -> Self {
        Self { budget: Some(budget), fence, ..self }
    }

    /// The same budgets, with a tenant's confinement, and its identity if it has one.
    pub(crate) fn for_tenant(&self, tenant: &Arc<Tenant>) -> Result<Self, Error> {
        let mut clients = Self { tenant: Arc::clone(tenant), ..self.clone() };
        if tenant.has_identity() {
            clients.identity = Arc::new(self.identity.of_tenant(tenant, &self.shared.places.audiences())?);
        }
        Ok(clients)
    }

    /// The same clients, with all calls charged to this project.
    pub(crate) fn charging(self, project: &str) -> Result<Self, Error> {
        Ok(Self { quota_project: Some(quota_project(project)?), ..self })
    }

    /// The same clients, with each call charged to the project of its resource.
    pub(crate) fn charging_each_project(self) -> Self {
        Self { quota_project: None, charges_each_project: true, ..self }
    }

    /// The same clients, which refuse every call.
    pub(crate) fn closed(self) -> Self {
        Self { tenant: Arc::new(Tenant::closed()), ..self }
    }

    /// The same clients, which give up at the first fault unless `retries`.
    pub(crate) fn retrying(&self, retries: bool) -> Self {
        Self { retries, ..self.clone() }
    }

    pub(crate) fn retries(&self) -> bool {
        self.retries
    }

    /// The same for all clients that call as one identity.
    pub(crate) fn credentials_id(&self) -> usize {
        Arc::as_ptr(&self.identity).addr()
    }

    /// The pause before a failed call is tried again, if it is to be.
    pub(crate) fn pause_after(&self, error: &CallError, retries: u32) -> Option<Duration> {
        pause_in_pass(error, retries).filter(|_| self.retries && self.fence.holds())
    }

    pub(crate) fn call_timeout(&self) -> Duration {
        self.shared.timeout
    }

    pub(crate) fn tenant(&self) -> &Tenant {
        &self.tenant
    }

    /// What carries the calls of a kind.
    pub(crate) fn transport(&self, definition: &Definition) -> Transport {
        self.shared.transport.unwrap_or(definition.protocol.transport)
    }

    /// The service for one resource. `scope` is its name or its parent's, and picks the regional host.
    pub fn service<'a>(
        &'a self,
        definition: &'a Definition,
        pool: &'a DescriptorPool,
        scope: Option<&ResourceName>,
    ) -> Result<Caller<'a>, Error> {
        // Every call passes here, whether its name is from a spec, a status, a record or a reply.
        self.tenant.admit(scope).map_err(|blocked| Error::Confined(blocked.message))?;
        let endpoint = &definition.endpoint;
        let place = self.shared.places.of_kind(endpoint, scope, self.transport(definition))?;
        let own_project =
            scope.filter(|_| endpoint.charges_own_project || self.charges_each_project).and_then(project_of);
        let quota_project = self.quota_project.clone().or_else(|| quota_project(own_project?).ok());
        let account = self.budget.as_ref().map(|budget| budget.account(endpoint, scope));
        Ok(Caller { clients: self, definition, pool, place, quota_project, account })
    }
}

fn project_of(name: &ResourceName) -> Option<&str> {
    name.as_str().strip_prefix(Container::Project.collection())?.strip_prefix('/')?.split('/').next()
}

fn quota_project(project: &str) -> Result<HeaderValue, Error> {
    let plausible = !project.is_empty() && project.chars().all(|c| c.is_ascii_alphanumeric() || "-.:".contains(c));
    project.parse().ok().filter(|_| plausible).ok_or_else(|| Error::QuotaProject { project: project.to_owned() })
}
