//! `plan`: what applying manifests would do, decided by the code that the controller runs.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use krmgen_kind::FieldError;

use super::error::Error;
use super::manifest::{self, Manifest};
use super::objects::Objects;
use super::observed::ObservedFile;
use super::output::print;
use super::owners::Owners;
use super::policy::{PolicyArgs, check_kinds, confine};
use super::prediction::{Actual, Predictor};
use super::render::{Change, Report, Verdict};
use super::uninstalled::uninstalled;
use crate::catalog::Catalog;
use crate::cloud::SharedDocuments;
use crate::cloud::transport::{Clients, ConnectionArgs};
use crate::iam::{Reach, policy_key};
use crate::inquiry::{ReconcileError, conflict};
use crate::k8s::{ApiType, Cluster, ClusterArgs};
use crate::plan::{Blocked, object_name};
use crate::policy::Resource;

/// How many objects are read at once.
const CONCURRENCY: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// A YAML or JSON file, a folder of them, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "FILE|DIR|-", required = true)]
    files: Vec<PathBuf>,
    /// Take status, sync records, referents and namespace annotations from the cluster, read-only
    #[arg(long)]
    live: bool,
    /// Read actual state from this file, and call no service
    #[arg(long, value_name = "FILE")]
    observed: Option<PathBuf>,
    /// Also ask the service whether it accepts each change, where its method has `validate_only`. Nothing is written
    #[arg(long, conflicts_with = "observed")]
    validate: bool,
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
}

struct Planner<'a> {
    catalog: &'a Catalog,
    predictor: Predictor<'a>,
    uninstalled: HashSet<Arc<ApiType>>,
}

impl Args {
    pub async fn run(self, name: &'static str, catalog: &Catalog) -> Result<ExitCode, Error> {
        let manifests = manifest::read(&self.files)?;
        check_kinds(catalog, self.policy.routing.kinds())?;
        let tenants = self.policy.tenants()?;
        let actual = match &self.observed {
            Some(path) => Actual::File(ObservedFile::read(path)?),
            None => {
                Actual::Service(confine(&Clients::new(&self.connection, || catalog.endpoints())?, &tenants)?.into())
            }
        };
        let cluster = if self.live { Some(Cluster::connect(&self.cluster, name).await?) } else { None };
        let namespace = self.namespace.as_deref().or(cluster.as_ref().map(Cluster::default_namespace));
        let namespace = namespace.unwrap_or("default").to_owned();
        let kinds = manifests.iter().filter_map(|manifest| catalog.load(manifest.group(), manifest.kind())?.ok());
        let services = kinds.map(|kind| kind.service().to_owned()).collect();
        let uninstalled = uninstalled(cluster.as_ref(), catalog, &manifests).await?;
        let owners = match &cluster {
            Some(cluster) => {
                Owners::read(cluster, self.namespaced.then_some(&namespace), catalog, &services, &tenants).await?
            }
            None => Owners::default(),
        };
        let (PolicyArgs { defaults, routing, .. }, validate) = (self.policy, self.validate);
        let objects = Objects::new(catalog, cluster, namespace, &manifests);
        let predictor = Predictor {
            objects,
            actual,
            defaults,
            routing,
            tenants,
            owners,
            validate,
            documents: SharedDocuments::default(),
        };
        let planner = Planner { catalog, predictor, uninstalled };

        let changes = stream::iter(&manifests).map(|manifest| planner.change(manifest));
        let mut changes: Vec<_> = changes.buffered(CONCURRENCY).try_collect().await?;
        if self.live {
            planner.block_rivals(&manifests, &mut changes);
        }
        let report = Report::new(changes, self.live);
        print(&match self.output {
            Output::Text => report.text(),
            Output::Json => report.json(),
        })?;
        Ok(ExitCode::from(report.exit_code()))
    }
}

