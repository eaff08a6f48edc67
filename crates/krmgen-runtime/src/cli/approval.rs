//! `pending` and `approve`: the plans that the controller has published, and consent to them. Both need only the cluster.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use serde_json::json;

use super::error::Error;
use super::kinds::find_kind;
use super::output::{json, print, table};
use crate::catalog::Catalog;
use crate::k8s::{ApiType, Cluster, ClusterArgs, Object, ObjectKey};
use crate::plan::{APPROVAL_ANNOTATION, APPROVED_CONDITION, Reason, object_name};

/// How many kinds are listed at once.
const CONCURRENCY: usize = 16;
/// The exit code when something waits, or is left unapproved.
const WAITING: u8 = 1;

#[derive(Serialize)]
struct Waiting {
    #[serde(skip)]
    key: ObjectKey,
    kind: String,
    namespace: Option<String>,
    name: String,
    action: String,
    digest: String,
    plan: String,
}

impl Waiting {
    /// None unless the controller has planned the object as it is now, and nobody has approved that yet.
    fn of(key: ObjectKey, object: &Object, annotation: &str) -> Option<Self> {
        let ready =
            object.ready().filter(|ready| object.is_observed() && Reason::AwaitingApproval.is_of(Some(*ready)))?;
        let approved =
            object.condition(APPROVED_CONDITION).filter(|it| object.annotation(annotation) != Some(it.message))?;
        let [action, digest, plan] = [approved.reason, approved.message, ready.message]
            .map(|text| text.replace(|c: char| c.is_control() && c != '\n', " "));
        let (kind, namespace, name) = (key.api.kind.clone(), key.namespace.clone(), key.name.clone());
        Some(Self { key, kind, namespace, name, action, digest, plan })
    }
}

fn annotation_key(catalog: &Catalog) -> String {
    format!("{}/{APPROVAL_ANNOTATION}", catalog.project().domain)
}

async fn all_waiting(cluster: &Cluster, catalog: &Catalog, namespace: Option<&str>) -> Result<Vec<Waiting>, Error> {
    let annotation = &annotation_key(catalog);
    let mut kinds: Vec<_> = catalog.names().map(ApiType::of).collect();
    kinds.sort_by(|one, other| one.kind.cmp(&other.kind));
    let served = cluster.kinds(|group| kinds.iter().any(|api| api.group == group)).await?;
    kinds.retain(|api| served.iter().any(|it| it.crd_name() == api.crd_name()));
    let lists = stream::iter(&kinds).map(|api| async move {
        let objects = cluster.list(api, namespace).await?;
        let waiting = |it: &Object| Waiting::of(ObjectKey::new(api, it.namespace(), it.name()), it, annotation);
        Ok::<_, Error>(objects.iter().filter_map(waiting).collect::<Vec<_>>())
    });
    lists.buffered(CONCURRENCY).try_concat().await
}

#[derive(clap::Args)]
pub struct PendingArgs {
    /// List only this namespace [default: all]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// The form of the output
    #[arg(short, long, value_enum, default_value = "table")]
    output: Output,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    Table,
    Json,
}

impl PendingArgs {
    pub async fn run(self, name: &'static str, catalog: &Catalog) -> Result<ExitCode, Error> {
        let cluster = Cluster::connect(&self.cluster, name).await?;
        let waiting = all_waiting(&cluster, catalog, self.namespace.as_deref()).await?;
        let row = |it: &Waiting| {
            [it.namespace.as_deref().unwrap_or_default(), &it.kind, &it.name, &it.action, &it.digest].map(String::from)
        };
        let rows = [["NAMESPACE", "KIND", "NAME", "ACTION", "DIGEST"].map(String::from)].into_iter();
        print(&match self.output {
            Output::Json => json(&json!({"pending": waiting})),
            Output::Table if waiting.is_empty() => "Nothing waits for approval.\n".to_owned(),
            Output::Table => table(&rows.chain(waiting.iter().map(row)).collect::<Vec<_>>()),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
pub struct ApproveArgs {
    /// The kind, as `pending` lists it, or its plural
    #[arg(required_unless_present = "all", requires = "names")]
    kind: Option<String>,
    /// The names of objects
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Take every plan that waits
    #[arg(long, conflicts_with = "kind")]
    all: bool,
    /// The objects' namespace [default: the context's; with --all, every namespace]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// Approve without asking
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl ApproveArgs {
    pub async fn run(self, name: &'static str, catalog: &Catalog) -> Result<ExitCode, Error> {
        let (cluster, annotation) = (Cluster::connect(&self.cluster, name).await?, annotation_key(catalog));
        let waiting = match &self.kind {
            Some(word) => self.named(&cluster, catalog, word).await?,
            None => all_waiting(&cluster, catalog, self.namespace.as_deref()).await?,
        };
        if waiting.is_empty() {
            return print("Nothing waits for approval.\n").map(|()| ExitCode::SUCCESS);
        }
        for Waiting { key, plan, .. } in &waiting {
            print(&format!("{key}\n  {}\n\n", plan.replace('\n', "\n  ")))?;
        }
        if !self.yes && !confirm()? {
            return Ok(ExitCode::from(WAITING));
        }
        // A plan that has changed since it was shown has another digest, and so stays unapproved.
        for Waiting { key, digest, .. } in &waiting {
            cluster.merge(key, &json!({"metadata": {"annotations": {&annotation: digest}}})).await?;
            print(&format!("Approved {key}\n"))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    async fn named(&self, cluster: &Cluster, catalog: &Catalog, word: &str) -> Result<Vec<Waiting>, Error> {
        let (kind, mut waiting) = (find_kind(catalog, word)?, Vec::new());
        let namespace = self.namespace.as_deref().unwrap_or(cluster.default_namespace());
        for name in &self.names {
            let invalid = [name, namespace].into_iter().find(|name| object_name(Some(name), "").is_err());
            invalid.map_or(Ok(()), |name| Err(Error::Input(vec![format!("{name:?} is not the name of an object")])))?;
            let namespace = (!kind.definition.cluster_scoped).then_some(namespace);
            let key = ObjectKey::new(&ApiType::of(kind.code.names()), namespace, name);
            let mistake = |what: &str| Error::Input(vec![format!("{key} {what}; `pending` lists what waits")]);
            let object = cluster.get(&key).await?.ok_or_else(|| mistake("does not exist"))?;
            let plan = Waiting::of(key.clone(), &object, &annotation_key(catalog));
            waiting.push(plan.ok_or_else(|| mistake("has no plan that waits for approval"))?);
        }
        Ok(waiting)
    }
}

fn confirm() -> Result<bool, Error> {
    if !io::stdin().is_terminal() {
        return Err(Error::Input(vec!["nothing is approved, since there is no terminal to ask; pass --yes".into()]));
    }
    print("Approve? [y/N] ")?;
    let mut answer = String::new();
    io::stdin()
        .read_line(&mut answer)
        .map_err(|error| Error::Input(vec![format!("cannot read the answer: {error}")]))?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
