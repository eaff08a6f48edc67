//! Why a command failed.

use std::path::Path;

use krmgen_model::{Diagnostic, Diagnostics, Place};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] Diagnostics),
    #[error("{0}")]
    Codegen(#[from] krmgen_codegen::Error),
    #[error("{0}")]
    Mock(#[from] krmgen_mock::Error),
    #[error("{0}")]
    Dev(#[from] krmgen_testkit::Error),
    #[error("the manager did not build; cargo's messages above say why")]
    Build,
    #[error("cannot {action}: {source}")]
    Io { action: String, source: std::io::Error },
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic.into())
    }
}

/// For `map_err`: says what was being done to which file.
pub fn while_doing(verb: &str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let action = format!("{verb} {}", path.display());
    move |source| Error::Io { action, source }
}

/// A mistake in the arguments.
pub fn in_arguments() -> Place {
    Place::file("the command line")
}
