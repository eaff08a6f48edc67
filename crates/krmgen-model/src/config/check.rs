//! Holds a config file against its JSON Schema. serde would stop at the first mistake, and knows no lines.

use serde_json::Value;

use crate::diagnostic::suggest;

/// A value that does not fit.
pub struct Mistake {
    pub path: String,
    pub cause: String,
    pub remedy: String,
}

/// All that is wrong with `value`, given a schema made by schemars.
pub fn check(root: &Value, value: &Value) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    Checker { root }.check(root, value, "", &mut mistakes);
    mistakes
}

struct Checker<'a> {
    root: &'a Value,
}

impl<'a> Checker<'a> {
    /// The plain schemas that `schema` is a choice of.
    fn choices(&self, schema: &'a Value) -> Vec<&'a Value> {
        if let Some(pointer) = schema["$ref"].as_str() {
            return self.root.pointer(pointer.trim_start_matches('#')).map(|to| self.choices(to)).unwrap_or_default();
        }
        match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            Some(branches) => branches.iter().flat_map(|branch| self.choices(branch)).collect(),
            None => vec![schema],
        }
    }

    fn check(&self, schema: &'a Value, value: &Value, path: &str, mistakes: &mut Vec<Mistake>) {
        let choices = self.choices(schema);
        let fitting: Vec<_> = choices.iter().copied().filter(|choice| has_type(choice, value)).collect();
        let subject = if path.is_empty() { "the file".to_owned() } else { format!("`{path}`") };
        let mut report = |cause, remedy| mistakes.push(Mistake { path: path.to_owned(), cause, remedy });
        let words: Vec<_> = fitting.iter().flat_map(|choice| words(choice)).collect();
        match (value, fitting.as_slice()) {
            (_, []) => {
                let mut wanted: Vec<_> = choices.iter().flat_map(|choice| types(choice)).filter_map(describe).collect();
                wanted.dedup();
                let quote = wanted.contains(&"a string") && (value.is_number() || value.is_boolean());
                let unquoted = value.as_str().and_then(|text| text.parse::<Value>().ok());
                let remedy = match unquoted {
                    _ if quote => "put it in quotes",
                    Some(bare) if choices.iter().any(|choice| has_type(choice, &bare)) => "remove the quotes",
                    _ => "see docs/config.md in krmgen for its form",
                };
                report(format!("{subject} must be {}", wanted.join(" or ")), remedy.to_owned());
            }
            (Value::String(word), _) if !words.is_empty() && !words.contains(&word.as_str()) => {
                report(format!("{subject} cannot be `{word}`"), suggest(word, words));
            }
            (Value::Number(number), [schema, ..]) => {
                let (least, most) = (schema["minimum"].as_f64(), schema["maximum"].as_f64());
                if number.as_f64() < least || most.is_some() && number.as_f64() > most {
                    report(format!("{subject} is out of range"), "give a small number, not below 0".to_owned());
                }
            }
            (Value::Array(items), [schema, ..]) => {
                for (index, item) in items.iter().enumerate() {
                    self.check(&schema["items"], item, &format!("{path}[{index}]"), mistakes);
                }
            }
            (Value::Object(members), [first, ..]) => {
                let knows = |schema: &&&Value| members.keys().any(|key| schema["properties"].get(key).is_some());
                self.check_members(fitting.iter().find(knows).unwrap_or(first), members, path, mistakes);
            }
            _ => {}
        }
    }

    fn check_members(
        &self,
        schema: &'a Value,
        members: &serde_json::Map<String, Value>,
        path: &str,
        mistakes: &mut Vec<Mistake>,
    ) {
        let child = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
        for (key, member) in members {
            let rest = &schema["additionalProperties"];
            match schema["properties"].get(key) {
                None if rest == false => mistakes.push(Mistake {
                    path: child(key),
                    cause: format!("unknown key `{}`", child(key)),
                    remedy: suggest(key, schema["properties"].as_object().into_iter().flat_map(|known| known.keys())),
                }),
                property => self.check(property.unwrap_or(rest), member, &child(key), mistakes),
            }
        }
        for key in strings(&schema["required"]).filter(|key| !members.contains_key(*key)) {
            let about = schema["properties"][key]["description"].as_str().unwrap_or_default().replace('\n', " ");
            let (cause, remedy) = (format!("`{}` is missing", child(key)), format!("add `{key}:`. {about}"));
            mistakes.push(Mistake { path: path.to_owned(), cause, remedy });
        }
    }
}

/// The strings of a list, or the one string.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    strings(&schema["type"])
}

fn words(schema: &Value) -> impl Iterator<Item = &str> {
    strings(&schema["enum"]).chain(strings(&schema["const"]))
}

fn has_type(schema: &Value, value: &Value) -> bool {
    schema.get("type").is_none()
        || types(schema).any(|name| match value {
            Value::Null => name == "null",
            Value::Bool(_) => name == "boolean",
            Value::Number(number) => name == "number" || name == "integer" && !number.is_f64(),
            Value::String(_) => name == "string",
            Value::Array(_) => name == "array",
            Value::Object(_) => name == "object",
        })
}

fn describe(type_name: &str) -> Option<&'static str> {
    Some(match type_name {
        "boolean" => "true or false",
        "integer" => "a whole number",
        "number" => "a number",
        "string" => "a string",
        "array" => "a list",
        "object" => "a mapping",
        _ => return None,
    })
}
