//! Which files declare which package, found without compiling them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;
use std::{fs, io};

use regex::Regex;

use crate::naming::is_version;

/// The import names of the files of each package.
pub type Index = BTreeMap<String, Vec<String>>;

static COMMENT_OR_PACKAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"//.*|(?s:/\*.*?\*/)|(?-u:\b)package[ \t\r\n]+([A-Za-z0-9_.]+)[ \t\r\n]*;").expect("a valid pattern")
});

pub fn scan(root: &Path) -> io::Result<Index> {
    let mut index = Index::new();
    scan_folder(root, "", &mut index)?;
    for files in index.values_mut() {
        files.sort();
    }
    Ok(index)
}

fn scan_folder(root: &Path, prefix: &str, index: &mut Index) -> io::Result<()> {
    for entry in fs::read_dir(root.join(prefix))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.path().is_dir() {
            let is_build_output = matches!(name.as_str(), "target" | "node_modules");
            if !name.starts_with('.') && !is_build_output {
                scan_folder(root, &format!("{prefix}{name}/"), index)?;
            }
        } else if entry.path().extension().is_some_and(|extension| extension == "proto") {
            let bytes = fs::read(entry.path())?;
            let text = String::from_utf8_lossy(&bytes);
            let package = COMMENT_OR_PACKAGE.captures_iter(&text).find_map(|found| found.get(1));
            index
                .entry(package.map_or("", |found| found.as_str()).to_owned())
                .or_default()
                .push(format!("{prefix}{name}"));
        }
    }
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
