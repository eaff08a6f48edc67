//! Embeds the library crates that a project needs, so that generator and runtime always match.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

const LIBRARIES: [&str; 8] = ["component", "definition", "kind", "lock", "mock", "runtime", "testkit", "yaml"];

fn main() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let root = variable("CARGO_MANIFEST_DIR")?.join("../..");
    let mut paths = vec!["Cargo.toml".to_owned(), "Cargo.lock".to_owned()];
    for library in LIBRARIES {
        paths.push(format!("crates/krmgen-{library}/Cargo.toml"));
        collect(&root, &format!("crates/krmgen-{library}/src"), &mut paths)?;
    }
    paths.sort();
    let mut table = String::new();
    for path in paths {
        let source = format!("/../../{path}");
        writeln!(table, "({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {source:?}))),")
            .map_err(io::Error::other)?;
    }
    fs::write(variable("OUT_DIR")?.join("libraries.rs"), format!("&[\n{table}]"))
}

fn collect(root: &Path, folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    println!("cargo::rerun-if-changed=../../{folder}");
    for entry in fs::read_dir(root.join(folder))? {
        let path = format!("{folder}/{}", entry?.file_name().to_string_lossy());
        if root.join(&path).is_dir() {
            collect(root, &path, paths)?;
        } else {
            paths.push(path);
        }
    }
    Ok(())
}
