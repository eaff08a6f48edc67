//! `export`: manifests for resources that exist. It only reads, and needs no cluster.

use std::io::{self, Write};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::sync::Arc;

use futures::{FutureExt, StreamExt, stream};
use krmgen_kind::ResourceName;
use krmgen_kind::call::Code;

use super::error::{Error, FAILED};
use super::output::print;
use crate::catalog::{Catalog, LoadedKind};
use crate::cloud::transport::{Clients, ConnectionArgs};
use crate::cloud::{Cloud, Collection, CollectionError, Failure, Freshness, PartCloud, SharedDocuments, read};
use crate::export::{Exported, Placement, describe, naming, object_names};
use crate::plan::{DeletionPolicy, is_tombstone, object_name};

/// How many resources are read at once.
const CONCURRENCY: usize = 16;
/// The exit code when a manifest has to be edited before it is applied.
const INCOMPLETE: u8 = 1;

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
    #[arg(short, long, value_name = "NAME", value_parser = parse_namespace)]
    namespace: Option<String>,
    /// What deleting an exported object is to do to its resource
    #[arg(long, value_enum, value_name = "POLICY", default_value = "abandon")]
    deletion_policy: DeletionPolicy,
    #[command(flatten)]
    connection: ConnectionArgs,
}

fn parse_namespace(text: &str) -> Result<String, String> {
    object_name(Some(text), "").map(str::to_owned).map_err(|mistake| mistake.message)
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
    printed: usize,
    exit_code: u8,
}

impl Args {
    pub async fn run(self, catalog: &Catalog) -> Result<ExitCode, Error> {
        let clients = Clients::new(&self.connection, || catalog.endpoints())?;
        let mut exporter = Exporter { args: &self, clients, printed: 0, exit_code: 0 };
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

/// A kind may be followed by its group, as kubectl has it.
fn find_kind(catalog: &Catalog, word: &str) -> Result<Arc<LoadedKind>, Error> {
    let (name, group) = word.split_once('.').map_or((word, None), |(name, group)| (name, Some(group)));
    let found = catalog.names().find(|names| {
        [names.kind, names.plural].iter().any(|ours| ours.eq_ignore_ascii_case(name))
            && group.is_none_or(|group| group == names.group)
    });
    let loaded = found.and_then(|names| catalog.load(names.group, names.kind)).transpose()?;
    loaded.ok_or_else(|| {
        let closest = krmgen_yaml::closest(word, catalog.names().map(|names| names.kind));
        let remedy = closest.map_or("`kinds` lists them".to_owned(), |closest| format!("did you mean `{closest}`?"));
        Error::Input(vec![format!("there is no kind {word:?}; {remedy}")])
    })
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
        all.sort_by_key(|names| names.kind);
        for kind in all.iter().filter_map(|names| catalog.load(names.group, names.kind)) {
            let kind = kind?;
            let has_parents = kind.definition.identity.forms.iter().any(|form| form.pattern.parent().is_some());
            match Collection::under(&kind, self.args.parent.as_deref()) {
                Ok(collection) if collection.is_by_name() => self.collection(&kind, &collection).await?,
                Err(cause @ CollectionError::NoList) if has_parents => {
                    tell("warning", &format!("{} is left out: {cause}", kind.definition.kind));
                }
                _ => continue,
            }
            fits_any = true;
        }
        let parent = self.args.parent.as_deref().unwrap_or_default();
        let mistake = format!("no kind lies directly under {parent:?}; name a kind to see the form of its parents");
        if fits_any { Ok(()) } else { Err(Error::Input(vec![mistake])) }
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
                Ok(exported) => self.print(name, &exported)?,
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
