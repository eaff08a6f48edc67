//! `krmgen scaffold hooks`.

use std::path::Path;

use krmgen_codegen::{Files, hooks};
use krmgen_model::config::{Config, UserFiles};
use krmgen_model::{Model, Place};

use super::{Outcome, crds, generate};
use crate::error::in_arguments;
use crate::progress;

#[derive(clap::Args)]
pub struct Arguments {
    /// A kind of the project
    kind: String,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let mut files = UserFiles::read(project)?;
    let config = Config::parse(&files)?;
    let named = config.kinds.iter().find(|kind| kind.kind.eq_ignore_ascii_case(&arguments.kind));
    let Some(path) = named.map(|kind| format!("{}/hooks.rs", kind.folder())) else {
        crds::chosen(&super::load(project)?, std::slice::from_ref(&arguments.kind))?;
        let cause = format!("{} is a standalone kind, and krmgen's runtime does not reconcile it", arguments.kind);
        return Err(in_arguments().says(cause, "put the behaviour in your own operator").into());
    };
    if project.join(&path).symlink_metadata().is_ok() {
        return Err(Place::file(path)
            .says("the kind has hooks already", "edit this file, or move it away first")
            .into());
    }
    // A kind with hooks gets the messages of its methods too, and their names can bear on that of the resource.
    files.files.insert(path.clone(), Vec::new());
    let model = progress::during("Reading the protos", || Model::load(&files))?;
    let kinds = crds::chosen(&model, std::slice::from_ref(&arguments.kind))?;
    let own: Files = kinds.into_iter().map(|kind| (path.clone(), hooks::first(&model, kind).into())).collect();
    let outcome = generate::write(&model, own, false)?;
    eprintln!("wrote {path}; keep the hooks that you need, and delete the others");
    Ok(outcome)
}
