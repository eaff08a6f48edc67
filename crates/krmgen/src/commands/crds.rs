//! `krmgen crds`.

use std::path::Path;

use krmgen_codegen::crd;
use krmgen_model::{Diagnostics, Kind, Model};

use super::Outcome;
use super::selection::Selection;
use crate::error::in_arguments;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen crds | kubectl apply --server-side -f -
  krmgen crds ShopOrder
  krmgen crds --service shop")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// JSON is one List
    #[arg(short, long, value_enum, default_value = "yaml")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let model = super::load(project)?;
    let kinds = arguments.selection.of(&model)?;
    let yaml = |kind: &&Kind| crd::to_yaml(&crd::render(kind, true));
    super::print(&match arguments.output {
        Format::Yaml => kinds.iter().map(yaml).collect::<Result<Vec<_>, _>>()?.join("---\n"),
        Format::Json => json_list(&kinds),
    })
}

pub fn json_list(kinds: &[&Kind]) -> String {
    let crds: Vec<_> = kinds.iter().map(|kind| crd::render(kind, true)).collect();
    format!("{}\n", serde_json::json!({"apiVersion": "v1", "kind": "List", "items": crds}))
}

pub fn chosen<'a>(model: &'a Model, names: &[String]) -> Result<Vec<&'a Kind>, Diagnostics> {
    let is_called = |kind: &Kind, name: &String| kind.definition.kind.eq_ignore_ascii_case(name);
    let mut errors = Diagnostics::default();
    for name in names.iter().filter(|name| !model.all_kinds().any(|kind| is_called(kind, name))) {
        let near = krmgen_yaml::closest(name, model.all_kinds().map(|kind| kind.definition.kind.as_str()));
        let remedy =
            near.map_or_else(|| "add it with `krmgen add`".to_owned(), |near| format!("did you mean `{near}`?"));
        errors.push(in_arguments().says(format!("the project has no kind `{name}`"), remedy));
    }
    errors.or(model
        .all_kinds()
        .filter(|kind| names.is_empty() || names.iter().any(|name| is_called(kind, name)))
        .collect())
}
