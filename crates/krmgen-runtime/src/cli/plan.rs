//! `plan`: what applying manifests would do, decided by the code that the controller runs.

use std::collections::{HashMap, HashSet};
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use krmgen_definition::IdSource;
use krmgen_kind::FieldError;

use super::live::as_applied;
use super::manifest::{self, Manifest};
use super::observed::ObservedFile;
use super::owners::Owners;
use super::policy::{PolicyArgs, check_kinds, confine};
use super::render::{Change, Report, Verdict};
use super::uninstalled::uninstalled;
use super::{Error, print};
use crate::catalog::{Catalog, LoadedKind};
use crate::cloud::transport::{Clients, ConnectionArgs};
use crate::cloud::{Cloud, observe, search, validate};
use crate::cluster::{Cluster, ClusterArgs};
use crate::plan::{
    ApiType, Blocked, Checked, History, Mode, Object, ObjectKey, Record, Snapshot, Unnamed, known_name, object_name,
    plan,
};
use crate::policy::{Defaults, PerNamespace, Resource, Routing, Tenants, conflict, is_adoption};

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

enum Actual {
    File(ObservedFile),
    Service(Box<PerNamespace<Clients>>),
}

/// Group, kind, namespace and name. A manifest may use any version of its kind.
type Address = (String, String, Option<String>, String);

struct Planner<'a> {
    catalog: &'a Catalog,
    cluster: Option<Cluster>,
    actual: Actual,
    namespace: String,
    index: HashMap<Address, &'a Manifest>,
    defaults: Defaults,
    routing: Routing,
    tenants: Tenants,
    owners: Owners,
    uninstalled: HashSet<Arc<ApiType>>,
    validate: bool,
}

