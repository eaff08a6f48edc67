//! `krmgen dev`: an API server, the CRDs, the mock and the manager, until interrupted.

use std::fs;
use std::io::Write;
use std::path::{self, Path, PathBuf};

use krmgen_mock::{Api, Mock, Options};
use serde_json::Value;
use tempfile::{NamedTempFile, TempPath};
use tokio::signal::unix::{SignalKind, signal};

use crate::error::Doing;
use crate::{Cluster, Error, Manager};

/// What to run.
pub struct Setup {
    pub crds: Vec<Value>,
    pub apis: Vec<Api>,
    /// The manager's binary.
    pub manager: PathBuf,
    /// Arguments for it, after `run --endpoint URL`.
    pub manager_args: Vec<String>,
    /// Appears once the kinds are served and the manager has been started, and is removed at the end.
    pub kubeconfig: PathBuf,
    /// Stays at the end.
    pub call_log: PathBuf,
}

/// Starts everything, says how to use it, and cleans up after SIGINT, SIGTERM or the manager's end.
///
/// The manager logs to standard error. It is an error if it ends with a failure.
pub async fn run(setup: Setup) -> Result<(), Error> {
    let mut interrupt = signal(SignalKind::interrupt()).doing("listen for SIGINT")?;
    let mut terminate = signal(SignalKind::terminate()).doing("listen for SIGTERM")?;
    tokio::select! {
        outcome = serve(setup) => outcome,
        _ = interrupt.recv() => Ok(()),
        _ = terminate.recv() => Ok(()),
    }
}

async fn serve(setup: Setup) -> Result<(), Error> {
    let (kubeconfig, call_log) = (prepare(&setup.kubeconfig)?, prepare(&setup.call_log)?);
    let mock = Mock::start(setup.apis, Options { call_log: Some(call_log.clone()), ..Options::default() }).await?;
    eprintln!("Starting etcd and the API server");
    let cluster = Cluster::start().await?;
    cluster.install_crds(&setup.crds).await?;
    let mut manager =
        Manager::command(&setup.manager, &cluster, &mock.url()).args(setup.manager_args).launch().spawn()?;
    let _kubeconfig = publish(cluster.kubeconfig(), &kubeconfig).doing(format!("write {}", kubeconfig.display()))?;

    let kubectl_folder = cluster.kubectl_path().parent().unwrap_or(Path::new("/"));
    println!(
        "Running. In another shell:\n\n  export KUBECONFIG={}\n  export PATH={}:\"$PATH\"\n  kubectl get crds\n\n\
         The mock is at {}, and logs each call to {}\nPress Ctrl-C to stop.",
        quoted(&kubeconfig),
        quoted(kubectl_folder),
        mock.url(),
        call_log.display(),
    );

    manager.success().await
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
