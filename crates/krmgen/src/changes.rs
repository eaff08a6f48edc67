//! What a run would change on disk. All is worked out before anything is written.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use krmgen_codegen::{Files, MARK, config_schemas};
use krmgen_lock::Outline;
use krmgen_model::{Diagnostics, Model, Place};

use crate::error::{Error, while_doing};
use crate::{progress, vendor};

/// The files to write and to remove, by path from the project's root.
pub struct Changes {
    pub root: PathBuf,
    pub writes: Files,
    pub removals: Vec<String>,
}

impl Changes {
    /// What brings the generated files up to date with `model`.
    pub fn of(model: &Model) -> Result<Self, Error> {
        let root = &model.config.root;
        let mut writes = progress::during("Generating", || krmgen_codegen::generate(model))?;
        let has_manager = model.config.has_manager();
        if model.config.needs_libraries() && model.config.project.runtime.is_none() {
            writes.extend(vendor::files());
        }
        let managed = ["services", "manager"].into_iter().filter(|_| has_manager);
        let managed = managed.chain(model.config.needs_libraries().then_some(vendor::FOLDER));
        let folders: Vec<_> = managed.chain([config_schemas::FOLDER]).chain(model.config.standalone_folder()).collect();
        let mut changes = Self::to(root, writes, &folders)?;
        if has_manager && !root.join("Cargo.lock").exists() {
            changes.writes.insert("Cargo.lock".to_owned(), vendor::lockfile().into());
        }
        Ok(changes)
    }

    /// What puts the generated files `writes` beneath `root`, and leaves no other generated file in its `folders`.
    pub fn to(root: &Path, mut writes: Files, folders: &[&str]) -> Result<Self, Error> {
        let is_ours =
            |path: &str| path.starts_with(vendor::FOLDER) && !path.contains("/target/") || is_marked(&root.join(path));
        let mut removals = Vec::new();
        for folder in folders {
            list_files(root, folder, &mut removals);
        }
        removals.sort();
        removals.dedup();
        removals.retain(|path| !writes.contains_key(path) && is_ours(path));
        writes.retain(|path, content| fs::read(root.join(path)).ok().as_ref() != Some(content));

        let mut errors = Diagnostics::default();
        for path in writes.keys().filter(|path| root.join(path).exists() && !is_ours(path)) {
            errors.push(
                Place::file(path).says("krmgen generates a file here, and this one is not its own", "move it away"),
            );
        }
        Ok(errors.or(Self { root: root.to_owned(), writes, removals })?)
    }

    /// Fails if a `schema.lock` would change such that an object in a cluster could stop being valid.
    pub fn refuse_breaking(&self) -> Result<(), Diagnostics> {
        let mut errors = Diagnostics::default();
        for (path, content) in self.writes.iter().filter(|(path, _)| path.ends_with("/schema.lock")) {
            let Ok(old) = fs::read_to_string(self.root.join(path)) else { continue };
            let remedy =
                "keep the old schema through resource.yaml, or pass --accept-breaking if no cluster depends on it";
            match (old.parse::<Outline>(), String::from_utf8_lossy(content).parse()) {
                (Ok(old), Ok(new)) => {
                    for change in krmgen_lock::diff(&old, &new).iter().filter(|change| change.breaking) {
                        errors.push(Place::file(path).says(format!("a breaking change: {change}"), remedy));
                    }
                }
                (Err(error), _) | (_, Err(error)) => errors.push(Place::file(path).says(error.to_string(), remedy)),
            }
        }
        errors.or(())
    }

    /// Stages every file before it moves any into place, so that a full disk leaves the project as it was.
    pub fn apply(&self) -> Result<(), Error> {
        fs::create_dir_all(&self.root).map_err(while_doing("create", &self.root))?;
        let stage = tempfile::Builder::new().prefix(".krmgen-").tempdir_in(&self.root);
        let stage = stage.map_err(while_doing("write to", &self.root))?;
        let staged = |index: usize| stage.path().join(index.to_string());
        for (index, (path, content)) in self.writes.iter().enumerate() {
            let target = self.root.join(path);
            fs::create_dir_all(target.parent().unwrap_or(&self.root))
                .map_err(while_doing("make a folder for", &target))?;
            write(&staged(index), content).map_err(while_doing("write", &target))?;
        }
        for (index, path) in self.writes.keys().enumerate() {
            let target = self.root.join(path);
            fs::rename(staged(index), &target).map_err(while_doing("write", &target))?;
        }
        for path in &self.removals {
            let target = self.root.join(path);
            fs::remove_file(&target).map_err(while_doing("remove", &target))?;
            // This stops at the first folder that still holds something.
            target.ancestors().skip(1).take_while(|folder| fs::remove_dir(folder).is_ok()).for_each(drop);
        }
        Ok(())
    }
}

fn write(path: &Path, content: &[u8]) -> std::io::Result<()> {
    fs::write(path, content)?;
    #[cfg(unix)]
    if content.starts_with(b"#!") {
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    Ok(())
}

pub fn is_marked(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = fs::File::open(path).and_then(|file| file.take(MARK.len() as u64 + 16).read_to_end(&mut start));
    read.is_ok() && String::from_utf8_lossy(&start).lines().next().is_some_and(|line| line.contains(MARK))
}

pub fn list_files(root: &Path, folder: &str, found: &mut Vec<String>) {
    for entry in fs::read_dir(root.join(folder)).into_iter().flatten().flatten() {
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => list_files(root, &path, found),
            Ok(kind) if kind.is_file() => found.push(path),
            _ => {}
        }
    }
}
