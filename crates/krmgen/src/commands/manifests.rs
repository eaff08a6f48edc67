//! `krmgen manifests`.

use std::path::Path;

use clap::builder::NonEmptyStringValueParser;
use krmgen_codegen::manifests::{self, Installation};

use super::Outcome;
use super::selection::Selection;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen manifests --namespace shop-system --image registry.example.com/shop-manager:1.0 | kubectl apply -f -
  krmgen manifests --namespace shop-system --image registry.example.com/shop-manager:1.0 -- --mode observe")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// The manager's image, with its tag or digest
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    image: String,
    /// The namespace that the manager runs in
    #[arg(short, long, value_name = "NAME", value_parser = namespace)]
    namespace: String,
    /// For Workload Identity: the Google service account to act as
    #[arg(long, value_name = "EMAIL")]
    google_service_account: Option<String>,
    /// Also grant writing Secrets and ConfigMaps, for the kinds that have outputs
    #[arg(long)]
    outputs: bool,
    /// Further arguments for the manager's `run`, after `--`
    #[arg(last = true)]
    manager_args: Vec<String>,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let model = super::load(project)?;
    let mut kinds = arguments.selection.of(&model)?;
    kinds.retain(|kind| !kind.config.is_standalone());
    super::require_manager(&kinds)?;
    let installation = Installation {
        image: &arguments.image,
        namespace: &arguments.namespace,
        google_service_account: arguments.google_service_account.as_deref(),
        outputs: arguments.outputs,
        args: &arguments.manager_args,
    };
    super::print(&manifests::render(&model, &kinds, &installation)?)
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let is_label = (1..=63).contains(&text.len())
        && text.trim_matches('-') == text
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    is_label.then(|| text.to_owned()).ok_or("use up to 63 lower-case letters, digits and `-`, as in shop-system")
}
