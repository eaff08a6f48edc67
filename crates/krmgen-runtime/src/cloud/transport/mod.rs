//! Calls to any service, on encoded messages, over gRPC or HTTP. One [`Clients`] serves all kinds.

mod args;
mod budget;
mod connection;
mod credentials;
mod details;
mod error;
mod grpc;
mod host;
pub(crate) mod rest;
mod service;
mod status;
#[cfg(test)]
pub(crate) mod testing;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use args::{ConnectionArgs, CredentialSource};
pub(crate) use budget::Urgency;
use budget::{Account, Budget};
use connection::Trust;
use credentials::Credentials;
pub(crate) use details::call_error;
pub use error::Error;
use grpc::GrpcClient;
use http::HeaderValue;
use krmgen_definition::{Container, Definition, Endpoint, Transport};
use krmgen_kind::ResourceName;
use krmgen_kind::call::CallError;
use prost_reflect::DescriptorPool;
use rest::RestClient;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
pub use service::Caller;

use crate::backoff::pause_in_pass;
use crate::fence::LeaderFence;
use crate::policy::Tenant;

const DEFAULT_CALL_TIMEOUT: Duration = Duration::from_mins(1);

/// The connections to all services. Clones share them.
#[derive(Clone)]
pub struct Clients {
    /// Replaces every service's own host.
    endpoint: Option<http::Uri>,
    shared: Arc<Shared>,
    credentials: Arc<Credentials>,
    tenant: Arc<Tenant>,
    budget: Option<Arc<Budget>>,
    fence: LeaderFence,
    /// Whether a fault that may pass is waited out.
    retries: bool,
}

/// What all calls have in common.
struct Shared {
    /// Replaces every service's own.
    transport: Option<Transport>,
    trust: Trust,
    quota_project: Option<HeaderValue>,
    timeout: Duration,
    grpc: GrpcClient,
    rest: RestClient,
}

impl Clients {
    /// Checks the settings. Connections and credentials wait for the first call that needs them.
    pub fn new(args: &ConnectionArgs) -> Result<Self, Error> {
        let endpoint = args.endpoint.as_deref().map(host::parse_url).transpose()?;
        let plain_text = endpoint.as_ref().is_some_and(host::is_plain_text);
        if plain_text && args.ca_file.is_some() {
            return Err(Error::PlainTextCaFile);
        }
        let credentials = Arc::new(Credentials::new(args, plain_text)?);
        let shared = Shared {
            transport: args.transport,
            // Plain text must work on a machine that has no certificates.
            trust: if plain_text { Trust::Only(Vec::new()) } else { trust(args.ca_file.as_deref())? },
            quota_project: args.quota_project.as_deref().map(quota_project).transpose()?,
            timeout: args.call_timeout.unwrap_or(DEFAULT_CALL_TIMEOUT),
            grpc: GrpcClient::default(),
            rest: RestClient::default(),
        };
        let (tenant, budget, fence) = Default::default();
        Ok(Self { endpoint, shared: Arc::new(shared), credentials, tenant, budget, fence, retries: true })
    }

    /// Keeps a budget for each service and project, and calls only while `fence` holds.
    pub(crate) fn limited(self, calls_per_second: u32, fence: LeaderFence) -> Self {
        Self { budget: Some(Arc::new(Budget::new(calls_per_second))), fence, ..self }
    }