impl Planner<'_> {
    /// Of the manifests that name one resource, only the first could have it.
    fn block_rivals(&self, manifests: &[Manifest], changes: &mut [Change]) {
        let mut firsts = HashMap::<_, Vec<_>>::new();
        for (manifest, change) in manifests.iter().zip(changes).filter(|(_, change)| change.action != Verdict::Blocked)
        {
            let Some(Ok(kind)) = self.catalog.load(manifest.group(), manifest.kind()) else { continue };
            change.warnings.extend(self.predictor.owners.gaps.first().cloned());
            let Some(name) = &change.resource_name else { continue };
            let key = self.predictor.objects.key(&kind, &manifest.object);
            let (shared, reach) = match kind.definition.policy() {
                Some(rules) => (policy_key(rules, name), Reach::of(rules.role, manifest.object.spec())),
                None => (name.clone(), Reach::Everything),
            };
            let earlier = firsts.entry(Resource::new(&kind, &shared)).or_default();
            match earlier.iter().find(|(other, theirs)| reach.overlaps(theirs) && *other != key) {
                Some((first, _)) => change.block(conflict(&kind, name, first).message),
                None => earlier.push((key, reach)),
            }
        }
    }

    async fn change(&self, manifest: &Manifest) -> Result<Change, Error> {
        let (name, namespace) = (manifest.object.name(), manifest.object.namespace());
        let Some(kind) = self.catalog.load(manifest.group(), manifest.kind()).transpose()? else {
            let mut change = Change::new(manifest.kind(), namespace, name);
            if let Some(reason) = self.misspelling(manifest) {
                (change.action, change.reason) = (Verdict::Blocked, Some(reason));
            }
            return Ok(change);
        };
        let key = self.predictor.objects.key(&kind, &manifest.object);
        let namespace = key.namespace.as_deref();
        let mut change = Change::new(manifest.kind(), namespace, name);
        if self.uninstalled.contains(&key.api) {
            let kind = &key.api.kind;
            change.block(format!("the cluster has no CRD for {kind}; apply the output of `krmgen crds {kind}`"));
            return Ok(change);
        }
        let names = [("metadata.name", Some(name)), ("metadata.namespace", namespace)];
        let invalid = names
            .into_iter()
            .filter(|(_, name)| name.is_some())
            .filter_map(|(path, name)| object_name(name, path).err());
        let invalid: Vec<_> = invalid.collect();
        let decided = if invalid.is_empty() {
            let object = self.predictor.objects.applied(manifest, &key).await?;
            let predicted = AssertUnwindSafe(self.predictor.predict(&kind, &object, &mut change)).catch_unwind().await;
            match predicted {
                Ok(Ok(())) => Ok(()),
                Ok(Err(ReconcileError::Cluster(error))) => return Err(error.into()),
                Ok(Err(ReconcileError::Blocked(blocked))) => Err(blocked),
                Ok(Err(error)) => Err(Blocked::new(format!("cannot read the resource: {error}"))),
                Err(_) => Err(Blocked::new("a hook or a mapper panicked")),
            }
        } else {
            Err(invalid.into())
        };
        if let Err(blocked) = decided {
            let located = |mistake: &FieldError| format!("{}: {mistake}", manifest.position(&mistake.path));
            let mistakes: Vec<_> = blocked.mistakes.iter().map(located).collect();
            change.block(if mistakes.is_empty() { blocked.message } else { mistakes.join("\n") });
        }
        Ok(change)
    }

    /// Says so if no cluster could have the manifest's kind, where skipping it would hide a mistake. A kind that only
    /// resembles one of ours may be another controller's.
    fn misspelling(&self, manifest: &Manifest) -> Option<String> {
        let (group, kind) = (manifest.group(), manifest.kind());
        let plain = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let meant =
            self.catalog.names().find(|ours| plain(ours.kind) == plain(kind) && plain(ours.group) == plain(group));
        let remedy = match meant {
            Some(ours) => format!("did you mean `{}` of `{}`?", ours.kind, ours.group),
            None if kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => return None,
            None => "a kind has only ASCII letters, digits and hyphens".to_owned(),
        };
        Some(format!("{}: there is no kind {kind:?} of {group:?}; {remedy}", manifest.position("kind")))
    }
}
