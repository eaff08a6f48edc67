//! `run`: the controller.

use std::io::{self, IsTerminal};
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use super::Error;
use super::policy::{PolicyArgs, confine};
use crate::catalog::Catalog;
use crate::cloud::transport::{Clients, ConnectionArgs};
use crate::cluster::{Cluster, ClusterArgs};
use crate::lease::Lease;
use crate::mandate::Mandate;
use crate::plan::object_name;
use crate::reconcile::{Controller, Settings, Stopped};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Reconcile only the objects in this namespace, and no cluster-scoped kind [default: all]
    #[arg(short, long, value_name = "NAME", value_parser = parse_name)]
    namespace: Option<String>,
    /// The mean time between checks of a settled resource for drift; 0 for never
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = parse_duration)]
    resync: Duration,
    /// How many objects are reconciled at once
    #[arg(long, value_name = "COUNT", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..=4096))]
    workers: u32,
    /// The budget of calls to each service for each project
    #[arg(long, value_name = "COUNT", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    calls_per_second: u32,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    election: ElectionArgs,
}

#[derive(clap::Args)]
struct ElectionArgs {
    /// Act only while holding a Lease, so that other replicas can stand by
    #[arg(long)]
    leader_elect: bool,
    /// The Lease's name [default: the manager's, with that of --namespace after it]
    #[arg(long, value_name = "NAME", value_parser = parse_name, requires = "leader_elect")]
    lease_name: Option<String>,
    /// The Lease's namespace [default: the context's, else the Pod's]
    #[arg(long, value_name = "NAME", value_parser = parse_name, requires = "leader_elect")]
    lease_namespace: Option<String>,
    /// How long a standby waits for a leader that has gone silent
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = parse_lease_duration)]
    lease_duration: Duration,
}

impl ElectionArgs {
    fn lease(self, manager: &str, watched: Option<&str>, cluster: &Cluster, mandate: &Mandate) -> Option<Lease> {
        let default = watched.map_or_else(|| manager.to_owned(), |namespace| format!("{manager}-{namespace}"));
        let name = self.lease_name.unwrap_or_else(|| default.to_lowercase().replace('_', "-"));
        let namespace = self.lease_namespace.as_deref().unwrap_or(cluster.default_namespace());
        self.leader_elect.then(|| Lease::new(cluster.clone(), namespace, &name, self.lease_duration, mandate.clone()))
    }
}

fn parse_lease_duration(text: &str) -> Result<Duration, &'static str> {
    let fits = |duration: &Duration| duration.subsec_nanos() == 0 && (1..=3600).contains(&duration.as_secs());
    parse_duration(text).ok().filter(fits).ok_or("expected whole seconds, from 1s to 1h")
}

fn parse_name(text: &str) -> Result<String, String> {
    object_name(Some(text), "").map(str::to_owned).map_err(|mistake| mistake.message)
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let parsed = text.parse::<kube::core::Duration>().ok().filter(|duration| !duration.is_negative());
    parsed.map(Duration::from).ok_or("expected a duration such as 30s or 10m")
}

impl Args {
    pub async fn run(self, name: &'static str, catalog: Catalog) -> Result<ExitCode, Error> {
        let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("error,krmgen_runtime=info"));
        let logs = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
        logs.with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).try_init().ok();

        let mut terminate = signal(SignalKind::terminate()).map_err(Error::Start)?;
        let mut interrupt = signal(SignalKind::interrupt()).map_err(Error::Start)?;
        let mut stop = pin!(async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        });
        let (tenants, mandate) = (self.policy.tenants()?, Mandate::default());
        let clients = Clients::new(&self.connection)?.limited(self.calls_per_second, mandate.clone());
        let clients = confine(&clients, &self.connection, &tenants)?;
        let cluster = Cluster::connect(&self.cluster, name).await?;
        let lease = self.election.lease(name, self.namespace.as_deref(), &cluster, &mandate);
        let (namespace, defaults) = (self.namespace, self.policy.defaults);
        let settings = Settings { namespace, resync: self.resync, workers: self.workers, defaults, tenants };
        let controller = Controller::new(catalog, cluster.under(mandate), clients, settings);
        let Some(mut lease) = lease else {
            controller.run(stop).await?;
            return Ok(ExitCode::SUCCESS);
        };

        tokio::select! {
            acquired = lease.acquire() => acquired?,
            () = &mut stop => return Ok(ExitCode::SUCCESS),
        }
        let stopped = tokio::select! {
            stopped = controller.run(stop) => stopped,
            deposed = lease.keep() => return Err(deposed.into()),
        };
        if !matches!(stopped, Ok(Stopped::MidPass)) {
            lease.release().await;
        }
        stopped?;
        Ok(ExitCode::SUCCESS)
    }
}