    /// The same connections and budgets, with a tenant's confinement, and its identity if it has one.
    pub(crate) fn for_tenant(&self, args: &ConnectionArgs, tenant: &Arc<Tenant>) -> Result<Self, Error> {
        let mut clients = Self { tenant: Arc::clone(tenant), ..self.clone() };
        if tenant.service_account.is_some() || tenant.token_file.is_some() {
            let credentials = tenant.token_file.clone().map(CredentialSource::TokenFile).or(args.credentials.clone());
            let impersonate_service_account = tenant.service_account.clone();
            let args = ConnectionArgs { credentials, impersonate_service_account, ..args.clone() };
            let plain_text = self.endpoint.as_ref().is_some_and(host::is_plain_text);
            clients.credentials = Arc::new(Credentials::new(&args, plain_text)?);
        }
        Ok(clients)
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
        Arc::as_ptr(&self.credentials).addr()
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

    /// Lets a pass begin its calls, or says how long to put it off.
    pub(crate) fn admit(
        &self,
        endpoint: &Endpoint,
        scope: Option<&ResourceName>,
        urgency: Urgency,
    ) -> Result<(), Duration> {
        let Some(budget) = &self.budget else { return Ok(()) };
        budget.admit(&Account::new(endpoint, scope), urgency, Instant::now())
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
        let (url, own_host) = match (self.endpoint.clone(), self.transport(definition)) {
            (None, _) => (host::url_for(endpoint, scope)?, None),
            (Some(url), Transport::Grpc) => (url, None),
            (Some(url), Transport::Rest) => (url, host::host_for(endpoint, scope)?.and_then(|host| host.parse().ok())),
        };
        let own_project = scope.filter(|_| endpoint.charges_own_project).and_then(project_of);
        let quota_project = self.shared.quota_project.clone().or_else(|| quota_project(own_project?).ok());
        Ok(Caller {
            clients: self,
            definition,
            pool,
            url,
            own_host,
            quota_project,
            account: Account::new(endpoint, scope),
        })
    }
}

fn project_of(name: &ResourceName) -> Option<&str> {
    name.as_str().strip_prefix(Container::Project.collection())?.strip_prefix('/')?.split('/').next()
}

fn trust(ca_file: Option<&Path>) -> Result<Trust, Error> {
    let Some(path) = ca_file else { return Ok(Trust::System) };
    let pem = std::fs::read(path).map_err(|cause| Error::ReadCaFile { path: path.to_owned(), cause })?;
    CertificateDer::from_pem_slice(&pem).map_err(|_| Error::NoCertificate { path: path.to_owned() })?;
    Ok(Trust::Only(pem))
}

fn quota_project(project: &str) -> Result<HeaderValue, Error> {
    let plausible = !project.is_empty() && project.chars().all(|c| c.is_ascii_alphanumeric() || "-.:".contains(c));
    project.parse().ok().filter(|_| plausible).ok_or_else(|| Error::QuotaProject { project: project.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(endpoint: &str) -> ConnectionArgs {
        ConnectionArgs { endpoint: Some(endpoint.to_owned()), ..ConnectionArgs::default() }
    }

    #[test]
    fn credentials_never_go_to_a_plain_text_endpoint() {
        for source in [CredentialSource::Google, CredentialSource::TokenFile("token".into())] {
            let args = ConnectionArgs { credentials: Some(source), ..at("http://127.0.0.1:1") };
            assert!(matches!(Clients::new(&args), Err(Error::PlainTextCredentials)));
        }
        let implied = Clients::new(&at("http://127.0.0.1:1")).unwrap();
        assert!(matches!(*implied.credentials, Credentials::None));
    }

    #[test]
    fn settings_that_cannot_work_are_refused_at_once() {
        let secure = ConnectionArgs { credentials: Some(CredentialSource::None), ..at("https://127.0.0.1:1") };
        let impersonating = ConnectionArgs { impersonate_service_account: Some("a@b".into()), ..secure.clone() };
        assert!(matches!(Clients::new(&impersonating), Err(Error::ImpersonationWithoutGoogle)));
        let billed = ConnectionArgs { quota_project: Some("a b".into()), ..secure.clone() };
        assert!(matches!(Clients::new(&billed), Err(Error::QuotaProject { .. })));
        let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
        let trusting = ConnectionArgs { ca_file: Some(manifest), ..secure };
        assert!(matches!(Clients::new(&trusting), Err(Error::NoCertificate { .. })));
    }

    #[test]
    fn a_tenant_impersonates_its_own_account_or_is_refused() {
        let tenant = Arc::new(serde_json::from_str(r#"{"serviceAccount": "a@example.com"}"#).unwrap());
        let args =
            ConnectionArgs { impersonate_service_account: Some("own@example.com".into()), ..at("https://127.0.0.1:1") };
        let clients = Clients::new(&args).unwrap().for_tenant(&args, &tenant).unwrap();
        let Credentials::Google(google) = &*clients.credentials else { panic!("not Google's credentials") };
        assert_eq!(google.impersonate.as_deref(), Some("a@example.com"));

        let plain = at("http://127.0.0.1:1");
        let refused = Clients::new(&plain).unwrap().for_tenant(&plain, &tenant);
        assert!(matches!(refused, Err(Error::ImpersonationWithoutGoogle)));
    }
}
