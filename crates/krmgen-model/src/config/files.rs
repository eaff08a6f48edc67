//! The files of a project that are the user's and that bear on generating.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Place};

pub const PROJECT_FILE: &str = "krmgen.yaml";

/// The user's files, in memory, so that a change can be tried before anything is written.
#[derive(Clone, Debug)]
pub struct UserFiles {
    pub root: PathBuf,
    /// By path from the root, with `/`.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl UserFiles {
    pub fn read(root: &Path) -> Result<Self, Diagnostic> {
        let mut project = Self { root: root.to_owned(), files: BTreeMap::new() };
        if !project.load(PROJECT_FILE)? {
            return Err(Place::file(root.join(PROJECT_FILE).display().to_string())
                .says("there is no krmgen project here", "start one with `krmgen init`, or name one with `-C DIR`"));
        }
        for service in project.folders("services") {
            project.load(&format!("{service}/service.yaml"))?;
            project.load(&format!("{service}/src/shared.rs"))?;
            for kind in project.folders(&format!("{service}/src")) {
                for file in ["resource.yaml", "hooks.rs", "mapper.rs"] {
                    project.load(&format!("{kind}/{file}"))?;
                }
            }
        }
        Ok(project)
    }

    fn folders(&self, parent: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.root.join(parent)).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.path().is_dir());
        folders.map(|entry| format!("{parent}/{}", entry.file_name().to_string_lossy())).collect()
    }

    fn load(&mut self, path: &str) -> Result<bool, Diagnostic> {
        let mut bytes = Vec::new();
        // One byte over, for the YAML reader to refuse.
        let limit = krmgen_yaml::MAX_BYTES as u64 + 1;
        match std::fs::File::open(self.root.join(path)).and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
            Ok(_) => Ok(self.files.insert(path.to_owned(), bytes).is_none()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            Err(error) => Err(Place::file(path).says(format!("cannot be read: {error}"), "make it a readable file")),
        }
    }
}
