//! `run`: the controller.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::RangedI64ValueParser;
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use super::error::Error;
use super::policy::{PolicyArgs, check_kinds, confine};
use crate::catalog::Catalog;
use crate::cloud::transport::{Budget, Clients, ConnectionArgs};
use crate::fence::LeaderFence;
use crate::k8s::{Cluster, ClusterArgs, Lease};
use crate::policy::{DeletionLimit, Shard};
use crate::reconcile::{Controller, Journal, Settings, Stopped};
use crate::telemetry;

/// Enough to keep the API server busy while each call takes half a second, in about 16 MiB.
const WORKERS: u32 = 512;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Reconcile only the objects in this namespace, and no cluster-scoped kind [default: all]
    #[arg(short, long, value_name = "NAME", value_parser = super::parse_name)]
    namespace: Option<String>,
    #[command(flatten)]
    shard: Shard,
    /// Reconcile only these kinds [default: all whose CRD is installed]
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<String>,
    /// The mean time between checks of a settled resource for drift; 0 for never
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = parse_duration)]
    resync: Duration,
    /// How settled resources are checked for drift
    #[arg(long, value_enum, value_name = "HOW", default_value = "list")]
    drift_check: DriftCheck,
    /// The most objects that are reconciled at once
    #[arg(long, value_name = "COUNT", default_value_t = WORKERS, value_parser = count())]
    workers: u32,
    /// The most requests to the API server that are under way at once, watches apart
    #[arg(long, value_name = "COUNT", default_value_t = 32, value_parser = count())]
    api_requests: u32,
    /// How many threads the workers share. More cost CPU, and pay only once one is always busy
    #[arg(long, value_name = "COUNT", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub(super) threads: u16,
    /// The most calls a second to each service for each project. A lower quota is found from its refusals
    #[arg(long, value_name = "COUNT", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    calls_per_second: u32,
    /// How many calls under way to one service for one project keep further objects waiting [default: 16 to 320, as the
    /// service copes]
    #[arg(long, value_name = "COUNT", value_parser = count())]
    calls_at_once: Option<u32>,
    /// Past so many deletions in a period, such as 10/1h, further ones wait for approval [default: no limit]
    #[arg(long, value_name = "COUNT/PERIOD")]
    max_deletions: Option<DeletionLimit>,
    #[command(flatten)]
    policy: PolicyArgs,
    #[command(flatten)]
    election: ElectionArgs,
    /// Serve /metrics, /healthz and /readyz on this IP address and port, such as 0.0.0.0:8080
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// The form of the log, on standard error
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
    /// For the fixture runner: append a line of JSON to this file for each write and each finished pass
    #[arg(long, value_name = "FILE", hide = true)]
    journal: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum DriftCheck {
    /// One List for all under a parent, where that is sound and saves calls
    List,
    /// A Get for each
    Get,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl LogFormat {
    fn start_logging(self) {
        let filter = EnvFilter::try_from_default_env()
            .unwrap_or_else(|_| EnvFilter::new("error,kube_client=off,krmgen_runtime=info"));
        let logs = tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(io::stderr);
        match self {
            Self::Text => logs.with_ansi(io::stderr().is_terminal()).try_init().ok(),
            Self::Json => logs.json().flatten_event(true).with_span_list(false).try_init().ok(),
        };
    }
}

#[derive(clap::Args)]
struct ElectionArgs {
    /// Act only while holding a Lease, so that other replicas can stand by
    #[arg(long)]
    leader_elect: bool,
    /// The Lease's name [default: the manager's, followed by what tells its namespace or shard]
    #[arg(long, value_name = "NAME", value_parser = super::parse_name, requires = "leader_elect")]
    lease_name: Option<String>,
    /// The namespace of the manager's Leases [default: the context's, else the Pod's]
    #[arg(long, value_name = "NAME", value_parser = super::parse_name, env = "POD_NAMESPACE")]
    lease_namespace: Option<String>,
    /// How long a standby waits for a leader that has gone silent
    #[arg(long, value_name = "DURATION", default_value = "15s", value_parser = parse_lease_duration)]
    lease_duration: Duration,
}

impl ElectionArgs {
    fn lease(self, manager: &str, settings: &Settings, cluster: &Cluster, fence: &LeaderFence) -> Option<Lease> {
        let namespace = settings.namespace.as_ref().map(|namespace| format!("-{namespace}")).unwrap_or_default();
        let default = format!("{manager}{namespace}{}", settings.shard.suffix());
        let name = self.lease_name.unwrap_or_else(|| default.to_lowercase().replace('_', "-"));
        let namespace = &settings.own_namespace;
        self.leader_elect.then(|| Lease::new(cluster.clone(), namespace, &name, self.lease_duration, fence.clone()))
    }
}

fn count() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(1..=4096)
}

fn parse_lease_duration(text: &str) -> Result<Duration, &'static str> {
    let fits = |duration: &Duration| duration.subsec_nanos() == 0 && (1..=3600).contains(&duration.as_secs());
    parse_duration(text).ok().filter(fits).ok_or("expected whole seconds, from 1s to 1h")
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    crate::duration::parse(text).ok_or("expected a duration such as 30s or 10m")
}

impl Args {
    pub async fn run(self, name: &'static str, mut catalog: Catalog) -> Result<ExitCode, Error> {
        self.log_format.start_logging();
        check_kinds(&catalog, self.kinds.iter().chain(self.policy.routing.kinds()))?;
        // A flag may name a service that --kinds leaves out.
        let clients = Clients::new(&self.connection, || catalog.endpoints())?;
        if !self.kinds.is_empty() {
            catalog.retain(&self.kinds);
        }

        let mut terminate = signal(SignalKind::terminate()).map_err(Error::Start)?;
        let mut interrupt = signal(SignalKind::interrupt()).map_err(Error::Start)?;
        let mut stop = pin!(async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        });
        let (tenants, fence) = (self.policy.tenants()?, LeaderFence::default());
        // Passes that share a document wait for each other with no worker, so few workers do not mean few passes.
        let budget = Arc::new(Budget::new(self.calls_per_second, self.calls_at_once, self.workers.max(WORKERS)));
        let clients = confine(&clients.limited(Arc::clone(&budget), fence.clone()), &tenants)?;
        let open = |path: PathBuf| Journal::open(&path).map_err(|cause| Error::Journal { path, cause });
        let journal = self.journal.map(open).transpose()?;
        let cluster = Cluster::connect(&self.cluster, name).await?;
        let settings = Settings {
            namespace: self.namespace,
            own_namespace: self.election.lease_namespace.as_deref().unwrap_or(cluster.default_namespace()).to_owned(),
            resync: self.resync,
            list_for_drift: self.drift_check == DriftCheck::List,
            workers: self.workers,
            api_requests: self.api_requests,
            budget,
            shard: self.shard,
            routing: self.policy.routing,
            defaults: self.policy.defaults,
            tenants,
            max_deletions: self.max_deletions,
            ignored: self.policy.ignore_config_connector,
            journal,
        };
        let lease = self.election.lease(name, &settings, &cluster, &fence);
        let controller = Controller::new(catalog, cluster.limited(self.api_requests, fence), clients, settings);
        if let Some(address) = self.listen {
            let cannot_listen = |cause| Error::Listen { address, cause };
            let listener = TcpListener::bind(address).await.map_err(cannot_listen)?;
            tracing::info!("serving metrics and health on {}", listener.local_addr().map_err(cannot_listen)?);
            tokio::spawn(telemetry::serve(listener, controller.clone()));
        }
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
