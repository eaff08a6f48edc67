//! The flags that say what objects may do. `plan` takes them as `run` does.

use std::path::PathBuf;

use super::error::Error;
use super::input::read_documents;
use crate::catalog::Catalog;
use crate::cloud::transport::Clients;
use crate::config_connector::Aspect;
use crate::policy::{Defaults, PerNamespace, Routing, Tenants};

#[derive(Clone, clap::Args)]
pub struct PolicyArgs {
    #[command(flatten)]
    pub defaults: Defaults,
    #[command(flatten)]
    pub routing: Routing,
    /// Confine each namespace as this YAML file says: its projects, its references and its identity
    #[arg(long, value_name = "FILE")]
    tenants: Option<PathBuf>,
    /// In a project that stands in for Config Connector, do not go by what its ConfigConnector and contexts say of these
    #[arg(long, value_enum, value_name = "WHAT", value_delimiter = ',')]
    pub ignore_config_connector: Vec<Aspect>,
}

impl PolicyArgs {
    pub fn tenants(&self) -> Result<Tenants, Error> {
        let Some(path) = &self.tenants else { return Ok(Tenants::default()) };
        let (file, documents) = read_documents(path).map_err(|mistake| Error::Input(vec![mistake]))?;
        Tenants::parse(&documents).map_err(|mistakes| {
            Error::Input(mistakes.into_iter().map(|(line, mistake)| format!("{file}:{line}: {mistake}")).collect())
        })
    }
}

/// Fails unless each of the kinds that a flag names is built in.
pub fn check_kinds<'a>(catalog: &Catalog, mut kinds: impl Iterator<Item = &'a String>) -> Result<(), Error> {
    let unknown = kinds.find(|kind| !catalog.names().any(|names| names.kind == *kind));
    unknown
        .map_or(Ok(()), |kind| Err(Error::Input(vec![format!("{kind} is not built in; `kinds` lists those that are")])))
}

/// `clients` as each namespace is to use them.
pub fn confine(clients: &Clients, tenants: &Tenants) -> Result<PerNamespace<Clients>, Error> {
    let confined = tenants.try_map(|tenant| clients.for_tenant(tenant));
    confined.map_err(|(namespace, cause)| Error::Tenant { namespace, cause })
}
