//! What can go wrong with a local cluster or a manager.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

/// A step of the testkit that failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "a variant's fields are the blanks of its message")]
pub enum Error {
    /// A file, socket or process could not be used.
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
    /// A request to the API server failed.
    #[error("cannot {action}: {cause}")]
    Kubernetes { action: String, cause: Box<kube::Error> },
    /// The cluster's kubeconfig gives no client.
    #[error("cannot use the kubeconfig: {0}")]
    Kubeconfig(Box<kube::config::KubeconfigError>),
    /// Certificates could not be made.
    #[error("cannot make certificates: {0}")]
    Certificate(#[from] rcgen::Error),
    /// The mock failed.
    #[error(transparent)]
    Mock(#[from] krmgen_mock::Error),
    /// A manifest is not YAML, or names no object that the cluster serves.
    #[error("cannot apply the manifest: {cause}")]
    Manifest { cause: String },
    /// A program ended too early, or with a failure.
    #[error("{program} ended with {status}\n{log}")]
    Exited { program: String, status: ExitStatus, log: String },
    /// What a test waited for did not come about.
    #[error("waited {waited:?} for {wanted}; last seen:\n{last}")]
    Timeout { wanted: String, waited: Duration, last: String },
    /// Programs have to be installed, and there is nothing to install them with.
    #[error(
        "cannot install {packages}: put micromamba, mamba or conda on PATH, or set KUBEBUILDER_ASSETS to a folder that \
         has the programs"
    )]
    NoConda { packages: String },
    /// The folder that programs come from lacks one.
    #[error("there is no {program} in {}: {remedy}", folder.display())]
    NoProgram { program: String, folder: PathBuf, remedy: &'static str },
    /// The API server is too old, or does not tell its version.
    #[error(
        "{} gives its version as {found:?}, and Kubernetes 1.{oldest_minor} or later is needed: replace it, or unset \
         KUBEBUILDER_ASSETS to use conda-forge's",
        program.display()
    )]
    Version { program: PathBuf, found: String, oldest_minor: u32 },
    /// Nothing in the environment names a folder to install programs in.
    #[error("there is no folder for a cache: set KRMGEN_CACHE_DIR")]
    NoCacheFolder,
}

/// Tests unwrap these, and the logs in them are unreadable when escaped.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// Says what was being done when a step failed.
pub(crate) trait Doing<T> {
    fn doing(self, action: impl Into<String>) -> Result<T, Error>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, action: impl Into<String>) -> Result<T, Error> {
        self.map_err(|cause| Error::Io { action: action.into(), cause })
    }
}

impl<T> Doing<T> for kube::Result<T> {
    fn doing(self, action: impl Into<String>) -> Result<T, Error> {
        self.map_err(|cause| Error::Kubernetes { action: action.into(), cause: Box::new(cause) })
    }
}
