//! The kinds built into a manager, each parsed when it is first needed.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock};

use krmgen_definition::{Definition, Endpoint, descriptor_pool};
use krmgen_kind::{Kind, Names};
use prost_reflect::{DescriptorPool, MessageDescriptor};

use crate::label_pattern::LabelPattern;
use crate::lock;

/// Generated data that this runtime cannot use.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the generated code of {kind} is damaged ({cause}); run `krmgen generate` and build again")]
pub struct LoadError {
    kind: &'static str,
    cause: String,
}

/// A kind with its definition and descriptors parsed.
pub struct LoadedKind {
    pub code: &'static dyn Kind,
    pub definition: Definition,
    pub pool: DescriptorPool,
    pub message: MessageDescriptor,
    /// What the service accepts as a label's key and as its value.
    pub label_patterns: Option<[LabelPattern; 2]>,
}

impl LoadedKind {
    pub fn new(code: &'static dyn Kind, definition: Definition, pool: DescriptorPool) -> Result<Self, LoadError> {
        let damaged = |cause: String| LoadError { kind: code.names().kind, cause };
        let message = pool.get_message_by_name(&definition.message);
        let message = message.ok_or_else(|| damaged(format!("no descriptor for {}", definition.message)))?;
        let whole = |pattern: &str| LabelPattern::new(pattern).map_err(|error| damaged(error.to_string()));
        let label_patterns = match &definition.labels {
            Some(labels) => Some([whole(&labels.key_pattern)?, whole(&labels.value_pattern)?]),
            None => None,
        };
        Ok(Self { code, definition, pool, message, label_patterns })
    }

    /// What tells its service from others.
    pub fn service(&self) -> &str {
        service_of(&self.definition.endpoint, &self.definition.group)
    }

    /// The annotation or finalizer `name` under the project's domain.
    pub fn qualified(&self, name: &str) -> String {
        [&self.definition.domain, "/", name].concat()
    }
}

/// What tells one service from another, whichever kinds it has.
fn service_of<'a>(endpoint: &'a Endpoint, group: &'a str) -> &'a str {
    endpoint.host.as_deref().unwrap_or(group)
}

/// As much of a definition as says where the kind belongs.
#[derive(serde::Deserialize)]
struct Place {
    group: String,
    endpoint: Endpoint,
}

/// What all the kinds of a project have in common.
#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Project {
    pub domain: String,
    pub config_connector: bool,
}

impl Project {
    /// Whether an API group is the domain, or lies under it.
    pub fn has_group(&self, group: &str) -> bool {
        group.strip_suffix(&self.domain).is_some_and(|start| start.is_empty() || start.ends_with('.'))
    }
}

struct Entry {
    names: Names,
    code: &'static dyn Kind,
    loaded: OnceLock<Result<Arc<LoadedKind>, LoadError>>,
}

/// The kinds built in.
pub struct Catalog {
    entries: Vec<Entry>,
    pools: Mutex<HashMap<&'static [u8], DescriptorPool>>,
}

impl Catalog {
    pub fn new(kinds: &[&'static dyn Kind]) -> Self {
        let entries =
            kinds.iter().map(|code| Entry { names: code.names(), code: *code, loaded: OnceLock::new() }).collect();
        Self { entries, pools: Mutex::default() }
    }

    pub fn project(&self) -> Project {
        self.entries.first().and_then(|entry| serde_json::from_str(entry.code.definition()).ok()).unwrap_or_default()
    }

    /// Keeps only these kinds.
    pub fn retain(&mut self, kinds: &[String]) {
        self.entries.retain(|entry| kinds.iter().any(|kind| kind == entry.names.kind));
    }

    pub fn names(&self) -> impl Iterator<Item = Names> {
        self.entries.iter().map(|entry| entry.names)
    }

    /// The kinds of these services, none of which is loaded for it.
    pub fn names_in(&self, services: &HashSet<String>) -> impl Iterator<Item = Names> {
        let is_wanted = |place: Place| services.contains(service_of(&place.endpoint, &place.group));
        let codes = self.entries.iter().map(|entry| entry.code);
        codes.filter(move |code| serde_json::from_str(code.definition()).is_ok_and(is_wanted)).map(Kind::names)
    }

    /// Where each kind is served. None is loaded for it.
    pub fn endpoints(&self) -> Vec<Endpoint> {
        let places = self.entries.iter().filter_map(|entry| serde_json::from_str(entry.code.definition()).ok());
        places.map(|place: Place| place.endpoint).collect()
    }

    /// None if the kind is not built in.
    pub fn load(&self, group: &str, kind: &str) -> Option<Result<Arc<LoadedKind>, LoadError>> {
        let entry = self.entries.iter().find(|entry| entry.names.kind == kind && entry.names.group == group)?;
        Some(entry.loaded.get_or_init(|| self.parse(entry.code).map(Arc::new)).clone())
    }

    fn parse(&self, code: &'static dyn Kind) -> Result<LoadedKind, LoadError> {
        let damaged = |cause: String| LoadError { kind: code.names().kind, cause };
        let definition = serde_json::from_str(code.definition()).map_err(|error| damaged(error.to_string()))?;
        let shared = lock(&self.pools).get(code.descriptors()).cloned();
        let pool = shared.map_or_else(|| descriptor_pool(code.descriptors()), Ok);
        let pool = pool.map_err(|error| damaged(error.to_string()))?;
        lock(&self.pools).insert(code.descriptors(), pool.clone());
        LoadedKind::new(code, definition, pool)
    }
}
