//! `migrate check`: a plan of every object in the cluster, and the kinds that Config Connector can let go of.

use std::collections::BTreeMap;
use std::io;
use std::process::ExitCode;

use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::change::{Change, Verdict};
use super::manifest::Manifest;
use super::planner::Planner;
use super::report::Report;
use super::text::block;
use super::tree::Tree;
use super::waves::CONCURRENCY;
use crate::catalog::Catalog;
use crate::cli::error::Error;
use crate::cli::output::{json, print};
use crate::cli::policy::PolicyArgs;
use crate::cloud::transport::ConnectionArgs;
use crate::config_connector::ContextKinds;
use crate::k8s::{Cluster, ClusterArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say of each object in the cluster whether it can move to this manager. It only reads, and exits as `plan` does
    Check(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// Check only this namespace [default: all]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// Do not fail for an object whose kind is not built in
    #[arg(long)]
    skip_unknown_kinds: bool,
    /// The form of the output
    #[arg(short, long, value_enum, default_value = "text")]
    output: Output,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    policy: PolicyArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    Text,
    Json,
}

impl Args {
    pub async fn run(self, name: &'static str, catalog: &Catalog) -> Result<ExitCode, Error> {
        let cluster = Cluster::connect(&self.cluster, name).await?;
        let input = live_objects(&cluster, catalog, self.namespace.as_deref()).await?;
        let planner = Planner {
            catalog,
            cluster: Some(cluster),
            namespace: self.namespace.unwrap_or_default(),
            namespaced: false,
            observed: None,
            validate: false,
            skip_unknown_kinds: self.skip_unknown_kinds,
            connection: &self.connection,
            policy: self.policy,
        };
        let report = Box::pin(planner.plan(&input, None)).await?;
        let exclusions = exclusions(catalog, &report);
        print(&match self.output {
            Output::Text => text(&report, &exclusions)?,
            Output::Json => json(&json!({"changes": report.changes, "exclusions": exclusions})),
        })?;
        Ok(ExitCode::from(report.exit_code()))
    }
}

async fn live_objects(cluster: &Cluster, catalog: &Catalog, namespace: Option<&str>) -> Result<Tree, Error> {
    let project = catalog.project();
    let own_group = ContextKinds::under(&project.domain).context.group.clone();
    let mut kinds = cluster.kinds(|group| project.has_group(group) && !group.ends_with(&own_group)).await?;
    kinds.sort_by(|one, other| one.kind.cmp(&other.kind));
    let lists = stream::iter(&kinds).map(|api| cluster.list(api, namespace)).buffered(CONCURRENCY);
    let objects = lists.try_collect::<Vec<_>>().await?.into_iter().flatten();
    let manifests: Vec<_> = objects.filter(|object| !object.is_deleting()).map(Manifest::live).collect();
    if manifests.is_empty() {
        let mistake = format!("the cluster has no object under {}; check --context and --namespace", project.domain);
        return Err(Error::Input(vec![mistake]));
    }
    Ok(Tree { manifests, unreadable: Vec::new() })
}

fn can_move(change: &Change) -> bool {
    !matches!(change.action, Verdict::Blocked | Verdict::Skipped)
}

/// Config Connector lets go of whole kinds, so one object that cannot move keeps its kind off the list.
fn exclusions(catalog: &Catalog, report: &Report) -> Vec<Value> {
    let mut kinds = BTreeMap::new();
    for change in &report.changes {
        *kinds.entry(change.kind.as_str()).or_insert(true) &= can_move(change);
    }
    let free = kinds.into_iter().filter(|(_, can_move)| *can_move);
    let names = free.filter_map(|(kind, _)| catalog.names().find(|names| names.kind == kind));
    names.map(|names| json!({"group": names.group, "kind": names.kind})).collect()
}

fn text(report: &Report, exclusions: &[Value]) -> Result<String, Error> {
    let verb = |change: &Change| match change.action {
        _ if !can_move(change) => ('!', "cannot move"),
        Verdict::None => (' ', "can move"),
        Verdict::Create => ('+', "would create"),
        Verdict::Replace => ('-', "would delete, then create"),
        _ => ('~', "would update"),
    };
    let blocks: Vec<_> = report.changes.iter().map(|change| block(change, verb(change))).collect();
    let count = |sign: char| report.changes.iter().filter(|change| verb(change).0 == sign).count();
    let (quiet, stuck) = (count(' '), count('!'));
    let written = report.changes.len() - quiet - stuck;
    let summary = format!("{quiet} can move as they are, {written} with a write, and {stuck} cannot move.");
    if exclusions.is_empty() {
        return Ok(format!("{}\n{summary}\nNo kind can be excluded from Config Connector yet.\n", blocks.concat()));
    }
    let settings = json!({"spec": {"experiments": {"resourceSettings": {"mode": "exclude", "resources": exclusions}}}});
    let yaml = krmgen_yaml::to_string(&settings).map_err(|error| Error::Output(io::Error::other(error)))?;
    let advice = "All objects of these kinds can move. Give Config Connector this, and restart its manager:";
    Ok(format!("{}\n{summary}\n{advice}\n\n{yaml}", blocks.concat()))
}
