//! No files of the runtime import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;
use syn::{Item, UseTree, Visibility};

/// A path from the crate's root.
type Module = Vec<String>;

#[derive(Default)]
struct File {
    /// What it uses, apart from what it only passes on.
    imports: Vec<Module>,
    /// What each name that a `use` brings in stands for.
    names: BTreeMap<String, Module>,
}

fn read(folder: &Path, module: &Module, files: &mut BTreeMap<Module, File>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let inner =
            if ["mod", "lib"].contains(&stem) { module.clone() } else { [&module[..], &[stem.to_owned()]].concat() };
        if path.is_dir() && stem != "tests" {
            read(&path, &inner, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.insert(inner.clone(), parse(&fs::read_to_string(&path).unwrap(), &inner));
        }
    }
}

fn parse(text: &str, module: &Module) -> File {
    let (text, mut file) = (text.split("#[cfg(test)]\nmod tests {").next().unwrap(), File::default());
    for item in syn::parse_file(text).unwrap().items {
        let Item::Use(item) = item else { continue };
        let mut paths = Vec::new();
        flatten(&item.tree, Vec::new(), &mut paths);
        for path in paths.iter().map(|path| absolute(path, module)) {
            file.imports.extend(matches!(item.vis, Visibility::Inherited).then(|| path.clone()));
            file.names.insert(path.last().cloned().unwrap_or_default(), path);
        }
    }
    let inline = Regex::new(r"\b(crate|super)(::\w+)+").unwrap();
    let code = text
        .lines()
        .filter(|line| !line.starts_with("use ") && !line.starts_with("pub use ") && !line.trim().starts_with("//"));
    for found in code.flat_map(|line| inline.find_iter(line)) {
        file.imports.push(absolute(&found.as_str().split("::").map(str::to_owned).collect::<Vec<_>>(), module));
    }
    file
}

fn flatten(tree: &UseTree, mut path: Module, paths: &mut Vec<Module>) {
    match tree {
        UseTree::Path(step) => {
            path.push(step.ident.to_string());
            flatten(&step.tree, path, paths);
        }
        UseTree::Group(group) => group.items.iter().for_each(|tree| flatten(tree, path.clone(), paths)),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            path.extend((ident != "self").then(|| ident.to_string()));
            paths.push(path);
        }
        UseTree::Glob(_) => paths.push(path),
    }
}

/// A path into another crate becomes one that no file has.
fn absolute(path: &[String], module: &Module) -> Module {
    match path[0].as_str() {
        "crate" => path[1..].to_vec(),
        "self" => [module, &path[1..]].concat(),
        "super" if path.get(1).is_some_and(|next| next == "super") => {
            absolute(&path[1..], &module[..module.len() - 1].to_vec())
        }
        "super" => [&module[..module.len() - 1], &path[1..]].concat(),
        _ => [module, path].concat(),
    }
}

/// The file that defines what a path names.
fn definer(path: &Module, files: &BTreeMap<Module, File>) -> Module {
    let length = (0..=path.len()).rev().find(|length| files.contains_key(&path[..*length])).unwrap();
    let passed_on = path.get(length).and_then(|name| files[&path[..length]].names.get(name));
    passed_on.filter(|other| *other != path).map_or_else(|| path[..length].to_vec(), |other| definer(other, files))
}

/// The files that lie on a circle, each with those of them that it imports.
fn circles(files: &BTreeMap<Module, File>) -> BTreeMap<String, BTreeSet<String>> {
    let imports = |(module, file): (&Module, &File)| {
        let definers = file.imports.iter().map(|path| definer(path, files)).filter(|other| other != module);
        (module.join("/"), definers.map(|other| other.join("/")).collect())
    };
    let graph: BTreeMap<String, BTreeSet<String>> = files.iter().map(imports).collect();
    let leads = |from: &String, to: &String| {
        let (mut open, mut visited) = (vec![from], BTreeSet::new());
        while let Some(next) = open.pop() {
            if visited.insert(next) {
                open.extend(&graph[next]);
            }
        }
        visited.contains(to)
    };
    let back = |(file, imported): (&String, &BTreeSet<String>)| {
        (file.clone(), imported.iter().filter(|other| leads(other, file)).cloned().collect())
    };
    graph.iter().map(back).filter(|(_, imported): &(_, BTreeSet<_>)| !imported.is_empty()).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut files = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Module::new(), &mut files);
    assert_eq!(circles(&files), BTreeMap::new());
}

#[test]
fn a_circle_is_found_through_what_a_module_passes_on() {
    let texts = [
        ("", "pub use a::A; pub use b::B;"),
        ("a", "use super::B;"),
        ("b", "fn f() {\ncrate::A;\n}"),
        ("c", "use crate::A;"),
    ];
    let module = |name: &str| Module::from_iter((!name.is_empty()).then(|| name.to_owned()));
    let files = texts.map(|(name, text)| (module(name), parse(text, &module(name))));
    assert_eq!(circles(&files.into()).into_keys().collect::<Vec<_>>(), ["a", "b"]);
}
