//! `krmgen generate`.

use std::path::Path;
use std::process::ExitCode;

use krmgen_codegen::Files;
use krmgen_model::Model;

use super::Outcome;
use crate::changes::Changes;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen generate
  krmgen generate --check")]
pub struct Arguments {
    /// Write nothing, and exit 1 if anything is stale
    #[arg(long)]
    check: bool,
    /// Go ahead even if objects that were valid under a schema.lock may no longer be
    #[arg(long)]
    accept_breaking: bool,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let model = super::load(project)?;
    if !arguments.check {
        return write(&model, Files::new(), arguments.accept_breaking);
    }
    let changes = Changes::of(&model)?;
    let stale: Vec<_> = changes.writes.keys().chain(&changes.removals).filter(|path| *path != "Cargo.lock").collect();
    for path in &stale {
        eprintln!("stale: {path}");
    }
    if stale.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("help: run `krmgen generate`, and commit what it changes");
    Ok(ExitCode::FAILURE)
}

/// Writes the generated files of `model`, and `own` files of the user's along with them.
pub fn write(model: &Model, own: Files, accept_breaking: bool) -> Outcome {
    let mut changes = Changes::of(model)?;
    if !accept_breaking {
        changes.refuse_breaking()?;
    }
    changes.writes.extend(own);
    changes.apply()?;
    for warning in &model.warnings {
        crate::report::warning(warning);
    }
    let (kinds, written, removed) = (model.all_kinds().count(), changes.writes.len(), changes.removals.len());
    eprintln!("kinds: {kinds}, files written: {written}, files removed: {removed}");
    Ok(ExitCode::SUCCESS)
}
