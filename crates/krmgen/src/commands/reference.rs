//! `krmgen reference`.

use std::fs::File;
use std::path::{Path, PathBuf};

use krmgen_codegen::reference;
use krmgen_model::Kind;
use serde_json::Value;

use super::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen reference
  krmgen reference docs/reference")]
pub struct Arguments {
    /// The pages' folder. By default target/reference in the project
    dir: Option<PathBuf>,
}

pub fn run(project: &Path, arguments: Arguments) -> Outcome {
    let model = super::load(project)?;
    let files = reference::render(&model, |kind| minimal_fixture(project, kind))?;
    super::write_folder(&arguments.dir.unwrap_or_else(|| project.join("target/reference")), files, &[reference::FOLDER])
}

/// The best sample, since the project's tests apply it. They also say what is wrong with one that cannot be read.
fn minimal_fixture(project: &Path, kind: &Kind) -> Option<Vec<Value>> {
    let folder = project.join(kind.config.folder()).join("fixtures/minimal");
    let read = |file| krmgen_yaml::read(File::open(folder.join(file)).ok()?).ok();
    let documents = read("dependencies.yaml").into_iter().flatten().chain(read("create.yaml")?);
    Some(documents.map(|document| document.value).collect())
}
