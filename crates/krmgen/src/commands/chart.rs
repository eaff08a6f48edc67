//! `krmgen chart`.

use std::path::{Path, PathBuf};

use krmgen_codegen::chart;

use super::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen chart
  krmgen chart deploy/chart --image registry.example.com/shop-manager:1.0")]
pub struct Arguments {
    /// The chart's folder. By default target/chart in the project
    dir: Option<PathBuf>,
    /// The default of the value `image`. Without one, each installation must set it
    #[arg(long)]
    image: Option<String>,
}

pub fn run(project: &Path, arguments: Arguments) -> Outcome {
    let model = super::load(project)?;
    super::require_manager(&model.kinds)?;
    let files = chart::render(&model, arguments.image.as_deref())?;
    super::write_folder(&arguments.dir.unwrap_or_else(|| project.join("target/chart")), files, &chart::FOLDERS)
}
