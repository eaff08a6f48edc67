//! Which files declare which package, found without compiling them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use regex::Regex;

use super::files::read_text;
use crate::naming::is_version;

/// The import names of the files of each package.
pub type Index = BTreeMap<String, Vec<String>>;

static COMMENT_OR_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"//.*|(?s:/\*.*?\*/)|(?-u:\b)package[ \t\r\n]+([A-Za-z0-9_.]+)[ \t\r\n]*;").expect("a valid pattern")
});

/// Folders and files that are not looked at, and those outside which none is.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub excluded: Vec<PathBuf>,
    pub included: Vec<PathBuf>,
}

impl Filter {
    fn excludes(&self, path: &Path) -> bool {
        self.excluded.iter().any(|excluded| path.starts_with(excluded))
    }

    fn includes(&self, file: &Path) -> bool {
        self.included.is_empty() || self.included.iter().any(|included| file.starts_with(included))
    }
}

pub fn scan(root: &Path, filter: &Filter) -> io::Result<Index> {
    let mut index = Index::new();
    scan_folder(&root.canonicalize()?, "", filter, &mut Vec::new(), &mut index)?;
    for files in index.values_mut() {
        files.sort();
    }
    Ok(index)
}

/// `open` has the folders on the way here, since a link may lead back to one.
fn scan_folder(
    root: &Path,
    prefix: &str,
    filter: &Filter,
    open: &mut Vec<PathBuf>,
    index: &mut Index,
) -> io::Result<()> {
    let folder = root.join(prefix);
    let (real, entries) = (folder.canonicalize()?, fs::read_dir(&folder)?.collect::<io::Result<Vec<_>>>()?);
    if open.contains(&real) {
        return Ok(());
    }
    open.push(real);
    for entry in entries {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if name.starts_with('.') || filter.excludes(&path) {
            continue;
        }
        if path.is_dir() {
            if !matches!(name.as_str(), "target" | "node_modules") {
                // A folder that cannot be read matters only if it is imported from, and that is reported.
                scan_folder(root, &format!("{prefix}{name}/"), filter, open, index).ok();
            }
        } else if path.extension().is_some_and(|extension| extension == "proto") && filter.includes(&path) {
            // Compiling reports a file that cannot be read.
            let text = read_text(&path).unwrap_or_default();
            let package = COMMENT_OR_PACKAGE.captures_iter(&text).find_map(|found| found.get(1));
            index
                .entry(package.map_or("", |found| found.as_str()).to_owned())
                .or_default()
                .push(format!("{prefix}{name}"));
        }
    }
    open.pop();
    Ok(())
}

/// Of each API, the package of its newest version that is neither alpha nor beta.
pub fn newest_stable<'a>(packages: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut newest: BTreeMap<String, (u32, &str)> = BTreeMap::new();
    for package in packages {
        let (versions, api): (Vec<_>, Vec<_>) = package.split('.').partition(|segment| is_version(segment));
        if let Some(number) = versions.first().map_or(Some(0), |version| version[1..].parse().ok()) {
            let best = newest.entry(api.join(".")).or_insert((number, package));
            *best = (*best).max((number, package));
        }
    }
    newest.into_values().map(|(_, package)| package.to_owned()).collect()
}
