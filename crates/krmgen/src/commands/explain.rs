//! `krmgen explain`.

use std::path::Path;

use krmgen_model::explanation::{Call, Explanation, FieldRoles, Reason};

use super::{Outcome, crds};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen explain ShopOrder
  krmgen explain ShopOrder -o json")]
pub struct Arguments {
    /// A kind of the project
    kind: String,
    /// JSON also names the pass that gave each reason
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let model = super::load(project)?;
    let explanations = crds::chosen(&model, std::slice::from_ref(&arguments.kind))?.into_iter().map(Explanation::of);
    let render = |explanation| match arguments.output {
        Format::Text => text(&explanation),
        Format::Json => format!("{:#}\n", serde_json::json!(explanation)),
    };
    super::print(&explanations.map(render).collect::<String>())
}

fn text(explanation: &Explanation) -> String {
    let inferences = explanation.inferences.iter();
    let inferences = inferences.map(|it| format!("  {}: {}{}", it.topic, it.value, why(Some(&it.reason))));
    let hooks = explanation.hooks.then(|| "  The kind's hooks.rs may edit or replace these.".to_owned());
    let sections: [(_, Vec<_>); 3] = [
        ("Inferences", inferences.collect()),
        ("Calls", explanation.calls.iter().flat_map(call).chain(hooks).collect()),
        ("Fields", explanation.fields.iter().flat_map(field).collect()),
    ];
    let mut lines = vec![format!("{} ({})", explanation.kind, explanation.message)];
    for (heading, section) in sections.into_iter().filter(|(_, section)| !section.is_empty()) {
        lines.push(format!("\n{heading}"));
        lines.extend(section);
    }
    lines.join("\n") + "\n"
}

fn why(reason: Option<&Reason>) -> String {
    match reason {
        Some(Reason { setting: Some(place), because, .. }) => format!("  [{place}: {because}]"),
        Some(Reason { because, .. }) => format!("  [{because}]"),
        None => String::new(),
    }
}

fn call(call: &Call) -> Vec<String> {
    let about = call.about.as_ref().map(|about| format!(" ({about})")).unwrap_or_default();
    let mut lines = vec![format!("  {}{about}: {}", call.step, call.method)];
    lines.extend(call.http.iter().map(|binding| format!("    {binding}")));
    lines.extend(call.request.iter().map(|it| {
        let field = if it.field.is_empty() { "the request" } else { &it.field };
        format!("    {field} <- {}{}", it.takes, why(it.reason.as_ref()))
    }));
    lines.push(format!("    reply: {}", call.reply));
    lines
}

fn field(field: &FieldRoles) -> Vec<String> {
    let name = match (&field.path, &field.proto) {
        (Some(path), Some(proto)) => format!("  {path} ({proto})"),
        (path, proto) => format!("  {}", path.as_ref().or(proto.as_ref()).map_or("", String::as_str)),
    };
    // The path tells whether it is in the spec or in status.
    let roles =
        field.roles.iter().enumerate().filter(|(index, it)| *index > 0 || it.reason.is_some() || field.path.is_none());
    let roles = roles.map(|(_, it)| {
        let kinds = if it.kinds.is_empty() { String::new() } else { format!(" to {}", it.kinds.join(" or ")) };
        format!("    {}{kinds}{}", format!("{:?}", it.role).to_lowercase(), why(it.reason.as_ref()))
    });
    std::iter::once(name).chain(roles).collect()
}
