//! Gathers manifests from files, folders and kustomizations.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use walkdir::{DirEntry, WalkDir};

use super::manifest::Manifest;
use crate::cli::error::Error;
use crate::cli::input::{located, open};

#[derive(Default)]
pub struct Tree {
    pub manifests: Vec<Manifest>,
    /// Each document that cannot be read: its file, and why.
    pub unreadable: Vec<(String, String)>,
}

impl Tree {
    /// Fails only for a path that is not there.
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut tree = Self::default();
        for path in paths {
            if path.is_dir() {
                tree.add_folder(path);
                continue;
            }
            let (file, input) = open(path);
            let input = input.map_err(|error| Error::Input(vec![located(&file, &error.into())]))?;
            tree.add(&file, Ok(input), false);
        }
        Ok(tree)
    }

    pub fn kustomized(folder: &Path) -> Result<Self, Error> {
        let failed = |why: String| Error::Input(vec![format!("cannot build {}: {why}", folder.display())]);
        let mut kubectl = Command::new("kubectl");
        let output = kubectl.args(["kustomize", "--"]).arg(folder).stdin(Stdio::null()).output();
        let output = output.map_err(|error| failed(format!("kubectl does not run ({error}); put it on the PATH")))?;
        if !output.status.success() {
            return Err(failed(String::from_utf8_lossy(&output.stderr).trim().to_owned()));
        }
        let (mut tree, name) = (Self::default(), format!("<kustomize {}>", folder.display()));
        tree.add(&name, Ok(Box::new(io::Cursor::new(output.stdout))), false);
        Ok(tree)
    }

    fn add_folder(&mut self, folder: &Path) {
        let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && holds_manifests(entry.path()) => {
                    let (file, input) = open(entry.path());
                    self.add(&file, input, true);
                }
                Ok(_) => {}
                // What a link leads back to is read by its own path.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    self.unreadable.push((error.path().unwrap_or(folder).display().to_string(), error.to_string()));
                }
            }
        }
    }

    /// A file that `is_found` in a folder may be any other tool's, such as a chart's values.
    fn add(&mut self, file: &str, input: io::Result<Box<dyn Read>>, is_found: bool) {
        let documents = input.map_err(Into::into).and_then(krmgen_yaml::read_each).unwrap_or_else(|it| vec![Err(it)]);
        for document in documents {
            let objects = match document {
                Ok(it) if is_found && ["apiVersion", "kind"].iter().all(|key| it.value.get(key).is_none()) => continue,
                Ok(document) => Manifest::all_in(file, document),
                Err(error) => vec![Err(located(file, &error))],
            };
            for object in objects {
                match object {
                    Ok(manifest) if manifest.is_local() => {}
                    Ok(manifest) => self.manifests.push(manifest),
                    Err(why) => self.unreadable.push((file.to_owned(), why)),
                }
            }
        }
    }

    /// With nothing to plan, a success would only hide a wrong path.
    pub fn require_objects(self) -> Result<Self, Error> {
        let nothing = "the input holds no object; pass -f a YAML or JSON file, a folder of them, or -";
        match (&self.manifests[..], &self.unreadable[..]) {
            ([], []) => Err(Error::Input(vec![nothing.into()])),
            ([], mistakes) => Err(Error::Input(mistakes.iter().map(|(_, why)| why.clone()).collect())),
            _ => Ok(self),
        }
    }
}

fn holds_manifests(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known))
        && path.file_stem().is_some_and(|stem| stem != "kustomization")
}
