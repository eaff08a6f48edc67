//! `docs/config.md`, made from the schemas that config files are checked against.

use std::fmt::Write;

use krmgen_model::config::{PROJECT_SCHEMA, RESOURCE_SCHEMA, SERVICE_SCHEMA};
use serde_json::{Map, Value};

use crate::golden;
use crate::project::checkout;

const PREAMBLE: &str = "\
<!-- Generated from crates/krmgen-model/src/config by crates/krmgen/tests/cli/config_reference.rs. Do not edit. -->
# Configuration

A project has one `krmgen.yaml`, a `services/<service>/service.yaml` for each service, and a
`services/<service>/src/<kind>/resource.yaml` for each kind. They hold only what the protos do not say. Run
`krmgen generate` after an edit. An unknown key is an error, and so is a path that names no field.

`generate` writes their JSON Schemas to `.krmgen/`. The first line of each file that krmgen starts, such as
`# yaml-language-server: $schema=.krmgen/krmgen.schema.json`, lets editors complete and check it.

## Layering

A kind's settings are laid over each other in this order:

1. `defaults` in `krmgen.yaml`
2. `defaults` in its `service.yaml`
3. its `resource.yaml`

Each of these comes after the presets that it lists, and a preset after those that it lists. A preset applies once,
where it is first named. Mappings merge key by key, lists accumulate, and otherwise the later value wins. A key with no
value counts as absent. A shared entry of `fields` or `status` applies to the kinds that have that field, and must fit
at least one.

```yaml
# krmgen.yaml
presets:
  audited:
    crd: {categories: [audited]}
    fields: {author: {immutable: true}}
```

```yaml
# resource.yaml
kind: LibraryBook
message: example.library.v1.Book
presets: [audited]
crd: {shortNames: [book]}
fields:
  isbn: {validate: {pattern: \"^[0-9]{13}$\"}}
  unlock_code: {secret: true}
```
";

/// Writes a section for each file, followed by those of the types that it is the first to mention.
#[derive(Default)]
struct Reference {
    text: String,
    definitions: Map<String, Value>,
    mentioned: Vec<String>,
}

fn choices(schema: &Value) -> Option<&Vec<Value>> {
    schema["anyOf"].as_array().or(schema["oneOf"].as_array())
}

fn strings(value: &Value) -> Vec<&str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str).collect()
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ").replace('|', "\\|")
}

fn title(definition: &str) -> &str {
    definition.strip_suffix("Config").unwrap_or(definition)
}

impl Reference {
    fn file(&mut self, name: &str, schema: &Value) {
        self.definitions = schema["$defs"].as_object().cloned().unwrap_or_default();
        let mut next = self.mentioned.len();
        self.section(&format!("## {name}"), schema);
        while let Some(name) = self.mentioned.get(next).cloned() {
            self.section(&format!("### {}", title(&name)), &self.definitions[&name].clone());
            next += 1;
        }
    }

    fn section(&mut self, heading: &str, schema: &Value) {
        let (columns, rows) = match schema.get("properties") {
            Some(_) => ("| Key | Type | Meaning |\n|---|---|---|", self.keys(schema)),
            None => ("| Value | Meaning |\n|---|---|", self.values(schema)),
        };
        writeln!(self.text, "\n{heading}\n\n{}\n\n{columns}\n{}", description(schema), rows.join("\n")).unwrap();
    }

    fn keys(&mut self, schema: &Value) -> Vec<String> {
        let row = |(key, property): (&String, &Value)| {
            assert_ne!(description(property), "", "`{key}` needs a doc comment");
            let required = if strings(&schema["required"]).contains(&key.as_str()) { ", required" } else { "" };
            format!("| `{key}` | {}{required} | {} |", self.type_of(property), description(property))
        };
        schema["properties"].as_object().unwrap().iter().map(row).collect()
    }

    fn values(&mut self, schema: &Value) -> Vec<String> {
        let all = choices(schema).map_or(std::slice::from_ref(schema), Vec::as_slice);
        all.iter().map(|choice| format!("| {} | {} |", self.type_of(choice), description(choice))).collect()
    }

    fn type_of(&mut self, schema: &Value) -> String {
        if let Some(name) = schema["$ref"].as_str() {
            return self.link(name.rsplit('/').next().unwrap());
        }
        let words = [strings(&schema["enum"]), strings(&schema["const"])].concat();
        let types: Vec<_> = match choices(schema) {
            Some(choices) => choices.iter().filter(|c| c["type"] != "null").map(|c| self.type_of(c)).collect(),
            None if !words.is_empty() => words.iter().map(|word| format!("`{word}`")).collect(),
            None => strings(&schema["type"]).iter().filter(|t| **t != "null").map(|t| self.plain(t, schema)).collect(),
        };
        if types.is_empty() { "any".to_owned() } else { types.join(" or ") }
    }

    fn plain(&mut self, name: &str, schema: &Value) -> String {
        match (name, schema["properties"].as_object()) {
            ("array", _) => format!("list of {}", self.type_of(&schema["items"])),
            ("object", None) => format!("map of {}", self.type_of(&schema["additionalProperties"])),
            ("object", Some(keys)) => {
                let keys: Vec<_> =
                    keys.iter().map(|(key, value)| format!("`{key}`: {}", self.type_of(value))).collect();
                format!("{{{}}}", keys.join(", "))
            }
            _ => name.to_owned(),
        }
    }

    fn link(&mut self, name: &str) -> String {
        if name == "ResourceConfig" {
            return "[resource.yaml](#resourceyaml)".to_owned();
        }
        let definition = self.definitions[name].clone();
        if name.starts_with("Switch") || definition.get("enum").is_some() {
            return self.type_of(&definition);
        }
        if !self.mentioned.iter().any(|known| known == name) {
            self.mentioned.push(name.to_owned());
        }
        format!("[{}](#{})", title(name), title(name).to_lowercase())
    }
}

#[test]
fn the_reference_is_current() {
    let mut reference = Reference { text: PREAMBLE.to_owned(), ..Reference::default() };
    reference.file("krmgen.yaml", &PROJECT_SCHEMA);
    reference.file("service.yaml", &SERVICE_SCHEMA);
    reference.file("resource.yaml", &RESOURCE_SCHEMA);
    if let Some(mismatch) = golden::mismatch(&checkout().join("docs/config.md"), &reference.text) {
        panic!("{mismatch}");
    }
}
