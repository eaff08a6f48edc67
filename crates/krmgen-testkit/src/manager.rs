//! A manager's process, run against a local cluster.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use crate::process::{Folder, Launch, Process};
use crate::{Account, Cluster, Error};

/// What would give a manager the user's identity, another cluster, or a proxy on its way to loopback.
const AMBIENT_VARIABLES: &[&str] = &[
    "GOOGLE_CLOUD_QUOTA_PROJECT",
    "GCE_METADATA_HOST",
    "KUBERNETES_SERVICE_HOST",
    "KUBERNETES_SERVICE_PORT",
    "ALL_PROXY",
    "all_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "HTTPS_PROXY",
    "https_proxy",
];

/// How to start a manager.
#[derive(Clone, Debug)]
pub struct ManagerCommand {
    binary: PathBuf,
    kubeconfig: PathBuf,
    args: Vec<OsString>,
    env: Vec<(OsString, OsString)>,
}

impl ManagerCommand {
    /// Adds arguments after `run --endpoint URL`.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    /// Sets a variable of its environment, over any that the testkit sets.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.as_ref().to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Runs it as `account`, and not as the administrator.
    pub fn account(mut self, account: &Account) -> Self {
        account.kubeconfig().clone_into(&mut self.kubeconfig);
        self
    }

    /// Drops `--endpoint`, so that each kind calls the host that it declares.
    pub(crate) fn without_endpoint(mut self) -> Self {
        self.args.drain(1..3);
        self
    }

    /// Starts the process, and does not wait for it to be ready.
    pub fn start(self) -> Result<Manager, Error> {
        let folder = Folder::new()?;
        Ok(Manager { process: self.spawn_in(&folder)?, command: self, earlier_log: String::new(), folder })
    }

    pub(crate) fn launch(&self) -> Launch {
        let mut launch = Launch::new(&self.binary).args(&self.args);
        for name in AMBIENT_VARIABLES {
            launch.command.env_remove(name);
        }
        // Were it unset, the search for credentials would go on to the user's own, and then to a metadata server.
        launch.command.env("GOOGLE_APPLICATION_CREDENTIALS", self.kubeconfig.with_file_name("no-credentials.json"));
        launch.command.env("KUBECONFIG", &self.kubeconfig).envs(self.env.iter().cloned());
        launch
    }

    fn spawn_in(&self, folder: &Folder) -> Result<Process, Error> {
        self.launch().log_to(folder.join("log"))?.ending_before(&folder.watcher)?.spawn()
    }
}

/// A running manager. It ends when this is dropped, or when this process does.
pub struct Manager {
    process: Process,
    command: ManagerCommand,
    earlier_log: String,
    folder: Folder,
}

impl Manager {
    /// Starts `binary run --endpoint URL` on `cluster`, with no ambient credentials.
    pub fn start(binary: impl AsRef<Path>, cluster: &Cluster, endpoint: &str) -> Result<Self, Error> {
        Self::command(binary, cluster, endpoint).start()
    }

    /// The same, for adding arguments or variables first.
    pub fn command(binary: impl AsRef<Path>, cluster: &Cluster, endpoint: &str) -> ManagerCommand {
        ManagerCommand {
            binary: binary.as_ref().to_owned(),
            kubeconfig: cluster.kubeconfig().to_owned(),
            args: ["run", "--endpoint", endpoint].map(OsString::from).into(),
            env: Vec::new(),
        }
    }

    /// Its standard output and error so far, over all restarts.
    pub fn log(&self) -> String {
        self.earlier_log.clone() + &self.process.log()
    }

    /// Waits until it has logged `text` since its last start. Fails at once if it ends first.
    pub async fn wait_for_log(&mut self, text: &str) -> Result<(), Error> {
        self.process.wait_for_log(text).await
    }

    /// Fails, with the end of its log, if it has ended.
    pub fn ensure_running(&mut self) -> Result<(), Error> {
        self.process.ensure_running()
    }

    /// Sends SIGTERM, and waits for it to end. An end by a signal has the code 128 plus the signal's number.
    pub async fn stop(&mut self) -> Result<ExitStatus, Error> {
        self.process.end_with("TERM").await
    }

    /// Ends it as a crash would.
    pub async fn kill(&mut self) -> Result<(), Error> {
        self.process.end_with("KILL").await.map(drop)
    }

    /// Stalls it, as a machine under load might, until [`Self::resume`].
    pub fn suspend(&mut self) {
        self.process.watcher.tell("STOP");
    }

    /// Lets it go on after [`Self::suspend`].
    pub fn resume(&mut self) {
        self.process.watcher.tell("CONT");
    }

    /// Starts it again, after killing it if it still runs.
    pub async fn restart(&mut self) -> Result<(), Error> {
        self.kill().await?;
        self.earlier_log = self.log();
        self.process = self.command.spawn_in(&self.folder)?;
        Ok(())
    }
}

impl Drop for Manager {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The end of the manager's log:\n{}", self.process.log_tail());
        }
    }
}
