//! `export`: manifests for resources that exist. It only reads, and does without a cluster if there is none.

use std::io::{self, Write};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::time::Duration;

use futures::{FutureExt, StreamExt, stream};
use krmgen_kind::call::Code;
use krmgen_kind::{NamePattern, ResourceName};
use serde_json::Value;

use super::error::{Error, FAILED};
use super::kinds::find_kind;
use super::output::print;
use crate::catalog::{Catalog, LoadedKind};
use crate::cloud::transport::{Clients, ConnectionArgs};
use crate::cloud::{Cloud, Collection, CollectionError, Failure, Freshness, PartCloud, SharedDocuments, read};
use crate::export::{Exported, Placement, describe, fit, naming, object_names};
use crate::inquiry::some_of;
use crate::k8s::{ApiType, Cluster, ClusterArgs};
use crate::plan::{DeletionPolicy, is_tombstone};

/// How many resources are read at once.
const CONCURRENCY: usize = 16;
/// The exit code when a manifest has to be edited before it is applied.
const INCOMPLETE: u8 = 1;
/// A kubeconfig may name a cluster that is long gone.
const CLUSTER_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// The kind, as `kinds` lists it, or its plural [default: every kind that lies directly under --parent]
    #[arg(required_unless_present = "parent")]
    kind: Option<String>,
    /// The names of resources, such as shelves/sf/books/dune [default: all under --parent, or all that have no parent]
    #[arg(value_name = "NAME", conflicts_with = "parent")]
    names: Vec<String>,
    /// Export all that lies directly under this resource, such as shelves/sf
    #[arg(long)]
    parent: Option<String>,
    /// Put this namespace in the manifests [default: none]
    #[arg(short, long, value_name = "NAME", value_parser = super::parse_name)]
    namespace: Option<String>,
    /// What deleting an exported object is to do to its resource
    #[arg(long, value_enum, value_name = "POLICY", default_value = "abandon")]
    deletion_policy: DeletionPolicy,
    /// Write for the manager's own CRDs, and do not read those of the kubeconfig's cluster
    #[arg(long, conflicts_with_all = ["kubeconfig", "context"])]
    no_cluster: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
}

/// Why a resource has no manifest.
enum Miss {
    Absent,
    Deleted,
    Call(Failure),
    Unmapped(String),
}

struct Exporter<'a> {
    args: &'a Args,
    clients: Clients,
    cluster: Option<Cluster>,
    printed: usize,
    exit_code: u8,
}

impl Args {
    pub async fn run(self, name: &'static str, catalog: &Catalog) -> Result<ExitCode, Error> {
        let clients = Clients::new(&self.connection, || catalog.endpoints())?;
        let connected = if self.no_cluster { None } else { Some(Cluster::connect(&self.cluster, name).await) };
        let cluster = if self.cluster.is_given() { connected.transpose()? } else { connected.and_then(Result::ok) };
        let mut exporter = Exporter { args: &self, clients, cluster, printed: 0, exit_code: 0 };
        match &self.kind {
            Some(word) => exporter.one_kind(&*find_kind(catalog, word)?).await?,
            None => exporter.all_kinds(catalog).await?,
        }
        if exporter.printed == 0 && exporter.exit_code == 0 {
            tell("warning", "found nothing to export");
        }
        Ok(ExitCode::from(exporter.exit_code))
    }
}

