//! gRPC to any service, on encoded messages. One [`Clients`] serves all kinds.

mod args;
mod codec;
mod credentials;
mod host;
mod routing;
mod service;
mod status;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use args::{ConnectionArgs, CredentialSource};
use credentials::Credentials;
use krmgen_definition::Endpoint;
use krmgen_kind::ResourceName;
use krmgen_kind::call::Service;
use prost_reflect::DescriptorPool;
use routing::Routes;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use service::{Connection, GrpcService};
pub use status::call_error;
use tonic::transport::{Certificate, ClientTlsConfig};

const DEFAULT_CALL_TIMEOUT: Duration = Duration::from_mins(1);

/// Settings or a name with which no call can be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("--endpoint must be https://HOST[:PORT] or http://HOST[:PORT], with no user, path or query")]
    EndpointUrl,
    #[error("the service has no host: pass --endpoint, or set its endpoint in service.yaml")]
    NoHost,
    #[error("the service's host {host:?} is not HOST or HOST:PORT: correct it in service.yaml")]
    Host { host: String },
    #[error(
        "the {variable} {value:?} cannot be part of a host name: it must be 1 to 63 letters, digits and inner hyphens"
    )]
    HostLabel { variable: String, value: String },
    #[error("credentials never go to a plain-text endpoint: use an https:// endpoint, or --credentials none")]
    PlainTextCredentials,
    #[error("--ca-file has no effect on a plain-text endpoint: use an https:// endpoint, or drop --ca-file")]
    PlainTextCaFile,
    #[error("--impersonate-service-account needs --credentials google and an https:// endpoint")]
    ImpersonationWithoutGoogle,
    #[error("--quota-project {project:?} is not a project id or number")]
    QuotaProject { project: String },
    #[error("cannot read --ca-file {}: {cause}", path.display())]
    ReadCaFile { path: PathBuf, cause: io::Error },
    #[error("--ca-file {} holds no PEM certificate", path.display())]
    NoCertificate { path: PathBuf },
}

/// The connections to all services. Clones share them.
#[derive(Clone)]
pub struct Clients {
    /// Replaces every service's own host.
    endpoint: Option<http::Uri>,
    shared: Arc<Shared>,
    connections: Arc<Mutex<HashMap<http::Uri, Arc<Connection>>>>,
}

/// What all calls have in common.
struct Shared {
    tls: ClientTlsConfig,
    credentials: Credentials,
    quota_project: Option<http::HeaderValue>,
    timeout: Duration,
    routes: Routes,
}

impl Clients {
    /// Checks the settings. Connections and credentials wait for the first call that needs them.
    pub fn new(args: &ConnectionArgs) -> Result<Self, Error> {
        let endpoint = args.endpoint.as_deref().map(host::parse_url).transpose()?;
        let plain_text = endpoint.as_ref().is_some_and(host::is_plain_text);
        if plain_text && args.ca_file.is_some() {
            return Err(Error::PlainTextCaFile);
        }
        let shared = Shared {
            credentials: Credentials::new(args, plain_text)?,
            tls: trust(args.ca_file.as_deref())?,
            quota_project: args.quota_project.as_deref().map(quota_project).transpose()?,
            timeout: args.call_timeout.unwrap_or(DEFAULT_CALL_TIMEOUT),
            routes: Routes::default(),
        };
        Ok(Self { endpoint, shared: Arc::new(shared), connections: Arc::default() })
    }

    /// The service for one resource. `scope` is its name or its parent's, and picks the regional host.
    pub fn service(
        &self,
        pool: &DescriptorPool,
        endpoint: &Endpoint,
        scope: Option<&ResourceName>,
    ) -> Result<Arc<dyn Service>, Error> {
        Ok(Arc::new(GrpcService {
            connection: self.connection(endpoint, scope)?,
            shared: Arc::clone(&self.shared),
            pool: pool.clone(),
        }))
    }

    fn connection(&self, endpoint: &Endpoint, scope: Option<&ResourceName>) -> Result<Arc<Connection>, Error> {
        let url = self.endpoint.clone().map_or_else(|| host::url_for(endpoint, scope), Ok)?;
        let mut connections = self.connections.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Arc::clone(connections.entry(url).or_insert_with_key(|url| Arc::new(Connection::new(url.clone())))))
    }
}

fn trust(ca_file: Option<&Path>) -> Result<ClientTlsConfig, Error> {
    let Some(path) = ca_file else { return Ok(ClientTlsConfig::new().with_native_roots()) };
    let pem = std::fs::read(path).map_err(|cause| Error::ReadCaFile { path: path.to_owned(), cause })?;
    CertificateDer::from_pem_slice(&pem).map_err(|_| Error::NoCertificate { path: path.to_owned() })?;
    Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)))
}

fn quota_project(project: &str) -> Result<http::HeaderValue, Error> {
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
        assert!(matches!(implied.shared.credentials, Credentials::None));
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
    fn services_on_one_host_share_a_connection() {
        let args = ConnectionArgs { credentials: Some(CredentialSource::None), ..ConnectionArgs::default() };
        let clients = Clients::new(&args).unwrap();
        let to = |host: &str| clients.connection(&Endpoint { host: Some(host.into()), regional: None }, None).unwrap();
        assert!(Arc::ptr_eq(&to("a.example.com"), &to("a.example.com")));
        assert!(!Arc::ptr_eq(&to("a.example.com"), &to("b.example.com")));
    }
}
