//! Why a test of the suite failed.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::settings::BadSetting;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Testkit(#[from] crate::Error),
    #[error(transparent)]
    Setting(#[from] BadSetting),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    /// What was found, and what to do about it.
    #[error("{0}")]
    Check(String),
    #[error("{step}: {cause}")]
    Step { step: &'static str, cause: Box<Self> },
}

impl Failure {
    pub fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    pub fn during(step: &'static str) -> impl FnOnce(Self) -> Self {
        move |cause| Self::Step { step, cause: Box::new(cause) }
    }
}
