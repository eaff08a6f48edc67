//! Reads manifests from files, folders and standard input, remembering where each value was written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use krmgen_yaml::Document;
use serde_json::Value;

use super::error::Error;
use crate::k8s::Object;
use crate::message::join;

/// One object that a person wrote.
pub struct Manifest {
    pub object: Object,
    source: Source,
}

#[derive(Clone)]
struct Source {
    file: Arc<str>,
    document: Arc<Document>,
    /// The path of the object in its document, when it is an item of a `List`.
    path: String,
}

impl Source {
    fn position(&self, path: &str) -> String {
        format!("{}:{}", self.file, self.document.line(&join(&self.path, path)))
    }
}

impl Manifest {
    /// `file:line` of a path in the object.
    pub fn position(&self, path: &str) -> String {
        self.source.position(path)
    }

    pub fn kind(&self) -> &str {
        self.object.text("kind").unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        self.object.text("apiVersion").and_then(|version| version.split_once('/')).map_or("", |(group, _)| group)
    }
}

/// The documents of a file, or of standard input for `-`. The error names the file and line.
pub fn read_documents(path: &Path) -> Result<(String, Vec<Document>), String> {
    let (file, documents) = if path == Path::new("-") {
        ("<stdin>".to_owned(), krmgen_yaml::read(io::stdin().lock()))
    } else {
        (path.display().to_string(), File::open(path).map_err(Into::into).and_then(krmgen_yaml::read))
    };
    let located = |error: krmgen_yaml::Error| match error.line() {
        Some(line) => format!("{file}:{line}: {error}"),
        None => format!("{file}: {error}"),
    };
    let documents = documents.map_err(located)?;
    Ok((file, documents))
}

/// Reports the mistakes of all files at once.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Manifest>, Error> {
    let (mut manifests, mut mistakes, mut files) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
        } else if let Err(error) = find_files(path, &mut files) {
            mistakes.push(format!("{}: cannot be read: {error}", path.display()));
        }
    }
    for path in files {
        let Ok((file, documents)) = read_documents(&path).map_err(|mistake| mistakes.push(mistake)) else { continue };
        for mut document in documents {
            let value = document.value.take();
            let source = Source { file: file.as_str().into(), document: Arc::new(document), path: String::new() };
            unpack(value, source, &mut manifests, &mut mistakes);
        }
    }
    if manifests.is_empty() && mistakes.is_empty() {
        mistakes.push("the input holds no object; pass -f a YAML or JSON file, a folder of them, or -".into());
    }
    if mistakes.is_empty() { Ok(manifests) } else { Err(Error::Input(mistakes)) }
}

/// As with `kubectl -f`, subfolders are left out.
fn find_files(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    let is_manifest = |path: &PathBuf| {
        path.extension().is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending == *known))
    };
    files.extend(entries.into_iter().filter(|path| is_manifest(path) && !path.is_dir()));
    Ok(())
}

fn unpack(mut value: Value, source: Source, manifests: &mut Vec<Manifest>, mistakes: &mut Vec<String>) {
    if value["kind"].as_str().is_some_and(|kind| kind.ends_with("List"))
        && let Some(Value::Array(items)) = value.get_mut("items").map(Value::take)
    {
        for (index, item) in items.into_iter().enumerate() {
            let path = join(&source.path, &format!("items[{index}]"));
            unpack(item, Source { path, ..source.clone() }, manifests, mistakes);
        }
        return;
    }
    let object = Object(value);
    let missing = ["apiVersion", "kind"].into_iter().find(|path| object.text(path).is_none());
    let optional = [("metadata", true), ("metadata.labels", true), ("metadata.annotations", true), ("status", true)];
    let misshapen =
        optional.into_iter().chain([("metadata.name", false), ("metadata.namespace", false)]).find(|(path, is_map)| {
            crate::k8s::json_at(&object.0, path)
                .is_some_and(|value| if *is_map { !value.is_object() } else { !value.is_string() })
        });
    if let Some(path) = missing {
        mistakes.push(format!("{}: not a Kubernetes object: `{path}` is missing", source.position(path)));
    } else if let Some((path, is_map)) = misshapen {
        let expected = if is_map { "an object" } else { "a string; put it in quotes" };
        mistakes.push(format!("{}: {path}: must be {expected}", source.position(path)));
    } else {
        manifests.push(Manifest { object, source });
    }
}