impl Exporter<'_> {
    async fn one_kind(&mut self, kind: &LoadedKind) -> Result<(), Error> {
        let mistake = |cause: &dyn std::error::Error| format!("cannot export {}: {cause}", kind.definition.kind);
        if kind.definition.policy().is_some() {
            let cause = "nothing in a policy says which object each grant belongs to; write its manifests by hand";
            return Err(Error::Input(vec![format!("cannot export {}: {cause}", kind.definition.kind)]));
        }
        if self.args.names.is_empty() {
            let collection = Collection::under(kind, self.args.parent.as_deref());
            return self.collection(kind, &collection.map_err(|cause| Error::Input(vec![mistake(&cause)]))?).await;
        }
        let (mut names, mut mistakes) = (Vec::new(), Vec::new());
        for name in &self.args.names {
            names.extend(kind.definition.identity.parse(name).map_err(|cause| mistakes.push(mistake(&cause))));
        }
        if mistakes.is_empty() { self.resources(kind, names).await } else { Err(Error::Input(mistakes)) }
    }

    async fn all_kinds(&mut self, catalog: &Catalog) -> Result<(), Error> {
        let (mut all, mut fits_any) = (catalog.names().collect::<Vec<_>>(), false);
        let (parent, mut deeper, mut grants) = (self.args.parent.as_deref().unwrap_or_default(), Vec::new(), false);
        all.sort_by_key(|names| names.kind);
        for kind in all.iter().filter_map(|names| catalog.load(names.group, names.kind)) {
            let kind = kind?;
            if kind.definition.policy().is_some() {
                grants = true;
                continue;
            }
            let has_parents = kind.definition.identity.forms.iter().any(|form| form.pattern.parent().is_some());
            match Collection::under(&kind, self.args.parent.as_deref()) {
                Ok(collection) if collection.is_by_name() => self.collection(&kind, &collection).await?,
                Err(cause @ CollectionError::NoList) if has_parents => {
                    tell("warning", &format!("{} is left out: {cause}", kind.definition.kind));
                }
                _ => {
                    deeper.extend(may_lie_under(&kind, parent).then(|| kind.definition.kind.clone()));
                    continue;
                }
            }
            fits_any = true;
        }
        if !fits_any {
            let mistake = format!("no kind lies directly under {parent:?}; name a kind to see the form of its parents");
            return Err(Error::Input(vec![mistake]));
        }
        let mut left_out = Vec::from_iter(grants.then(|| "Left out: all IAM grants.".to_owned()));
        if !deeper.is_empty() {
            left_out.push(format!("Left out, since they take another --parent: {}.", deeper.join(", ")));
            tell("warning", &format!("what does not lie directly under {parent} is left out: {}", some_of(deeper)));
        }
        left_out.iter().try_for_each(|line| print(&format!("# {line}\n")))
    }

    /// The schema of the kind's CRD in the cluster, if there is one to read.
    async fn installed(&mut self, kind: &LoadedKind) -> Option<Value> {
        let (cluster, api) = (self.cluster.as_ref()?, ApiType::of(kind.code.names()));
        let why = match tokio::time::timeout(CLUSTER_TIMEOUT, cluster.schema(&api)).await {
            Ok(Ok(schema)) => return schema,
            Ok(Err(error)) => error.to_string(),
            Err(_) => "the cluster does not answer".to_owned(),
        };
        tell("warning", &format!("the manifests are for the manager's own CRDs, since {why}"));
        self.cluster = None;
        None
    }

    async fn collection(&mut self, kind: &LoadedKind, collection: &Collection<'_>) -> Result<(), Error> {
        let listed = match collection.names(&self.clients, kind).await {
            Ok(listed) => listed,
            Err(failure) => return self.call_failed(&format!("cannot list {}", kind.definition.kind), &failure),
        };
        let mut names = Vec::new();
        for name in listed {
            names
                .extend(name.map_err(|cause| self.fail(&format!("cannot export a {}: {cause}", kind.definition.kind))));
        }
        self.resources(kind, names).await
    }

    /// Each is read by itself, as the controller will read it: a List may return less than a Get.
    async fn resources(&mut self, kind: &LoadedKind, mut names: Vec<ResourceName>) -> Result<(), Error> {
        names.sort_by(|one, other| one.as_str().cmp(other.as_str()));
        names.dedup();
        let installed = if names.is_empty() { None } else { self.installed(kind).await };
        let (args, clients, object_names) = (self.args, self.clients.clone(), object_names(&names));
        let outcomes = stream::iter(names.iter().zip(&object_names)).map(|(name, object_name)| {
            let (namespace, deletion_policy) = (args.namespace.as_deref(), args.deletion_policy);
            let exported = export(&clients, kind, name, Placement { name: object_name, namespace, deletion_policy });
            let panicked = |_| Err(Miss::Unmapped("a hook or a mapper panicked".into()));
            AssertUnwindSafe(exported).catch_unwind().map(move |outcome| (name, outcome.unwrap_or_else(panicked)))
        });
        let mut outcomes = outcomes.buffered(CONCURRENCY);
        while let Some((name, outcome)) = outcomes.next().await {
            let cannot = format!("cannot export {name}");
            match outcome {
                Ok(mut exported) => {
                    if let Some(schema) = &installed {
                        fit(kind, name, schema, &mut exported);
                    }
                    self.print(name, &exported)?;
                }
                Err(Miss::Absent | Miss::Deleted) if args.names.is_empty() => {}
                Err(Miss::Absent) => self.fail(&format!("{cannot}: it does not exist")),
                Err(Miss::Deleted) => self.fail(&format!("{cannot}: it has been deleted")),
                Err(Miss::Unmapped(cause)) => self.fail(&format!("{cannot}: {cause}")),
                Err(Miss::Call(failure)) => self.call_failed(&cannot, &failure)?,
            }
        }
        Ok(())
    }

    fn print(&mut self, name: &ResourceName, exported: &Exported) -> Result<(), Error> {
        let yaml =
            krmgen_yaml::to_string(&exported.object.0).map_err(|error| Error::Output(io::Error::other(error)))?;
        let defects = exported.defects.iter().map(|defect| format!("INCOMPLETE: {defect}"));
        let comments = [name.to_string()].into_iter().chain(defects).chain(exported.notes.iter().cloned());
        let comments: Vec<_> = comments.map(|comment| format!("# {}\n", one_line(&comment))).collect();
        print(&format!("---\n{}{yaml}", comments.concat()))?;
        self.printed += 1;
        for defect in &exported.defects {
            tell("warning", &format!("the manifest of {name} is incomplete: {defect}"));
            self.exit_code = self.exit_code.max(INCOMPLETE);
        }
        Ok(())
    }

    /// Without credentials every other call would fail alike, so that ends the command.
    fn call_failed(&mut self, action: &str, failure: &Failure) -> Result<(), Error> {
        let message = format!("{action}: {failure}");
        if failure.error.code == Code::Unauthenticated {
            return Err(Error::Input(vec![one_line(&message)]));
        }
        self.fail(&message);
        Ok(())
    }

    fn fail(&mut self, message: &str) {
        tell("error", message);
        self.exit_code = FAILED;
    }
}

