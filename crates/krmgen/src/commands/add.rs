//! `krmgen add`.

use std::path::{Path, PathBuf};

use krmgen_codegen::Files;
use krmgen_codegen::config_schemas::with_modeline;
use krmgen_model::config::{Config, UserFiles};
use krmgen_model::proposal::{Proposal, Proposer, find_message};
use krmgen_model::protos::{ProtoSources, Protos};
use krmgen_model::resource::{self, Resource, Unmanageable};
use krmgen_model::{Diagnostics, Model, Place, matching, naming};

use super::match_crd::{self, ForeignCrd};
use super::{Outcome, fixtures, generate};
use crate::error::in_arguments;

const SERVICE_FILE: &str = "# The service's `endpoint`, and `defaults` for its kinds, where the protos do not say.\n";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen add example.shop.v1.Order example.shop.v1.Item
  krmgen add example.shop.v1.Order --kind Purchase
  krmgen add example.shop.v1.Order --match-crd orders.yaml
  krmgen add --all")]
pub struct Arguments {
    /// The full names of resource messages, such as example.library.v1.Book
    #[arg(value_name = "MESSAGE", required_unless_present = "all", conflicts_with = "all")]
    messages: Vec<String>,
    /// Every manageable resource in the newest stable version of each API
    #[arg(long)]
    all: bool,
    /// The name of the kind, for one message. By default the API's name, then the message's
    #[arg(long, conflicts_with = "all")]
    kind: Option<String>,
    /// An existing CRD: the kind takes its names, and every object that it takes. Give one for each message
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all", "kind"])]
    match_crd: Vec<PathBuf>,
    /// Overwrite the files of a kind that the project already has
    #[arg(long)]
    force: bool,
    /// Go ahead even if objects that were valid under a schema.lock may no longer be
    #[arg(long)]
    accept_breaking: bool,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let foreign = arguments.match_crd.iter().map(|path| ForeignCrd::read(path)).collect::<Result<Vec<_>, _>>()?;
    let kinds: Vec<_> = foreign.iter().map(ForeignCrd::kind).chain(arguments.kind.as_deref()).collect();
    if !kinds.is_empty() && kinds.len() != arguments.messages.len() {
        let remedy = "give --kind with one message, or one --match-crd for each message, in the same order";
        return Err(in_arguments().says("there are not as many kinds as messages", remedy).into());
    }
    if let Some(kind) = kinds.iter().find(|kind| !naming::is_kind(kind)) {
        return Err(in_arguments()
            .says(format!("`{kind}` is not a name for a kind"), "write it like LibraryBook")
            .into());
    }
    let mut files = UserFiles::read(project)?;
    let config = Config::parse(&files)?;
    let sources = ProtoSources::locate(&config)?;
    let everything = if arguments.all { sources.newest_stable() } else { Vec::new() };
    let named = config.messages().chain(&arguments.messages);
    let packages = named.filter_map(|message| sources.package_of(message));
    let protos = crate::progress::during("Reading the protos", || {
        sources.compile(packages.chain(everything.iter().map(String::as_str)))
    })?;
    protos.require(&arguments.messages)?;

    let mut resources = named_resources(&protos, &arguments.messages, !foreign.is_empty())?;
    let found = resource::discover(&protos.pool, &everything).into_iter();
    resources.extend(found.filter(|found| found.check(&protos.comments).is_ok()));
    protos.require(&resources.iter().map(|found| found.message.full_name().to_owned()).collect::<Vec<_>>())?;
    let (mut own, mut asking, mut questions) = (Files::new(), Files::new(), Vec::new());
    let mut added = propose(&config, &resources, &kinds, arguments)?;
    for proposal in &added {
        let resource = resources.iter().find(|resource| resource.message.full_name() == proposal.message);
        let open = resource.and_then(|resource| resource.check(&protos.comments).err());
        let open = open.filter(|why| why.question().is_some());
        let question = open.and_then(Unmanageable::question).unwrap_or_default();
        let text = format!("kind: {}\nmessage: {}\n{question}", proposal.kind, proposal.message);
        let resource_file = format!("{}/resource.yaml", proposal.folder());
        // The model would refuse such a kind, so it is built without it.
        let written = if open.is_some() { &mut asking } else { &mut own };
        written.insert(resource_file.clone(), with_modeline(&resource_file, &text).into());
        questions.extend(open.map(|open| (proposal.kind.clone(), format!("{resource_file}: {open}"))));
        let service_file = format!("services/{}/service.yaml", proposal.service);
        if !files.files.contains_key(&service_file) {
            own.insert(service_file.clone(), with_modeline(&service_file, SERVICE_FILE).into());
        }
    }
    added.retain(|proposal| questions.iter().all(|(kind, _)| *kind != proposal.kind));
    files.files.extend(own.clone());
    own.extend(match_crd::resource_files(&foreign, &added, &files, &protos)?);
    files.files.extend(own.clone());
    let model = Model::build(Config::parse(&files)?, &protos)?;
    if !arguments.accept_breaking {
        match_crd::check_supersets(&foreign, &model)?;
    }
    let kinds = model.kinds.iter().filter(|kind| added.iter().any(|proposal| proposal.kind == kind.definition.kind));
    let fixtures = fixtures::changes(&model, kinds, arguments.force)?;
    own.extend(asking);
    let outcome = generate::write(&model, own, arguments.accept_breaking)?;
    fixtures.apply()?;
    for proposal in added {
        eprintln!("added {} in {}", proposal.kind, proposal.folder());
    }
    for (kind, question) in questions {
        eprintln!(
            "warning: {question}\n  help: answer the open question there, then run `krmgen generate` and `krmgen fixtures {kind}`"
        );
    }
    Ok(outcome)
}

fn named_resources(protos: &Protos, names: &[String], has_crd: bool) -> Result<Vec<Resource>, Diagnostics> {
    let mut errors = Diagnostics::default();
    let mut resources: Vec<Resource> = Vec::new();
    for name in names {
        let Some(message) = errors.keep(find_message(&protos.pool, name, in_arguments())) else { continue };
        let resource = Resource::of(&message);
        match if has_crd { matching::check(&resource, &protos.comments) } else { resource.check(&protos.comments) } {
            Err(why) if has_crd || why.question().is_none() => errors.push(
                protos.comments.place_of(&message).says(format!("{name} cannot be managed: {why}"), why.remedy()),
            ),
            _ => resources.push(resource),
        }
    }
    errors.or(resources)
}

fn propose(
    config: &Config,
    resources: &[Resource],
    kinds: &[&str],
    arguments: &Arguments,
) -> Result<Vec<Proposal>, Diagnostics> {
    let mut proposer = Proposer::new(config);
    let (mut proposals, mut errors) = (Vec::new(), Diagnostics::default());
    for (index, resource) in resources.iter().enumerate() {
        let (message, kind) = (resource.message.full_name(), kinds.get(index).copied());
        match proposer.existing(message, kind).cloned() {
            None => proposals.push(proposer.propose(resource, kind)),
            Some(existing) if arguments.force => proposals.push(Proposal { message: message.to_owned(), ..existing }),
            Some(_) if arguments.all => {}
            Some(existing) => errors.push(Place::file(format!("{}/resource.yaml", existing.folder())).says(
                format!("the project has {} already", existing.kind),
                "edit this file and run `krmgen generate`, or pass --force to start it afresh",
            )),
        }
    }
    errors.or(proposals)
}
