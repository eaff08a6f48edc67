//! Notices edits to what a project is generated and built from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use krmgen_model::config::{Config, PROJECT_FILE, UserFiles};

use crate::changes::is_marked;

/// Polling needs no watch for each folder, and sees the same on every file system and with every editor.
const INTERVAL: Duration = Duration::from_millis(300);

type Stamps = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

pub struct Sources {
    root: PathBuf,
    /// Folders of protos and descriptor sets, which may lie outside the project.
    protos: Vec<PathBuf>,
    seen: Stamps,
}

impl Sources {
    /// As they are now.
    pub fn of(root: &Path) -> Self {
        let mut sources = Self { root: root.to_owned(), protos: Vec::new(), seen: Stamps::new() };
        sources.remember();
        sources
    }

    /// Returns once they have changed, and have then been still for a moment.
    pub fn wait_for_edit(&mut self) {
        let mut last = self.seen.clone();
        loop {
            std::thread::sleep(INTERVAL);
            let now = self.stamps();
            if now == last && now != self.seen {
                return self.remember();
            }
            last = now;
        }
    }

    fn remember(&mut self) {
        // While the config is broken, the protos are where they last were.
        if let Some(config) = UserFiles::read(&self.root).ok().and_then(|files| Config::parse(&files).ok()) {
            let protos = &config.project.protos;
            self.protos = protos.paths.iter().chain(&protos.descriptor_sets).map(|path| self.root.join(path)).collect();
        }
        self.seen = self.stamps();
    }

    fn stamps(&self) -> Stamps {
        let mut files: Vec<_> = self.protos.iter().filter(|path| path.is_file()).cloned().collect();
        for folder in self.protos.iter().chain([&self.root]) {
            list_sources(folder, &mut files);
        }
        let stamp = |path: PathBuf| {
            let about = path.metadata().ok()?;
            Some((path, (about.modified().ok(), about.len())))
        };
        files.into_iter().filter_map(stamp).collect()
    }
}

fn list_sources(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        let name = name.to_string_lossy();
        // Editors keep their locks in dot files, and cargo tags its build folder.
        if name.starts_with('.') || name == "target" && folder.join(PROJECT_FILE).exists() {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            if !path.join("CACHEDIR.TAG").exists() {
                list_sources(&path, found);
            }
            continue;
        }
        let is_source = match path.extension().and_then(|extension| extension.to_str()) {
            Some("proto") => true,
            // What krmgen writes must not set it off again.
            Some("rs" | "toml") => !is_marked(&path),
            _ => [PROJECT_FILE, "service.yaml", "resource.yaml"].contains(&&*name),
        };
        found.extend(is_source.then_some(path));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_person_edits_is_watched_and_protos_outside_the_project_too() {
        let folder = tempfile::tempdir().unwrap();
        let mark = format!("// {}\n", krmgen_codegen::MARK);
        let files = [
            ("api/tea.proto", "", true),
            ("shop/krmgen.yaml", "domain: example.com\nprotos: {paths: [../api]}\n", true),
            ("shop/services/tea/src/pot/hooks.rs", "", true),
            ("shop/services/tea/src/pot/.#hooks.rs", "", false),
            ("shop/services/tea/src/pot/mod.rs", &mark, false),
            ("shop/services/tea/src/pot/fixtures/full/create.yaml", "", false),
            ("shop/target/debug/out.rs", "", false),
        ];
        for (path, text, _) in files {
            fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
            fs::write(folder.path().join(path), text).unwrap();
        }
        let seen = Sources::of(&folder.path().join("shop")).seen;
        let seen: Vec<_> = seen.keys().map(|path| path.canonicalize().unwrap()).collect();
        for (path, _, is_watched) in files {
            assert_eq!(seen.contains(&folder.path().join(path).canonicalize().unwrap()), is_watched, "{path}");
        }
    }
}
