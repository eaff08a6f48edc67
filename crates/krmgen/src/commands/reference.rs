//! `krmgen reference`.

use std::fs;
use std::path::{Path, PathBuf};

use krmgen_codegen::reference;
use krmgen_model::Kind;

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

/// The best sample, since the project's tests apply it.
fn minimal_fixture(project: &Path, kind: &Kind) -> Option<String> {
    let read = |file| fs::read_to_string(project.join(kind.config.folder()).join("fixtures/minimal").join(file)).ok();
    let object = read("create.yaml")?;
    Some(read("dependencies.yaml").map(|others| format!("{}\n---\n", others.trim_end())).unwrap_or_default() + &object)
}
