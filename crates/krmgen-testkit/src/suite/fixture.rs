//! The files of a fixture.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Failure, KindFolder};

/// A folder in a kind's `fixtures`.
pub(super) struct Fixture {
    pub name: String,
    pub folder: PathBuf,
}

#[derive(Clone)]
pub(super) struct Manifests {
    pub dependencies: Vec<Value>,
    pub create: Value,
    pub update: Option<Value>,
}

impl Fixture {
    pub fn all_of(kind: &KindFolder) -> Vec<Self> {
        let entries = fs::read_dir(kind.path.join("fixtures")).into_iter().flatten().flatten();
        let fixtures =
            entries.map(|entry| Self { name: entry.file_name().display().to_string(), folder: entry.path() });
        let mut fixtures: Vec<_> = fixtures.filter(|fixture| fixture.folder.is_dir()).collect();
        fixtures.sort_by(|one, other| one.name.cmp(&other.name));
        fixtures
    }

    pub fn read(&self, kind: &KindFolder) -> Result<Manifests, Failure> {
        let wrong = |file: &str| Failure::file(&self.folder.join(file), format!("it must hold one {}", kind.name()));
        let subject = |file: &str| match documents(&self.folder.join(file))?.as_slice() {
            [] => Ok(None),
            [object] if object["kind"] == kind.name() => Ok(Some(object.clone())),
            _ => Err(wrong(file)),
        };
        let (create, update) = (subject("create.yaml")?.ok_or_else(|| wrong("create.yaml"))?, subject("update.yaml")?);
        if update.as_ref().is_some_and(|update| update["metadata"]["name"] != create["metadata"]["name"]) {
            return Err(Failure::file(&self.folder.join("update.yaml"), "it must name the object of create.yaml"));
        }
        Ok(Manifests { dependencies: documents(&self.folder.join("dependencies.yaml"))?, create, update })
    }
}

impl Manifests {
    pub fn iter(&self) -> impl Iterator<Item = &Value> {
        self.dependencies.iter().chain([&self.create]).chain(&self.update)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.dependencies.iter_mut().chain([&mut self.create]).chain(&mut self.update)
    }
}

/// A file that does not exist has none.
pub(super) fn documents(path: &Path) -> Result<Vec<Value>, Failure> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        opened => opened.map_err(|error| Failure::file(path, error))?,
    };
    let documents = krmgen_yaml::read(file).map_err(|error| match error.line() {
        Some(line) => Failure::file(path, format!("line {line}: {error}")),
        None => Failure::file(path, error),
    })?;
    Ok(documents.into_iter().map(|document| document.value).collect())
}
