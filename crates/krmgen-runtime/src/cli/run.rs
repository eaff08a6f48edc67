//! `run`: the controller.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use super::Error;
use crate::catalog::Catalog;
use crate::cloud::transport::{Clients, ConnectionArgs};
use crate::cluster::{Cluster, ClusterArgs};
use crate::plan::object_name;
use crate::reconcile::{Controller, Settings};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Reconcile only the objects in this namespace, and no cluster-scoped kind [default: all]
    #[arg(short, long, value_name = "NAME", value_parser = parse_namespace)]
    namespace: Option<String>,
    /// The mean time between checks of a settled resource for drift; 0 for never
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = parse_duration)]
    resync: Duration,
    /// How many objects are reconciled at once
    #[arg(long, value_name = "COUNT", default_value_t = 32, value_parser = clap::value_parser!(u32).range(1..=4096))]
    workers: u32,
}

fn parse_namespace(text: &str) -> Result<String, String> {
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
        let stop = async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        };
        let clients = Clients::new(&self.connection)?;
        let cluster = Cluster::connect(&self.cluster, name).await?;
        let settings = Settings { namespace: self.namespace, resync: self.resync, workers: self.workers };
        Controller::new(catalog, cluster, clients, settings).run(stop).await?;
        Ok(ExitCode::SUCCESS)
    }
}
