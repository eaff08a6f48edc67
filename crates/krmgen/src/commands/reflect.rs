//! `krmgen reflect`.

use std::path::Path;

use krmgen_codegen::Files;
use krmgen_model::config::{Config, PROJECT_FILE, UserFiles};
use krmgen_model::{Model, Place};

use super::{Outcome, generate};
use crate::error::{Error, in_arguments};
use crate::reflection;

/// Where a project keeps what a server told of itself.
pub const REFLECTED_FILE: &str = "reflected.binpb";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen reflect http://localhost:50051
  krmgen reflect https://shop.example.com --accept-breaking")]
pub struct Arguments {
    /// A server with gRPC reflection, as http://HOST:PORT or https://HOST:PORT
    url: String,
    /// Go ahead even if objects that were valid under a schema.lock may no longer be
    #[arg(long)]
    accept_breaking: bool,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let mut files = UserFiles::read(project)?;
    let sets = Config::parse(&files)?.project.protos.descriptor_sets;
    let path = sets.into_iter().find(|path| Path::new(path).ends_with(REFLECTED_FILE)).ok_or_else(|| {
        let remedy = format!("add `{REFLECTED_FILE}` to `protos.descriptorSets`");
        Place::file(PROJECT_FILE).says("the project does not read a server's descriptors", remedy)
    })?;
    let own = Files::from([(path, descriptor_set(&arguments.url)?)]);
    files.files.extend(own.clone());
    generate::write(&Model::load(&files)?, own, arguments.accept_breaking)
}

/// The encoded descriptors of the server at `url`.
pub fn descriptor_set(url: &str) -> Result<Vec<u8>, Error> {
    let refuse = |error: reflection::Error| {
        Error::from(in_arguments().says(format!("cannot take descriptors from {url}: {error}"), error.remedy()))
    };
    let reflected = super::block_on(async { reflection::fetch(url).await.map_err(refuse) })?;
    for service in reflected.undescribed {
        eprintln!("warning: left out {service}, which the server lists and does not describe");
    }
    Ok(reflected.descriptor_set)
}
