//! One module for each command.

pub mod add;
pub mod crd_diff;
pub mod crds;
pub mod dev;
pub mod fixtures;
pub mod generate;
pub mod init;
pub mod list;
mod match_crd;
pub mod mock;
pub mod rbac;
pub mod scaffold;

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use krmgen_model::Model;
use krmgen_model::config::UserFiles;

use crate::error::Error;

pub type Outcome = Result<ExitCode, Error>;

fn load(project: &Path) -> Result<Model, Error> {
    Ok(Model::load(&UserFiles::read(project)?)?)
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
