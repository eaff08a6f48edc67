//! What can go wrong with a local cluster or a manager.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

/// A step of the testkit that failed.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
    #[error("cannot {action}: {cause}")]
    Kubernetes { action: String, cause: Box<kube::Error> },
    #[error("cannot use the kubeconfig: {0}")]
    Kubeconfig(Box<kube::config::KubeconfigError>),
    #[error("cannot make certificates: {0}")]
    Certificate(#[from] rcgen::Error),
    #[error(transparent)]
    Mock(#[from] krmgen_mock::Error),
    #[error("cannot apply the manifest: {cause}")]
    Manifest { cause: String },
    #[error("{program} ended with {status}\n{log}")]
    Exited { program: String, status: ExitStatus, log: String },
    #[error("waited {waited:?} for {wanted}; last seen:\n{last}")]
    Timeout { wanted: String, waited: Duration, last: String },
    #[error(
        "cannot get {programs}: put them on PATH or in the folder named by KUBEBUILDER_ASSETS, or install micromamba\n\
         {attempts}"
    )]
    NoPrograms { programs: String, attempts: String },
    #[error("{url} has the SHA-512 {found}, and not the pinned {expected}: it was not used")]
    Checksum { url: String, expected: String, found: String },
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
