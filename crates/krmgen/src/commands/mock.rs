//! `krmgen mock`.

use std::path::Path;
use std::process::ExitCode;

use krmgen_mock::{Api, Mock, MockArgs, Options};
use krmgen_model::Model;
use tokio::signal::unix::{SignalKind, signal};

use super::Outcome;
use crate::error::{Error, in_arguments};

pub const EXAMPLES: &str = "Examples:
  krmgen mock --listen 127.0.0.1:8085
  krmgen mock --listen 127.0.0.1:0 --call-log calls.jsonl --faults faults.yaml";

pub fn run(project: &Path, arguments: MockArgs) -> Outcome {
    let options = Options::try_from(arguments)?;
    let apis = apis(&super::load(project)?)?;
    super::block_on(async {
        let listen =
            |kind| signal(kind).map_err(|source| Error::Io { action: "listen for signals".to_owned(), source });
        let (mut interrupt, mut terminate) = (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
        let mock = Mock::start(apis, options).await?;
        super::print(&format!("listening on {}\n", mock.url()))?;
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        Ok(ExitCode::SUCCESS)
    })
}

/// All the project's kinds, over the protos that they were built from.
pub fn apis(model: &Model) -> Result<Vec<Api>, Error> {
    let first = model
        .kinds
        .first()
        .ok_or_else(|| in_arguments().says("the project has no kinds with a service", "add one with `krmgen add`"))?;
    let definitions = model.kinds.iter().map(|kind| kind.definition.clone()).collect();
    Ok(vec![Api { pool: first.message.parent_pool().clone(), definitions }])
}
