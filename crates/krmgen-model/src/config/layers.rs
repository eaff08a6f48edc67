//! A kind's settings, laid over each other: the project's defaults, the service's, presets, then its own.

use std::sync::Arc;

use krmgen_yaml::Document;
use serde_json::Value;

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
        let sets = |layer: &&Layer| !keys.iter().fold(layer.value(), |value, key| &value[key]).is_null();
        self.0.iter().rfind(sets).or(self.0.last()).map(|layer| layer.place(keys)).unwrap_or_default()
    }

    /// Where the string `text` stands beneath `keys`. Lists accumulate, so an index would not say.
    pub fn place_of_text(&self, keys: &[&str], text: &str) -> Place {
        let within = |layer: &Layer| {
            let value = keys.iter().fold(layer.value(), |value, key| &value[key]);
            Some(layer.place(&[&(keys.join(".") + &path_to(text, value)?)]))
        };
        self.0.iter().find_map(within).unwrap_or_else(|| self.place(keys))
    }
}

fn path_to(text: &str, value: &Value) -> Option<String> {
    match value {
        Value::Object(members) => members.iter().find_map(|(key, to)| Some(format!(".{key}{}", path_to(text, to)?))),
        Value::Array(items) => items.iter().zip(0..).find_map(|(to, at)| Some(format!("[{at}]{}", path_to(text, to)?))),
        other => (other == text).then(String::new),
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
