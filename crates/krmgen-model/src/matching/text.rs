//! Writes a `resource.yaml` as a person would: one line for each setting, and one for each field.

use serde_json::Value;

const ORDER: [&str; 10] =
    ["kind", "message", "crd", "acronyms", "identity", "methods", "labels", "fields", "status", "extraFields"];
const WIDTH: usize = 120;

pub fn resource_yaml(config: &Value) -> String {
    let mut lines = Vec::new();
    for key in ORDER.into_iter().filter(|key| !config[*key].is_null()) {
        let line = format!("{key}: {}", flow(&config[key]));
        let is_table = matches!(key, "fields" | "status" | "extraFields");
        match config[key]
            .as_object()
            .filter(|members| line.len() > WIDTH || is_table && members.values().any(has_settings))
        {
            Some(members) => {
                lines.push(format!("{key}:"));
                lines.extend(members.iter().map(|(name, member)| format!("  {}: {}", scalar(name), flow(member))));
            }
            None => lines.push(line),
        }
    }
    lines.join("\n") + "\n"
}

fn has_settings(entry: &Value) -> bool {
    entry.as_object().is_some_and(|settings| !settings.is_empty())
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(text) => scalar(text),
        Value::Array(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let members = members.iter().map(|(name, member)| format!("{}: {}", scalar(name), flow(member)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

fn scalar(text: &str) -> String {
    let means_more =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&text.to_lowercase().as_str());
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-/ '".contains(c))
        && !text.ends_with(' ');
    if is_plain && !means_more { text.to_owned() } else { Value::from(text).to_string() }
}
