//! The three config files: read, checked and laid over each other.

mod check;
mod crd;
mod field;
mod files;
mod health;
mod iam;
mod identity;
mod layers;
mod lives;
mod methods;
mod part;
mod project;
mod protocol;
mod resource;
mod standalone;
mod validation;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

pub use crd::*;
pub use field::*;
pub use files::{PROJECT_FILE, UserFiles};
pub use health::{CategoryConfig, HealthConfig};
pub use iam::{IamConfig, IamKind, IamMember, IamTarget};
pub use identity::*;
pub(crate) use layers::{Layer, Layers};
pub use lives::*;
pub use methods::*;
pub use part::*;
pub use project::*;
pub use protocol::{OperationConfig, QuotaProject, TransportConfig, UpdateStyleConfig};
pub use resource::*;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use validation::*;

use crate::diagnostic::{Diagnostic, Diagnostics, Place};
use crate::naming;

/// The JSON Schema of `krmgen.yaml`.
pub static PROJECT_SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(ProjectConfig).to_value());
/// The JSON Schema of `service.yaml`.
pub static SERVICE_SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(ServiceConfig).to_value());
/// The JSON Schema of `resource.yaml`.
pub static RESOURCE_SCHEMA: LazyLock<Value> = LazyLock::new(|| schemars::schema_for!(ResourceConfig).to_value());

/// All the settings of a project.
#[derive(Clone, Debug)]
pub struct Config {
    pub root: PathBuf,
    pub project: ProjectConfig,
    pub manager_name: String,
    /// By folder name.
    pub services: BTreeMap<String, ServiceConfig>,
    /// The kinds that the manager reconciles.
    pub kinds: Vec<KindConfig>,
    pub standalone: Vec<KindConfig>,
    pub(crate) layer: Layer,
}

/// The settings of one kind, with its defaults and presets.
#[derive(Clone, Debug)]
pub struct KindConfig {
    /// Empty for a standalone kind.
    pub service: String,
    /// For a standalone kind, the folder that holds its module.
    pub output: Option<String>,
    pub module: String,
    pub kind: String,
    /// For a standalone kind with no `message`, that of its spec, else that of its status.
    pub message: String,
    pub settings: ResourceConfig,
    pub has_hooks: bool,
    /// Whether its service has a `shared.rs`.
    pub has_shared_code: bool,
    pub has_mapper: bool,
    pub(crate) layers: Layers,
}

impl KindConfig {
    /// From the project's root.
    pub fn folder(&self) -> String {
        match &self.output {
            Some(output) => format!("{output}/{}", self.module),
            None => format!("services/{}/src/{}", self.service, self.module),
        }
    }

    /// Whether it is for an operator of the user's, and not for krmgen's runtime.
    pub fn is_standalone(&self) -> bool {
        self.output.is_some()
    }
}

impl Config {
    /// Whether the project is a Cargo workspace with a manager, and not a guest in a crate of the user's.
    pub fn has_manager(&self) -> bool {
        self.project.standalone.is_none() || !self.kinds.is_empty()
    }

    /// Whether the project links any of krmgen's libraries.
    pub fn needs_libraries(&self) -> bool {
        self.has_manager() || self.project.standalone.as_ref().is_some_and(|standalone| standalone.components)
    }

    /// The folder of the standalone kinds, from the project's root.
    pub fn standalone_folder(&self) -> Option<&str> {
        self.project.standalone.as_ref().map(standalone::folder)
    }

    /// Every message and service that the settings name.
    pub fn messages(&self) -> impl Iterator<Item = &String> {
        let kinds = self.kinds.iter().chain(&self.standalone);
        let messages = kinds.flat_map(|kind| std::iter::once(&kind.message).chain(&kind.settings.status_message));
        let targets = self.services.values().filter_map(|service| match &service.iam {
            Some(Switch::Set(iam)) => Some(iam.targets.values().map(|target| &target.service)),
            _ => None,
        });
        messages.chain(targets.flatten())
    }

    pub fn parse(files: &UserFiles) -> Result<Self, Diagnostics> {
        let mut errors = Diagnostics::default();
        let project = errors.keep(read::<ProjectConfig>(files, PROJECT_FILE, &PROJECT_SCHEMA));
        let mut services = BTreeMap::new();
        // The layers that only one kind has, by its service and its module.
        let mut resources = BTreeMap::<_, Vec<_>>::new();
        for path in files.files.keys() {
            let (service, module) = match path.split('/').collect::<Vec<_>>()[..] {
                ["services", service, "service.yaml"] => (service, None),
                ["services", service, "src", module, "resource.yaml"] => (service, Some(module)),
                _ => continue,
            };
            let service_file = format!("services/{service}/service.yaml");
            let read_service = || errors.keep(read::<ServiceConfig>(files, &service_file, &SERVICE_SCHEMA));
            let settings = services.entry(service.to_owned()).or_insert_with(read_service);
            if let Some(module) = module {
                let own = errors.keep(read::<ResourceConfig>(files, path, &RESOURCE_SCHEMA));
                if let Some((_, layer)) = own {
                    resources.entry((service, module)).or_default().push(layer);
                }
            } else if settings.as_ref().and_then(|(settings, _)| settings.iam.as_ref()?.on()).is_some() {
                for kind in &IamKind::ALL {
                    let built_in = errors.keep(parse::<ResourceConfig>(kind.yaml().as_bytes(), path, &RESOURCE_SCHEMA));
                    resources.entry((service, kind.module)).or_default().extend(built_in.map(|(_, layer)| layer));
                }
            }
        }
        let Some((project, layer)) = project else { return errors.or(()).and(Err(Diagnostics::default())) };
        let manager_name = project.manager.name.clone().unwrap_or_else(|| naming::manager_name(&files.root));
        check_project(&project, &manager_name, &layer, &mut errors);

        let mut kinds = Vec::new();
        for ((service, module), own) in resources {
            if let Some(Some((_, service_layer))) = services.get(service) {
                let layers = [layer.child("defaults"), service_layer.child("defaults")].into_iter().chain(own);
                kinds.extend(errors.keep(kind_config(files, service, module, layers, &layer.child("presets"))));
            }
        }
        let services = services.into_iter().filter_map(|(name, service)| Some((name, service?.0))).collect();
        let standalone = project.standalone.as_ref().map(|config| standalone::kinds(config, &layer, &mut errors));
        let standalone = standalone.unwrap_or_default();
        errors.or(Self { root: files.root.clone(), project, manager_name, services, kinds, standalone, layer })
    }
}

