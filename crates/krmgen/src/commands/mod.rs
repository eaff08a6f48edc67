//! One module for each command.

pub mod add;
pub mod chart;
pub mod completions;
pub mod crd_diff;
pub mod crds;
pub mod dev;
pub mod explain;
pub mod fixtures;
pub mod generate;
pub mod image;
pub mod import;
pub mod init;
pub mod list;
pub mod manifests;
mod match_crd;
pub mod mock;
pub mod rbac;
pub mod reference;
pub mod reflect;
pub mod remove;
pub mod scaffold;
mod scaffold_hooks;
mod selection;

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use krmgen_codegen::Files;
use krmgen_model::Model;
use krmgen_model::config::UserFiles;

use crate::changes::Changes;
use crate::error::{Error, in_arguments};

pub type Outcome = Result<ExitCode, Error>;

fn load(project: &Path) -> Result<Model, Error> {
    let files = UserFiles::read(project)?;
    Ok(crate::progress::during("Reading the protos", || Model::load(&files))?)
}

/// Fails if there is no kind for the manager to reconcile.
fn require_manager<K>(kinds: &[K]) -> Result<(), Error> {
    if kinds.is_empty() {
        let remedy = "add a kind with `krmgen add`; for a standalone kind, use `krmgen crds` and `krmgen rbac`";
        return Err(in_arguments().says("there is no kind for a manager to reconcile", remedy).into());
    }
    Ok(())
}

/// Writes generated `files` beneath `root`, and removes the stale ones in its `folders`.
fn write_folder(root: &Path, files: Files, folders: &[&str]) -> Outcome {
    let changes = Changes::to(root, files, folders)?;
    changes.apply()?;
    eprintln!("{}: files written: {}, files removed: {}", root.display(), changes.writes.len(), changes.removals.len());
    Ok(ExitCode::SUCCESS)
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
fn print(text: &str) -> Outcome {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(source) if source.kind() != ErrorKind::BrokenPipe => Err(Error::Io { action: "print".to_owned(), source }),
        _ => Ok(ExitCode::SUCCESS),
    }
}

fn block_on<T>(work: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    tokio::runtime::Runtime::new().map_err(|source| Error::Io { action: "start".to_owned(), source })?.block_on(work)
}
