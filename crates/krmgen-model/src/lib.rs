//! Descriptors and config in, validated model out. Every inference of krmgen lives here; `passes` has the order.

mod behavior;
pub mod cel;
pub mod config;
mod diagnostic;
pub mod explanation;
pub mod matching;
pub mod naming;
mod passes;
pub mod proposal;
pub mod protos;
pub mod resource;
pub mod schema;
mod targets;

use std::collections::BTreeMap;

use config::{Config, KindConfig, PROJECT_FILE, UserFiles};
pub use diagnostic::{Diagnostic, Diagnostics, Label, Place};
use krmgen_definition::Definition;
use krmgen_kind::fuzzer::{Limit, Role};
use prost_reflect::{MessageDescriptor, MethodDescriptor};
use protos::{ProtoSources, Protos};
use schema::Schema;

/// A project with nothing left to decide.
#[derive(Debug)]
pub struct Model {
    pub config: Config,
    /// The kinds that the manager reconciles, in the order of their folders.
    pub kinds: Vec<Kind>,
    /// The kinds that are only a CRD and Rust types. Their definitions hold names and a layout, and no methods.
    pub standalone: Vec<Kind>,
    pub warnings: Vec<Diagnostic>,
}

/// One kind.
#[derive(Clone, Debug)]
pub struct Kind {
    pub config: KindConfig,
    pub message: MessageDescriptor,
    /// The message's comment.
    pub comment: String,
    pub definition: Definition,
    pub short_names: Vec<String>,
    pub schema: Schema,
    /// Every method that the runtime or the hooks may call.
    pub methods: Vec<MethodDescriptor>,
    /// The messages that the runtime looks for in an `Any`, besides the resource.
    pub packed: Vec<MessageDescriptor>,
    /// What each field is for, by proto path or full name.
    pub roles: Vec<(String, Role)>,
    pub limits: Vec<(String, Limit)>,
    /// Why it is as it is.
    pub(crate) record: explanation::Record,
}

impl Kind {
    /// Whether its objects have a `spec`. A standalone kind's need not.
    pub fn has_spec(&self) -> bool {
        self.schema.requires_spec || self.has_part(self.schema.spec, self.config.settings.spec_message.as_ref())
    }

    /// Whether its objects have a `status`. A standalone kind's need not.
    pub fn has_status(&self) -> bool {
        self.has_part(self.schema.status, self.config.settings.status_message.as_ref())
    }

    /// The response and the metadata of its create's operation, if only those can tell the id that the service picked.
    pub fn create_receipts(&self) -> Vec<MessageDescriptor> {
        let Definition { methods, identity, .. } = &self.definition;
        let create = methods.create.as_ref().filter(|_| identity.id == krmgen_definition::IdSource::Server);
        let create = create.and_then(|create| self.methods.iter().find(|method| method.full_name() == create.name));
        let declared = |field| protos::annotations::operation_type(create?, field);
        let response = declared("response_type").filter(|response| *response != self.message);
        response.map(|response| [response].into_iter().chain(declared("metadata_type")).collect()).unwrap_or_default()
    }

    fn has_part(&self, root: krmgen_definition::ObjectId, message: Option<&String>) -> bool {
        let object = &self.schema.objects[root];
        !self.config.is_standalone() || message.is_some() || !object.fields.is_empty()
    }
}

impl Model {
    /// Reads the config, compiles the protos that it names, and builds the model.
    pub fn load(files: &UserFiles) -> Result<Self, Diagnostics> {
        let config = Config::parse(files).map_err(|mistakes| with_those_of_the_protos(mistakes, files))?;
        let sources = ProtoSources::locate_with(&config, &files.files)?;
        let protos = sources.compile(config.messages().filter_map(|message| sources.package_of(message)))?;
        Self::build(config, &protos)
    }

    pub fn build(config: Config, protos: &Protos) -> Result<Self, Diagnostics> {
        let (kinds, mut warnings) = passes::run(&config, protos).map_err(|mut errors| {
            errors.0.extend(protos.mistakes().0);
            errors
        })?;
        warnings.extend(protos.warnings());
        let (standalone, kinds) = kinds.into_iter().partition(|kind: &Kind| kind.config.is_standalone());
        Ok(Self { config, kinds, standalone, warnings })
    }

    /// Every kind that has a CRD.
    pub fn all_kinds(&self) -> impl Iterator<Item = &Kind> + Clone {
        self.kinds.iter().chain(&self.standalone)
    }

    /// The kinds of each service, by its folder name.
    pub fn services(&self) -> BTreeMap<&str, Vec<&Kind>> {
        let mut services: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for kind in &self.kinds {
            services.entry(kind.config.service.as_str()).or_default().push(kind);
        }
        services
    }
}

/// The protos can be checked as long as `krmgen.yaml` is sound, whatever is wrong with the other files.
fn with_those_of_the_protos(mut mistakes: Diagnostics, files: &UserFiles) -> Diagnostics {
    let mut alone = files.clone();
    alone.files.retain(|path, _| path == PROJECT_FILE);
    if let Ok(config) = Config::parse(&alone) {
        let protos = ProtoSources::locate(&config).and_then(|sources| sources.compile([]));
        mistakes.keep(protos.and_then(|protos| protos.mistakes().or(())));
    }
    mistakes
}
