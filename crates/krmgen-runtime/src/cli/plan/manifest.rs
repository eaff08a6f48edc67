//! One object of a plan's input, and where each of its values was written.

use std::sync::Arc;

use krmgen_yaml::Document;
use serde_json::Value;

use crate::k8s::{Object, json_at};
use crate::message::join;

pub struct Manifest {
    pub object: Object,
    /// None for an object that was read from the cluster.
    source: Option<Source>,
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
    pub fn live(object: Object) -> Self {
        Self { object, source: None }
    }

    /// The objects of a document, and what is wrong with each part of it that is none.
    pub fn all_in(file: &str, mut document: Document) -> Vec<Result<Self, String>> {
        let (value, mut all) = (document.value.take(), Vec::new());
        unpack(value, Source { file: file.into(), document: Arc::new(document), path: String::new() }, &mut all);
        all
    }

    pub fn is_live(&self) -> bool {
        self.source.is_none()
    }

    /// `file:line` of a path in the object.
    pub fn position(&self, path: &str) -> Option<String> {
        Some(self.source.as_ref()?.position(path))
    }

    /// `message`, after the position of the path that it is about.
    pub fn at(&self, path: &str, message: impl std::fmt::Display) -> String {
        self.position(path).map_or_else(|| message.to_string(), |position| format!("{position}: {message}"))
    }

    pub fn kind(&self) -> &str {
        self.object.text("kind").unwrap_or_default()
    }

    pub fn group(&self) -> &str {
        self.object.text("apiVersion").and_then(|version| version.split_once('/')).map_or("", |(group, _)| group)
    }

    /// Whether it only configures a tool such as kpt or kustomize, and is never applied.
    pub fn is_local(&self) -> bool {
        let is_marked = self.object.annotation("config.kubernetes.io/local-config").is_some_and(|it| it != "false");
        is_marked || ["kpt.dev", "kustomize.config.k8s.io"].contains(&self.group())
    }
}

fn unpack(mut value: Value, source: Source, all: &mut Vec<Result<Manifest, String>>) {
    if value["kind"].as_str().is_some_and(|kind| kind.ends_with("List"))
        && let Some(Value::Array(items)) = value.get_mut("items").map(Value::take)
    {
        for (index, item) in items.into_iter().enumerate() {
            let path = join(&source.path, &format!("items[{index}]"));
            unpack(item, Source { path, ..source.clone() }, all);
        }
        return;
    }
    let object = Object(value);
    let missing = ["apiVersion", "kind"].into_iter().find(|path| object.text(path).is_none());
    let optional = [("metadata", true), ("metadata.labels", true), ("metadata.annotations", true), ("status", true)];
    let misshapen =
        optional.into_iter().chain([("metadata.name", false), ("metadata.namespace", false)]).find(|(path, is_map)| {
            json_at(&object.0, path).is_some_and(|value| if *is_map { !value.is_object() } else { !value.is_string() })
        });
    all.push(if let Some(path) = missing {
        Err(format!("{}: not a Kubernetes object: `{path}` is missing", source.position(path)))
    } else if let Some((path, is_map)) = misshapen {
        let expected = if is_map { "an object" } else { "a string; put it in quotes" };
        Err(format!("{}: {path}: must be {expected}", source.position(path)))
    } else {
        Ok(Manifest { object, source: Some(source) })
    });
}
