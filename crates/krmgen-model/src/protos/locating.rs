//! From the `protos` of `krmgen.yaml` to folders and descriptors, and the files of each package in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::buf::Workspace;
use super::files::{self, OwnFiles};
use super::index::{self, Index};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Diagnostics, Place};

#[derive(Default)]
pub struct Located {
    pub files: OwnFiles,
    /// The files that may hold resources.
    pub index: Index,
    pub buf_dependencies: Vec<String>,
}

impl Located {
    /// `unwritten` has descriptor sets that are not on disk yet, by their paths.
    pub fn new(config: &Config, unwritten: &BTreeMap<String, Vec<u8>>, errors: &mut Diagnostics) -> Self {
        let (settings, root) = (&config.project.protos, &config.root);
        let place = |key| config.layer.place(&["protos", key]);
        let mut located = Self::default();
        located.files.root.clone_from(root);
        for path in &settings.descriptor_sets {
            let read = || std::fs::read(without_parent_steps(root, path)).map_err(|error| error.to_string());
            let bytes = unwritten.get(path).cloned().map_or_else(read, Ok);
            let set = bytes.and_then(|bytes| files::decode_set(&bytes).map_err(|error| error.to_string()));
            let remedy = "make one with `protoc --include_imports --include_source_info -o FILE`";
            let set =
                set.map_err(|e| place("descriptorSets").says(format!("`{path}` is no descriptor set: {e}"), remedy));
            for file in errors.keep(set).into_iter().flatten() {
                let (package, name) = (file.file_descriptor_proto().package().to_owned(), file.name().to_owned());
                if !settings.exclude.iter().any(|path| Path::new(&name).starts_with(path)) {
                    located.index.entry(package).or_default().push(name.clone());
                }
                located.files.compiled.entry(name).or_insert(file);
            }
        }
        let is_in_a_set = |path: &&String| located.files.compiled.keys().any(|name| Path::new(name).starts_with(path));
        let on_disk = settings.exclude.iter().filter(|path| !is_in_a_set(path) || root.join(path).exists());
        let excluded = on_disk.filter_map(|path| {
            let real = real_path(&without_parent_steps(root, path)).map_err(|error| {
                let remedy = "give a file or a folder, relative to the project and with no wildcards";
                place("exclude").says(format!("`{path}` cannot be excluded: {error}"), remedy)
            });
            errors.keep(real)
        });
        let excluded: Vec<_> = excluded.collect();
        for (key, paths) in [("paths", &settings.paths), ("imports", &settings.imports)] {
            for path in paths {
                errors.keep(located.add_folder(path, key == "imports", &excluded, &place(key)));
            }
        }
        located
    }

    fn add_folder(
        &mut self,
        path: &str,
        is_import: bool,
        excluded: &[PathBuf],
        place: &Place,
    ) -> Result<(), Diagnostic> {
        let unreadable = |error| {
            let cause = format!("the proto folder `{path}` cannot be read: {error}");
            place.clone().says(cause, "give a folder, relative to the project")
        };
        let workspace = Workspace::at(&without_parent_steps(&self.files.root, path), &self.files.root)?;
        self.buf_dependencies.extend(workspace.dependencies);
        for mut module in workspace.modules {
            std::fs::read_dir(&module.folder).map_err(unreadable)?;
            if !is_import && !module.is_import {
                module.filter.excluded.extend_from_slice(excluded);
                for (package, files) in index::scan(&module.folder, &module.filter).map_err(unreadable)? {
                    self.index.entry(package).or_default().extend(files);
                }
            }
            self.files.folders.push(module.folder);
        }
        Ok(())
    }
}

/// The path by which a scan comes upon a file or a folder. If it is itself a link, that is not followed.
fn real_path(path: &Path) -> std::io::Result<PathBuf> {
    match (path.symlink_metadata()?.is_symlink(), path.parent().zip(path.file_name())) {
        (true, Some((parent, name))) => Ok(parent.canonicalize()?.join(name)),
        _ => path.canonicalize(),
    }
}

/// `root` joined with `path`, such that it resolves before `init` has made `root`.
fn without_parent_steps(root: &Path, path: &str) -> PathBuf {
    let (mut base, mut rest) = (root, Path::new(path));
    while let (false, Some(parent), Ok(after)) = (base.exists(), base.parent(), rest.strip_prefix("..")) {
        (base, rest) = (parent, after);
    }
    base.join(rest)
}
