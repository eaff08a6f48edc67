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
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let model = super::load(project)?;
    let documents = arguments.selection.of(&model)?.into_iter().map(|kind| crd::to_yaml(&crd::render(kind, true)));
    super::print(&documents.collect::<Result<Vec<_>, _>>()?.join("---\n"))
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
