//! `krmgen dev`: an API server, the CRDs, the mock and the manager, until interrupted.

use std::fs;
use std::io::Write;
use std::path::{self, Path, PathBuf};

use krmgen_mock::{Api, Mock, Options};
use serde_json::Value;
use tempfile::{NamedTempFile, TempPath};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::error::Doing;
use crate::process::Process;
use crate::{Cluster, Error, Manager};

/// What one state of a project gives.
pub struct Build {
    pub crds: Vec<Value>,
    pub apis: Vec<Api>,
    /// The manager's binary.
    pub manager: PathBuf,
}

/// What the manager calls.
pub enum Service {
    /// The log stays at the end.
    Mock {
        call_log: PathBuf,
    },
    Real {
        url: String,
    },
}

/// What to run.
pub struct Setup {
    pub build: Build,
    /// Each takes the place of the build before it.
    pub rebuilds: Option<UnboundedReceiver<Build>>,
    pub service: Service,
    /// Arguments for the manager, after `run --endpoint URL`.
    pub manager_args: Vec<String>,
    /// Appears once the kinds are served and the manager has been started, and is removed at the end.
    pub kubeconfig: PathBuf,
}

/// Starts everything, says how to use it, and cleans up after SIGINT, SIGTERM or the manager's end.
///
/// The manager logs to standard error. It is an error if it ends with a failure. With `rebuilds` its end is only
/// reported, since the next edit may mend it.
pub async fn run(setup: Setup) -> Result<(), Error> {
    let mut interrupt = signal(SignalKind::interrupt()).doing("listen for SIGINT")?;
    let mut terminate = signal(SignalKind::terminate()).doing("listen for SIGTERM")?;
    tokio::select! {
        outcome = serve(setup) => outcome,
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

async fn serve(Setup { mut build, rebuilds, service, manager_args, kubeconfig }: Setup) -> Result<(), Error> {
    let kubeconfig = prepare(&kubeconfig)?;
    let backend = Backend::start(&service, &build.apis).await?;
    eprintln!("Starting etcd and the API server");
    let cluster = Cluster::start().await?;
    cluster.install_crds(&build.crds).await?;
    let mut session = Session { cluster: &cluster, service, backend, manager_args, manager: None };
    session.start_manager(&build.manager)?;
    let _kubeconfig = publish(cluster.kubeconfig(), &kubeconfig).doing(format!("write {}", kubeconfig.display()))?;

    let kubectl_folder = cluster.kubectl_path().parent().unwrap_or(Path::new("/"));
    println!(
        "Running. In another shell:\n\n  export KUBECONFIG={}\n  export PATH={}:\"$PATH\"\n  kubectl get crds\n\n\
         {}\nPress Ctrl-C to stop.",
        quoted(&kubeconfig),
        quoted(kubectl_folder),
        session.backend.about,
    );

    let Some(mut rebuilds) = rebuilds else { return session.manager_end().await };
    loop {
        tokio::select! {
            outcome = session.manager_end() => {
                let how = outcome.map_or_else(|error| format!("error: {error}"), |()| "The manager has ended.".into());
                eprintln!("{how}\nWaiting for the next edit.");
            }
            Some(next) = rebuilds.recv() => match session.replace(&mut build, next).await {
                Ok(()) => eprintln!("Restarted the manager"),
                Err(error) => eprintln!("error: {error}\nWaiting for the next edit."),
            },
        }
    }
}

/// The service, ready for calls.
struct Backend {
    url: String,
    about: String,
    mock: Option<Mock>,
}

impl Backend {
    async fn start(service: &Service, apis: &[Api]) -> Result<Self, Error> {
        match service {
            Service::Real { url } => {
                let about = format!("The manager calls {url}. What it creates there stays when this stops.");
                Ok(Self { url: url.clone(), about, mock: None })
            }
            Service::Mock { call_log } => {
                let call_log = prepare(call_log)?;
                let options = Options { call_log: Some(call_log.clone()), ..Options::default() };
                let mock = Mock::start(apis.to_vec(), options).await?;
                let about = format!("The mock is at {}, and logs each call to {}", mock.url(), call_log.display());
                Ok(Self { url: mock.url(), about, mock: Some(mock) })
            }
        }
    }
}

struct Session<'a> {
    manager: Option<Process>,
    cluster: &'a Cluster,
    service: Service,
    backend: Backend,
    manager_args: Vec<String>,
}

impl Session<'_> {
    fn start_manager(&mut self, binary: &Path) -> Result<(), Error> {
        const KEY_FILE: &str = "GOOGLE_APPLICATION_CREDENTIALS";
        let mut command = Manager::command(binary, self.cluster, &self.backend.url).args(&self.manager_args);
        // A real service gets the key file that the user names. No other credentials are looked for.
        if let Some(file) = std::env::var_os(KEY_FILE).filter(|file| !file.is_empty() && self.backend.mock.is_none()) {
            command = command.env(KEY_FILE, file);
        }
        self.manager = Some(command.launch().spawn()?);
        Ok(())
    }

    /// Never returns while there is no manager.
    async fn manager_end(&mut self) -> Result<(), Error> {
        let Some(manager) = &mut self.manager else { return std::future::pending().await };
        let outcome = manager.success().await;
        self.manager = None;
        outcome
    }

    /// The old manager runs on unless the new CRDs are accepted.
    async fn replace(&mut self, current: &mut Build, next: Build) -> Result<(), Error> {
        for crd in next.crds.iter().filter(|crd| !current.crds.contains(crd)).collect::<Vec<_>>() {
            self.cluster.install_crds(std::slice::from_ref(crd)).await?;
            let name = &crd["metadata"]["name"];
            current.crds.retain(|old| old["metadata"]["name"] != *name);
            current.crds.push(crd.clone());
            eprintln!("Installed the CRD {}", name.as_str().unwrap_or_default());
        }
        if let Some(mut manager) = self.manager.take() {
            manager.end_with("TERM").await?;
        }
        if self.backend.mock.is_some() && !are_alike(&current.apis, &next.apis) {
            self.backend = Backend::start(&self.service, &next.apis).await?;
            current.apis = next.apis;
            eprintln!("The kinds have changed, so the mock starts empty. {}", self.backend.about);
        }
        self.start_manager(&next.manager)
    }
}

fn are_alike(old: &[Api], new: &[Api]) -> bool {
    let same = |(old, new): (&Api, &Api)| {
        old.definitions == new.definitions && old.pool.file_descriptor_protos().eq(new.pool.file_descriptor_protos())
    };
    old.len() == new.len() && old.iter().zip(new).all(same)
}

/// Makes the file's folder, and gives its absolute path.
fn prepare(file: &Path) -> Result<PathBuf, Error> {
    let action = format!("make the folder of {}", file.display());
    let file = path::absolute(file).doing(&action)?;
    file.parent().map_or(Ok(()), fs::create_dir_all).doing(action)?;
    Ok(file)
}

/// Copies in one step, since scripts wait for the file, and for this user only, since it holds a token.
fn publish(source: &Path, target: &Path) -> std::io::Result<TempPath> {
    let mut copy = NamedTempFile::new_in(target.parent().unwrap_or(Path::new("/")))?;
    copy.write_all(&fs::read(source)?)?;
    copy.persist(target)?;
    TempPath::try_from_path(target)
}

fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}
