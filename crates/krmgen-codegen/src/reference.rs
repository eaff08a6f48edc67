//! Reference pages in Markdown: an index, and a page for each kind.

mod fields;
mod markdown;

use krmgen_model::{Kind, Model};
use markdown::{code, table, text};
use serde_json::Value;

use crate::{Error, Files, MARK, crd, documents, fixtures};

/// The folder of the kinds' pages.
pub const FOLDER: &str = "kinds";

/// What a sample has in place of a fixture's placeholders.
const STAND_INS: [(&str, &str); 6] = [
    ("${id}", "sample"),
    ("${namespace}", "default"),
    ("${project}", "my-project"),
    ("${folder}", "123456789012"),
    ("${organization}", "123456789012"),
    ("${location}", "my-location"),
];

/// The pages, by path from their folder. `fixture` gives the objects of a kind's sample, where the project has one.
pub fn render(model: &Model, fixture: impl Fn(&Kind) -> Option<Vec<Value>>) -> Result<Files, Error> {
    let mut files = Files::new();
    let mut kinds: Vec<_> = model.all_kinds().collect();
    kinds.sort_by_key(|kind| &kind.definition.kind);
    let mut rows = Vec::new();
    for kind in kinds {
        let (name, path) = (&kind.definition.kind, format!("{FOLDER}/{}.md", kind.definition.kind));
        let mut sample = fixture(kind).unwrap_or_else(|| fixtures::minimal(model, kind));
        sample.iter_mut().for_each(fill_placeholders);
        files.insert(path.clone(), page(kind, &documents("a sample", &sample)?).into());
        rows.push([format!("[{name}]({path})"), code(&api_version(kind)), kind.config.service.clone()]);
    }
    let index = table(["Kind", "API version", "Service"], rows);
    let index = format!("<!-- {MARK} -->\n# The kinds of {}\n\n{index}", model.config.project.domain);
    files.insert("README.md".to_owned(), index.into());
    Ok(files)
}

fn fill_placeholders(value: &mut Value) {
    match value {
        Value::String(text) => {
            for (placeholder, stand_in) in STAND_INS {
                *text = text.replace(placeholder, stand_in);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(fill_placeholders),
        Value::Object(members) => members.values_mut().for_each(fill_placeholders),
        _ => {}
    }
}

fn api_version(kind: &Kind) -> String {
    format!("{}/{}", kind.definition.group, kind.definition.version)
}

fn page(kind: &Kind, sample: &str) -> String {
    let schema = crd::described_schema(kind);
    let fence = markdown::fence(sample, 3);
    let mut sections = vec![
        format!("<!-- {MARK} -->\n# {}\n", kind.definition.kind),
        text(schema["description"].as_str().unwrap_or_default()) + "\n",
        facts(kind),
        format!("## Sample\n\n{fence}yaml\n{}\n{fence}\n", sample.trim_end()),
    ];
    for (title, part, object) in [("Spec", "spec", kind.schema.spec), ("Status", "status", kind.schema.status)] {
        let schema: &Value = &schema["properties"][part];
        let rows = fields::rows(kind, object, schema);
        if !rows.is_empty() {
            sections.push(format!("## {title}\n\n{}", table(["Field", "Type", "Description"], rows)));
        }
    }
    sections.join("\n")
}

fn facts(kind: &Kind) -> String {
    let definition = &kind.definition;
    let listed = |items: Vec<String>| items.iter().map(|item| code(item)).collect::<Vec<_>>().join(", ");
    let names = std::iter::once(&definition.plural).chain(&kind.short_names).cloned();
    let facts = [
        ("API version", code(&api_version(kind))),
        ("Other versions", listed(kind.config.settings.crd.other_versions.clone())),
        ("Scope", if definition.cluster_scoped { "Cluster" } else { "Namespace" }.to_owned()),
        ("Names for kubectl", listed(names.collect())),
        // A standalone kind's may be one that krmgen put together.
        ("Message", if kind.config.is_standalone() { String::new() } else { code(&definition.message) }),
        ("Resource name", listed(definition.identity.forms.iter().map(|form| form.pattern.to_string()).collect())),
    ];
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    table(["Property", "Value"], known.map(|(name, value)| [name.to_owned(), value]).collect())
}