fn check_project(project: &ProjectConfig, manager_name: &str, layer: &Layer, errors: &mut Diagnostics) {
    if !naming::is_domain(&project.domain) {
        let cause = format!("`{}` is not a domain", project.domain);
        errors.push(layer.place(&["domain"]).says(cause, "use a lower-case DNS name with a dot, such as example.com"));
    }
    if !naming::is_crate_name(manager_name) {
        let cause = format!("`{manager_name}` cannot name a binary");
        errors.push(layer.place(&["manager", "name"]).says(cause, "use lower-case letters, digits, `-` and `_`"));
    }
    let presets = layer.child("presets");
    for name in project.presets.keys() {
        errors.keep(Layers::default().add(presets.child(name), &presets));
    }
}

fn kind_config(
    files: &UserFiles,
    service: &str,
    module: &str,
    stack: impl Iterator<Item = Layer>,
    presets: &Layer,
) -> Result<KindConfig, Diagnostic> {
    let mut layers = Layers::default();
    for layer in stack {
        layers.add(layer, presets)?;
    }
    let place = layers.place(&[]);
    if !naming::is_crate_name(service) || !naming::is_module_name(module) {
        let remedy = "name them with lower-case letters, digits and `_`, and avoid Rust's keywords";
        return Err(place.says("the service's folder and the kind's become a crate and a module", remedy));
    }
    let settings: ResourceConfig = typed(layers.merged(), &place)?;
    for (key, given) in [("specMessage", &settings.spec_message), ("statusMessage", &settings.status_message)] {
        if given.is_some() {
            let remedy = "use `message`, or move the kind to `standalone` in krmgen.yaml";
            return Err(layers.place(&[key]).says(format!("`{key}` is for standalone kinds"), remedy));
        }
    }
    let needed = |value: &Option<String>, key: &str, example: &str| {
        value
            .clone()
            .ok_or_else(|| place.clone().says(format!("`{key}` is missing"), format!("add `{key}: {example}`")))
    };
    let has = |file: &str| files.files.contains_key(&format!("services/{service}/src/{module}/{file}"));
    Ok(KindConfig {
        service: service.to_owned(),
        output: None,
        module: module.to_owned(),
        kind: needed(&settings.kind, "kind", "LibraryBook")?,
        message: needed(&settings.message, "message", "example.library.v1.Book")?,
        has_hooks: has("hooks.rs"),
        has_shared_code: files.files.contains_key(&format!("services/{service}/src/shared.rs")),
        has_mapper: has("mapper.rs"),
        settings,
        layers,
    })
}

/// Reads one file. One that is absent or empty has no settings.
fn read<T: DeserializeOwned>(files: &UserFiles, path: &str, schema: &Value) -> Result<(T, Layer), Diagnostics> {
    parse(files.files.get(path).map(Vec::as_slice).unwrap_or_default(), path, schema)
}

fn parse<T: DeserializeOwned>(bytes: &[u8], path: &str, schema: &Value) -> Result<(T, Layer), Diagnostics> {
    let mut documents = krmgen_yaml::read(bytes).map_err(|error| {
        Place { file: path.to_owned(), line: error.line() }.says(error.to_string(), "make it valid YAML")
    })?;
    if let Some(second) = documents.get(1) {
        return Err(Place::line(path, second.line("")).says("a second document starts here", "keep to one").into());
    }
    let mut document = documents.pop().unwrap_or_default();
    if document.value.is_null() {
        document.value = Value::Object(serde_json::Map::new());
    }
    drop_empty_keys(&mut document.value);
    let mistakes = check::check(schema, &document.value).into_iter();
    Diagnostics(mistakes.map(|m| Place::line(path, document.line(&m.path)).says(m.cause, m.remedy)).collect()).or(())?;
    Ok((typed(document.value.clone(), &Place::file(path))?, Layer::new(path, document)))
}

fn typed<T: DeserializeOwned>(value: Value, place: &Place) -> Result<T, Diagnostic> {
    let remedy = "see docs/config.md in krmgen for its form";
    serde_json::from_value(value).map_err(|error| place.clone().says(error.to_string(), remedy))
}

/// A key with nothing after it, as when all beneath it is commented out, is as good as absent.
pub(crate) fn drop_empty_keys(value: &mut Value) {
    if let Value::Object(members) = value {
        members.retain(|_, member| !member.is_null());
        members.values_mut().for_each(drop_empty_keys);
    }
}