/// Whether its resources can be somewhere below `parent`, or have a name that does not tell.
fn may_lie_under(kind: &LoadedKind, parent: &str) -> bool {
    let (identity, length) = (&kind.definition.identity, parent.split('/').count());
    let starts_so =
        |pattern: &NamePattern| pattern.segments().len() > length && pattern.prefix(length).parse(parent).is_ok();
    Collection::under(kind, Some(parent)).is_ok() || identity.forms.iter().any(|form| starts_so(&form.pattern))
}

async fn export(
    clients: &Clients,
    kind: &LoadedKind,
    name: &ResourceName,
    placement: Placement<'_>,
) -> Result<Exported, Miss> {
    let object = naming(kind, name, placement);
    let (whole, documents) = (Cloud::new(clients, kind, &object, None), &SharedDocuments::default());
    let part = PartCloud { clients, documents, kind, object: &object, freshness: Freshness::ANY };
    let resource = read(kind, object.spec(), name, if kind.definition.part.is_some() { &part } else { &whole }).await;
    let resource = resource.map_err(Miss::Call)?.ok_or(Miss::Absent)?;
    if is_tombstone(kind, &resource) {
        return Err(Miss::Deleted);
    }
    describe(kind, name, object, &resource).map_err(|blocked| Miss::Unmapped(blocked.message))
}

/// Text from a service stays within its comment or its message.
fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || c.is_whitespace(), " ")
}

fn tell(level: &str, message: &str) {
    writeln!(io::stderr(), "{level}: {}", one_line(message)).ok();
}
