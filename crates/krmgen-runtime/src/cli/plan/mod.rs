//! `plan`: what applying manifests would do, decided by the code that the controller runs.

mod admission;
mod change;
mod entry;
mod live;
mod manifest;
mod markdown;
pub mod migrate;
mod objects;
mod observed;
mod order;
mod owners;
mod planner;
mod prediction;
mod removals;
mod report;
mod text;
mod ties;
mod tree;
mod unknown;
mod waves;

use std::path::PathBuf;
use std::process::ExitCode;

use self::planner::Planner;
use self::tree::Tree;
use super::error::Error;
use super::output::{json, print};
use super::policy::PolicyArgs;
use crate::catalog::Catalog;
use crate::cloud::transport::ConnectionArgs;
use crate::k8s::{Cluster, ClusterArgs};

#[derive(clap::Args)]
pub struct Args {
    /// A YAML or JSON file, a folder of them with its subfolders, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "FILE|DIR|-", required_unless_present = "kustomize")]
    files: Vec<PathBuf>,
    /// A folder with a kustomization, which kubectl builds
    #[arg(short, long, value_name = "DIR", conflicts_with = "files")]
    kustomize: Option<PathBuf>,
    /// The same input before the change, so that deletions and renames show. With -k, a kustomization too
    #[arg(long, value_name = "FILE|DIR")]
    base: Vec<PathBuf>,
    /// Take status, sync records, referents and namespace annotations from the cluster, read-only
    #[arg(long)]
    live: bool,
    /// Read actual state from this file, and call no service
    #[arg(long, value_name = "FILE")]
    observed: Option<PathBuf>,
    /// Also ask the service whether it accepts each change, where its method has `validate_only`. Nothing is written
    #[arg(long, conflicts_with = "observed")]
    validate: bool,
    /// Do not fail for an object under the manager's domain whose kind is not built in
    #[arg(long)]
    skip_unknown_kinds: bool,
    /// The namespace of manifests that name none [default: the context's with --live, else "default"]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// Predict a manager that runs with --namespace, and so knows of no owner in another namespace
    #[arg(long, requires = "live")]
    namespaced: bool,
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
    /// For a pull request
    Markdown,
}

impl Args {
    pub async fn run(self, name: &'static str, catalog: &Catalog) -> Result<ExitCode, Error> {
        let input = self.kustomize.as_deref().map_or_else(|| Tree::read(&self.files), Tree::kustomized)?;
        let input = input.require_objects()?;
        let base = match (&self.base[..], &self.kustomize) {
            ([], _) => None,
            ([folder], Some(_)) if folder.is_dir() => Some(Tree::kustomized(folder)?),
            (paths, _) => Some(Tree::read(paths)?),
        };
        let cluster = if self.live { Some(Cluster::connect(&self.cluster, name).await?) } else { None };
        let namespace = self.namespace.as_deref().or(cluster.as_ref().map(Cluster::default_namespace));
        let planner = Planner {
            catalog,
            namespace: namespace.unwrap_or("default").to_owned(),
            cluster,
            namespaced: self.namespaced,
            observed: self.observed,
            validate: self.validate,
            skip_unknown_kinds: self.skip_unknown_kinds,
            connection: &self.connection,
            policy: self.policy,
        };
        let report = Box::pin(planner.plan(&input, base.as_ref())).await?;
        print(&match self.output {
            Output::Text => text::render(&report),
            Output::Json => json(&report),
            Output::Markdown => markdown::render(&report),
        })?;
        Ok(ExitCode::from(report.exit_code()))
    }
}
