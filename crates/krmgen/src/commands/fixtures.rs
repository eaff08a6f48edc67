//! `krmgen fixtures`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use krmgen_codegen::{Files, fixtures};
use krmgen_model::{Kind, Model};
use serde_json::Value;

use super::{Outcome, crds};
use crate::changes::Changes;
use crate::error::Error;

const MANIFESTS: [&str; 3] = ["dependencies.yaml", "create.yaml", "update.yaml"];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen fixtures
  krmgen fixtures ShopOrder --force")]
pub struct Arguments {
    /// The kinds to write fixtures for. By default all
    #[arg(value_name = "KIND")]
    kinds: Vec<String>,
    /// Overwrite the fixtures `minimal` and `full` and the exceptions, and drop the goldens of those that change
    #[arg(long)]
    force: bool,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let model = super::load(project)?;
    let changes = changes(&model, crds::chosen(&model, &arguments.kinds)?, arguments.force)?;
    changes.apply()?;
    eprintln!("files written: {}, files removed: {}", changes.writes.len(), changes.removals.len());
    Ok(ExitCode::SUCCESS)
}

/// What gives `kinds` their first fixtures. Without `force`, what exists stays.
pub fn changes<'a>(model: &Model, kinds: impl IntoIterator<Item = &'a Kind>, force: bool) -> Result<Changes, Error> {
    let root = &model.config.root;
    let mut changes = Changes { root: root.clone(), writes: Files::new(), removals: Vec::new() };
    for kind in kinds.into_iter().filter(|kind| !kind.config.is_standalone()) {
        let folder = format!("{}/fixtures", kind.config.folder());
        let on_disk = |path: &str| root.join(&folder).join(path);
        let mut kept = specs_by_fixture(&on_disk(""));
        kept.retain(|name, _| !force || !fixtures::NAMES.contains(&name.as_str()));
        let mut files = fixtures::first(model, kind, &kept)?;
        let is_current = |path: &str| fs::read(on_disk(path)).ok().as_ref() == files.get(path);

        let mut outdated = Vec::new();
        if force {
            for name in fixtures::NAMES {
                if !MANIFESTS.iter().all(|file| is_current(&format!("{name}/{file}"))) {
                    let ours = |file: &String| MANIFESTS.contains(&file.as_str()) || file.contains(".golden.");
                    outdated.extend(entries(&on_disk(name)).filter(ours).map(|file| format!("{name}/{file}")));
                }
            }
            outdated.extend(on_disk(fixtures::EXCEPTIONS).exists().then(|| fixtures::EXCEPTIONS.to_owned()));
        }
        outdated.retain(|path| !files.contains_key(path));
        files.retain(|path, content| fs::read(on_disk(path)).map_or(true, |old| force && old != *content));
        changes.removals.extend(outdated.into_iter().map(|path| format!("{folder}/{path}")));
        changes.writes.extend(files.into_iter().map(|(path, content)| (format!("{folder}/{path}"), content)));
    }
    Ok(changes)
}

fn entries(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name().to_string_lossy().into_owned())
}

/// A manifest that cannot be read gives no field. Its test says what is wrong with it.
fn specs_by_fixture(folder: &Path) -> BTreeMap<String, Vec<Value>> {
    let specs = |name: &str| {
        let files = ["create.yaml", "update.yaml"].map(|file| fs::File::open(folder.join(name).join(file)));
        let documents = files.into_iter().flatten().flat_map(krmgen_yaml::read).flatten();
        documents.map(|document| document.value["spec"].clone()).collect()
    };
    entries(folder).filter(|name| folder.join(name).is_dir()).map(|name| (name.clone(), specs(&name))).collect()
}