impl Args {
    pub async fn run(self, name: &'static str, catalog: &Catalog) -> Result<ExitCode, Error> {
        let manifests = manifest::read(&self.files)?;
        check_kinds(catalog, self.policy.routing.kinds())?;
        let tenants = self.policy.tenants()?;
        let actual = match &self.observed {
            Some(path) => Actual::File(ObservedFile::read(path)?),
            None => Actual::Service(confine(&Clients::new(&self.connection)?, &self.connection, &tenants)?.into()),
        };
        let cluster = if self.live { Some(Cluster::connect(&self.cluster, name).await?) } else { None };
        let namespace = self.namespace.as_deref().or(cluster.as_ref().map(Cluster::default_namespace));
        let namespace = namespace.unwrap_or("default").to_owned();
        let address = |manifest: &Manifest| {
            let object = &manifest.object;
            (manifest.group().into(), manifest.kind().into(), object.namespace().map(Into::into), object.name().into())
        };
        let index = manifests.iter().map(|manifest| (address(manifest), manifest)).collect();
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
        let planner = Planner {
            catalog,
            cluster,
            actual,
            namespace,
            index,
            defaults,
            routing,
            tenants,
            owners,
            uninstalled,
            validate,
        };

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
    fn key(&self, kind: &LoadedKind, object: &Object) -> ObjectKey {
        let namespace = (!kind.definition.cluster_scoped).then(|| object.namespace().unwrap_or(&self.namespace));
        ObjectKey::new(&ApiType::of(kind.code.names()), namespace, object.name())
    }

    /// Of the manifests that name one resource, only the first could have it.
    fn block_rivals(&self, manifests: &[Manifest], changes: &mut [Change]) {
        let mut firsts = HashMap::new();
        for (manifest, change) in manifests.iter().zip(changes).filter(|(_, change)| change.action != Verdict::Blocked)
        {
            let Some(Ok(kind)) = self.catalog.load(manifest.group(), manifest.kind()) else { continue };
            change.warnings.extend(self.owners.gaps.first().cloned());
            let Some(name) = &change.resource_name else { continue };
            let key = self.key(&kind, &manifest.object);
            let first = firsts.entry(Resource::new(&kind, name)).or_insert_with(|| key.clone());
            if *first != key {
                change.block(conflict(name, first).message);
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
        let key = self.key(&kind, &manifest.object);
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
            let object = self.applied(manifest, &key).await?;
            let decided = AssertUnwindSafe(self.decide(&kind, &object, &mut change)).catch_unwind().await;
            decided.unwrap_or_else(|_| Ok(Err(Blocked::new("a hook or a mapper panicked"))))?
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

    /// The outer error ends the command, and the inner one is this object's alone.
    async fn decide(
        &self,
        kind: &LoadedKind,
        object: &Object,
        change: &mut Change,
    ) -> Result<Result<(), Blocked>, Error> {
        let namespace = self.snapshot(kind, object.namespace().map(ObjectKey::namespace), &mut Vec::new()).await?;
        let namespace = namespace.values().next().map(AsRef::as_ref);
        if let Some(legacy) = self.routing.legacy_controller(kind, object, namespace) {
            change.reason = Some(format!("{legacy} reconciles it"));
            return Ok(Ok(()));
        }
        match self.defaults.mode(kind, object, namespace) {
            Ok((Mode::Manage, _)) => {}
            Ok((_, message)) => change.warnings.push(format!("{message}: nothing is written until that ends")),
            Err(blocked) => return Ok(Err(blocked)),
        }
        let checked = match Checked::new(kind, object) {
            Ok(checked) => checked,
            Err(blocked) => return Ok(Err(blocked)),
        };
        let mut keys = checked.dependencies();
        if let Err(blocked) = self.tenants.of(object.namespace()).admit_references(object.namespace(), &keys) {
            return Ok(Err(blocked));
        }
        keys.extend(object.namespace().map(ObjectKey::namespace));
        let snapshot = self.snapshot(kind, keys, &mut Vec::new()).await?;
        Ok(self.compare(kind, object, &checked, &snapshot, change).await)
    }

    async fn compare(
        &self,
        kind: &LoadedKind,
        object: &Object,
        checked: &Checked<'_>,
        snapshot: &Snapshot,
        change: &mut Change,
    ) -> Result<(), Blocked> {
        let stored = Record::read(kind, object)?;
        let (recorded, record) = (stored.is_some(), stored.map(|(record, _)| record).unwrap_or_default());
        let held = known_name(kind, object, &record)?;
        let known = held.clone().filter(|_| !record.is_tentative(kind, object));
        let desired = checked.resolve(snapshot, known.as_ref())?;
        change.resource_name = known.as_ref().or(desired.location.name.as_ref()).map(ToString::to_string);
        self.tenants.of(object.namespace()).admit(known.as_ref().or(desired.location.scope()))?;
        if kind.definition.identity.id == IdSource::Server
            && change.resource_name.is_none()
            && record.creating.is_some()
        {
            return Err(Blocked::new(
                "a create is under way, or its outcome is unknown; see the object's Ready condition",
            ));
        }
        let observed = match &self.actual {
            Actual::File(file) => observe(kind, &desired, known.as_ref(), &file.of(kind)).await,
            Actual::Service(clients) => {
                let clients = clients.of(object.namespace());
                let (cloud, mut tied) = (Cloud::new(clients, kind, object, Some(&desired)), known.clone());
                if self.cluster.is_some() && change.resource_name.is_none() {
                    let found = search(kind, object, Some(&desired), desired.location.parent.as_ref(), &cloud).await;
                    let found =
                        found.map_err(|failure| Blocked::new(format!("cannot list the resources: {failure}")))?;
                    tied = found.choose(kind)?;
                    change.resource_name = tied.as_ref().map(ToString::to_string);
                }
                observe(kind, &desired, tied.as_ref(), &cloud).await
            }
        };
        let observed = observed.map_err(|failure| Blocked::new(format!("cannot read the resource: {failure}")))?;
        if let Some(name) = &change.resource_name
            && let Some(owner) = self.owners.of(&Resource::new(kind, name))
            && *owner != self.key(kind, object)
        {
            return Err(conflict(name, owner));
        }
        if let (Some(name), Some(_)) = (&observed.name, &observed.actual)
            && is_adoption(object, held.as_ref(), &record, recorded)
        {
            let namespace = object.namespace().and_then(|name| snapshot.get(&ObjectKey::namespace(name)));
            self.defaults.allow_adoption(kind, object, namespace.map(AsRef::as_ref), name)?;
        }
        let plan = plan(kind, &desired, &observed, &History::new(kind, object, &record, recorded))?;
        change.describe(kind, &desired, &observed, &plan);
        if let (Actual::Service(clients), true) = (&self.actual, self.validate) {
            let cloud = Cloud::new(clients.of(object.namespace()), kind, object, Some(&desired));
            change.judge(validate(kind, &cloud, &desired, &observed, &plan.action).await, &desired.location);
        }
        Ok(())
    }

    async fn applied(&self, manifest: &Manifest, key: &ObjectKey) -> Result<Object, Error> {
        let mut object = manifest.object.clone();
        object.0["metadata"]["namespace"] = key.namespace.clone().into();
        if let Some(kind) = self.catalog.load(manifest.group(), manifest.kind()).transpose()?
            && let Some(spec) = object.0.get_mut("spec")
        {
            kind.definition.layout.defaults.iter().for_each(|default| default.apply(spec));
        }
        Ok(match &self.cluster {
            Some(cluster) => as_applied(&object, cluster.get(key).await?.as_ref()),
            None => object,
        })
    }

    /// `trail` holds the referents whose own names are being worked out, to end a cycle.
    async fn snapshot(
        &self,
        referrer: &LoadedKind,
        keys: impl IntoIterator<Item = ObjectKey>,
        trail: &mut Vec<ObjectKey>,
    ) -> Result<Snapshot, Error> {
        let mut snapshot = Snapshot::new();
        for key in keys {
            if let Some(object) = Box::pin(self.referent(referrer, &key, trail)).await? {
                snapshot.insert(key, Arc::new(object));
            }
        }
        Ok(snapshot)
    }

    /// A referent among the manifests, else in the cluster. One of ours with no status gets the name it will have.
    async fn referent(
        &self,
        referrer: &LoadedKind,
        key: &ObjectKey,
        trail: &mut Vec<ObjectKey>,
    ) -> Result<Option<Object>, Error> {
        let find =
            |namespace| self.index.get(&(key.api.group.clone(), key.api.kind.clone(), namespace, key.name.clone()));
        let by_default = || find(None).filter(|_| key.namespace.as_ref() == Some(&self.namespace));
        let manifest = find(key.namespace.clone()).or_else(by_default);
        let object = match (manifest, &self.cluster) {
            (Some(manifest), _) => Some(self.applied(manifest, key).await?),
            (None, Some(cluster)) => cluster.get(key).await?,
            (None, None) => None,
        };
        let Some(mut object) = object else { return Ok(None) };
        if object.external_ref().is_some() || !(manifest.is_some() || object.is_settled()) || trail.contains(key) {
            return Ok(Some(object));
        }
        if let Some(unnamed) = Unnamed::new(referrer, key, &object) {
            trail.push(key.clone());
            let snapshot = self.snapshot(referrer, unnamed.dependencies(), trail).await?;
            trail.pop();
            if let Some(name) = unnamed.name(&snapshot) {
                object.0["status"]["externalRef"] = name.into();
            }
        } else if let Some(kind) = self.catalog.load(&key.api.group, &key.api.kind).transpose()?
            && let Ok(checked) = Checked::new(&kind, &object)
        {
            trail.push(key.clone());
            let snapshot = self.snapshot(&kind, checked.name_dependencies(), trail).await?;
            trail.pop();
            let record = Record::read(&kind, &object).ok().flatten().unwrap_or_default().0;
            let known = known_name(&kind, &object, &record).ok().flatten().filter(|_| record.creating.is_none());
            if let Some(name) = known.or_else(|| checked.locate(&snapshot).ok()?.name) {
                object.0["status"]["externalRef"] = name.as_str().into();
            }
        }
        Ok(Some(object))
    }
}
