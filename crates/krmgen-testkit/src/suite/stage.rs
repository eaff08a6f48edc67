//! The API server, mock and manager that all tests of a run share. Each starts when it is first needed.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use krmgen_mock::{Api, Call, Mock, Options};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::OnceCell;

use super::passes::Passes;
use super::settings::Settings;
use super::{Failure, KindFolder, Project, ProjectFolder};
use crate::error::Doing;
use crate::{Cluster, Error, Manager};

/// Whoever asks first starts it, and a failure to start is told to all.
struct Shared<T>(OnceCell<Result<T, String>>);

impl<T> Shared<T> {
    fn new() -> Self {
        Self(OnceCell::new())
    }

    async fn get(&self, start: Pin<Box<impl Future<Output = Result<T, Failure>>>>) -> Result<&T, Failure> {
        let started = self.0.get_or_init(|| async { start.await.map_err(|failure| failure.to_string()) }).await;
        started.as_ref().map_err(|failure| Failure::Check(failure.clone()))
    }
}

pub(super) struct Stage {
    pub settings: Settings,
    pub kinds: Vec<KindFolder>,
    pub binary: PathBuf,
    /// By the kind's folder.
    crds: HashMap<PathBuf, Shared<()>>,
    /// Held by a fixture whose resource's name cannot be its own.
    pub turn: Mutex<()>,
    // These are dropped in this order.
    controller: Shared<Controller>,
    cluster: Shared<Cluster>,
    runtime: Runtime,
}

/// The manager, and the mock unless it calls a real service.
pub(super) struct Controller {
    pub passes: Mutex<Passes>,
    pub mock: Option<Mock>,
    /// The calls that no fixture has claimed yet.
    calls: Mutex<Vec<Call>>,
}

impl Stage {
    pub fn new(project: &Project, settings: Settings) -> Result<Self, Failure> {
        let root = project.root.canonicalize().doing("find the project")?;
        let folder = Arc::new(ProjectFolder { root, rendered: OnceLock::new() });
        let kinds = project.kinds.iter().map(|subject| KindFolder {
            code: subject.kind,
            path: folder.root.join(subject.folder),
            project: Arc::clone(&folder),
        });
        let kinds: Vec<_> = kinds.collect();
        Ok(Self {
            settings,
            crds: kinds.iter().map(|kind| (kind.path.clone(), Shared::new())).collect(),
            kinds,
            binary: project.manager.clone(),
            turn: Mutex::new(()),
            controller: Shared::new(),
            cluster: Shared::new(),
            runtime: Runtime::new().doing("start Tokio")?,
        })
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    pub async fn cluster(&self) -> Result<&Cluster, Failure> {
        self.cluster.get(Box::pin(async { Ok(Cluster::start().await?) })).await
    }

    /// None unless the manifest is of one of the project's kinds.
    pub fn kind_of(&self, manifest: &Value) -> Option<&KindFolder> {
        let group = manifest["apiVersion"].as_str().and_then(|version| version.split('/').next());
        self.kinds.iter().find(|kind| manifest["kind"] == kind.name() && group == Some(kind.code.names().group))
    }

    /// Installs the kind's CRD, once. The manager takes it up when it appears.
    pub async fn install(&self, kind: &KindFolder) -> Result<(), Failure> {
        let install = async { Ok(self.cluster().await?.install_crds(&[kind.crd()?]).await?) };
        self.crds[&kind.path].get(Box::pin(install)).await.copied()
    }

    pub async fn controller(&self) -> Result<&Controller, Failure> {
        self.controller.get(Box::pin(self.start_controller())).await
    }

    async fn start_controller(&self) -> Result<Controller, Failure> {
        let cluster = self.cluster().await?;
        let definitions = self.kinds.iter().map(KindFolder::definition).collect::<Result<Vec<_>, _>>()?;
        let account = cluster.manager_account("manager", &definitions).await?;
        let command = |endpoint: &str| Manager::command(&self.binary, cluster, endpoint).account(&account);
        let (command, mock) = if let Some(service) = &self.settings.service {
            let mut command = service.endpoint.as_deref().map_or_else(|| command("").without_endpoint(), command);
            // Credentials are used only when they are named.
            if let Some(file) = std::env::var_os("GOOGLE_APPLICATION_CREDENTIALS") {
                command = command.env("GOOGLE_APPLICATION_CREDENTIALS", file);
            }
            (command.args(&service.manager_args), None)
        } else {
            let mock = Mock::start(apis(&self.kinds)?, Options::default()).await.map_err(Error::from)?;
            (command(&mock.url()), Some(mock))
        };
        let command = command.args(self.settings.transport_args());
        let passes = Passes::start(command.args(["--resync", "0"]))?;
        Ok(Controller { passes: Mutex::new(passes), mock, calls: Mutex::default() })
    }
}

/// What the mock needs to serve these kinds.
pub(super) fn apis<'a>(kinds: impl IntoIterator<Item = &'a KindFolder>) -> Result<Vec<Api>, Failure> {
    let mut services: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for kind in kinds {
        services.entry(kind.code.descriptors()).or_default().push(kind.definition()?);
    }
    let api = |(descriptors, definitions)| match krmgen_definition::descriptor_pool(descriptors) {
        Ok(pool) => Ok(Api { pool, definitions }),
        Err(error) => Err(Failure::Check(format!("cannot read the descriptors: {error}; run `krmgen generate`"))),
    };
    services.into_iter().map(api).collect()
}

impl Controller {
    /// Takes the calls about resources whose names `is_ours` picks.
    pub fn claim_calls(&self, is_ours: impl Fn(&str, &Call) -> bool) -> Vec<Call> {
        let mut calls = lock(&self.calls);
        calls.extend(self.mock.iter().flat_map(Mock::take_calls));
        calls.extract_if(.., |call| call.name.as_deref().is_some_and(|name| is_ours(name, call))).collect()
    }
}

/// One test's panic does not fail the others.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
