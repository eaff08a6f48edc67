//! A kind's settings, laid over each other: the project's defaults, the service's, presets, then its own.

use std::sync::Arc;

use krmgen_yaml::Document;
use serde::Deserialize;
use serde_json::Value;

use super::InputConfig;
use crate::diagnostic::{Diagnostic, Place, suggest};

/// Settings at some path of some file.
#[derive(Clone, Debug)]
pub struct Layer {
    pub file: String,
    document: Arc<Document>,
    keys: Vec<String>,
}

impl Layer {
    pub fn new(file: &str, document: Document) -> Self {
        Self { file: file.to_owned(), document: Arc::new(document), keys: Vec::new() }
    }

    pub fn child(&self, key: &str) -> Self {
        Self { keys: [&self.keys[..], &[key.to_owned()]].concat(), ..self.clone() }
    }

    pub fn value(&self) -> &Value {
        self.keys.iter().fold(&self.document.value, |value, key| &value[key])
    }

    /// Where `keys` stand beneath this layer.
    pub fn place(&self, keys: &[&str]) -> Place {
        let path: Vec<_> = self.keys.iter().map(String::as_str).chain(keys.iter().copied()).collect();
        Place::line(&self.file, self.document.line(&path.join(".")))
    }
}

/// The layers of one kind. Later ones win, except that lists accumulate.
#[derive(Clone, Debug, Default)]
pub struct Layers(pub Vec<Layer>);

impl Layers {
    /// Adds `layer` after the presets that it lists, each of them once.
    pub fn add(&mut self, layer: Layer, presets: &Layer) -> Result<(), Diagnostic> {
        self.add_within(layer, presets, &mut Vec::new())
    }

    fn add_within(&mut self, layer: Layer, presets: &Layer, open: &mut Vec<String>) -> Result<(), Diagnostic> {
        for name in layer.value()["presets"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            let (preset, place) = (presets.child(name), layer.place(&["presets"]));
            if open.iter().any(|outer| outer == name) {
                let cause = format!("presets extend each other in a cycle: {} → {name}", open.join(" → "));
                return Err(place.says(cause, "move what they share to a preset of its own"));
            }
            if preset.value().is_null() {
                let known = presets.value().as_object().into_iter().flat_map(|known| known.keys());
                return Err(place.says(format!("krmgen.yaml has no preset `{name}`"), suggest(name, known)));
            }
            if !self.0.iter().any(|added| added.keys == preset.keys) {
                open.push(name.to_owned());
                self.add_within(preset, presets, open)?;
                open.pop();
            }
        }
        self.0.push(layer);
        Ok(())
    }

    pub fn merged(&self) -> Value {
        let mut merged = Value::Null;
        for layer in &self.0 {
            merge(&mut merged, layer.value());
        }
        merged
    }

    /// Where `keys` were last set, else the nearest place in the kind's own file.
    pub fn place(&self, keys: &[&str]) -> Place {
        self.setting(keys).or_else(|| Some(self.0.last()?.place(keys))).unwrap_or_default()
    }

    /// Where `keys` were last set, if anywhere.
    pub fn setting(&self, keys: &[&str]) -> Option<Place> {
        let sets = |layer: &&Layer| !keys.iter().fold(layer.value(), |value, key| &value[key]).is_null();
        self.0.iter().rfind(sets).map(|layer| layer.place(keys))
    }

    /// Where a `request` gives `field` that input: beside the name of `method`, as in a route, else beneath `keys`.
    pub fn request_setting(&self, keys: &[&str], method: &str, field: &str, input: &InputConfig) -> Option<Place> {
        let fills = |holder: &Value| InputConfig::deserialize(&holder["request"][field]).is_ok_and(|it| it == *input);
        let is_named = |name: &str| format!(".{method}").ends_with(&format!(".{name}"));
        let named = |layer: &Layer| {
            let path = path_where(&|it| it["name"].as_str().is_some_and(is_named) && fills(it), layer.value())?;
            Some(layer.place(&[path.trim_start_matches('.'), "request", field]))
        };
        self.0.iter().rev().find_map(named).or_else(|| self.setting(&[keys, &["request", field]].concat()))
    }

    /// Where the string `text` stands beneath `keys`. Lists accumulate, so an index would not say.
    pub fn place_of_text(&self, keys: &[&str], text: &str) -> Place {
        let within = |layer: &Layer| {
            let value = keys.iter().fold(layer.value(), |value, key| &value[key]);
            Some(layer.place(&[&(keys.join(".") + &path_where(&|it| it == text, value)?)]))
        };
        self.0.iter().find_map(within).unwrap_or_else(|| self.place(keys))
    }
}

fn path_where(is_it: &dyn Fn(&Value) -> bool, value: &Value) -> Option<String> {
    match value {
        _ if is_it(value) => Some(String::new()),
        Value::Object(members) => {
            members.iter().find_map(|(key, to)| Some(format!(".{key}{}", path_where(is_it, to)?)))
        }
        Value::Array(items) => {
            items.iter().zip(0..).find_map(|(to, at)| Some(format!("[{at}]{}", path_where(is_it, to)?)))
        }
        _ => None,
    }
}

fn merge(base: &mut Value, over: &Value) {
    match (base, over) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(base), Value::Array(over)) => {
            let fresh: Vec<_> = over.iter().filter(|item| !base.contains(item)).cloned().collect();
            base.extend(fresh);
        }
        (base, over) => *base = over.clone(),
    }
}
