//! `krmgen rbac`.

use std::path::Path;

use krmgen_definition::rbac::ServiceAccount;

use super::Outcome;
use super::selection::Selection;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen rbac --service-account shop-system:manager | kubectl apply -f -
  krmgen rbac --service shop")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Also bind the controller's roles to this service account
    #[arg(long, value_name = "NAMESPACE:NAME", value_parser = service_account)]
    service_account: Option<ServiceAccount>,
    /// Also grant writing Secrets and ConfigMaps, for the kinds that have outputs
    #[arg(long)]
    outputs: bool,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let model = super::load(project)?;
    let kinds = arguments.selection.of(&model)?;
    super::print(&krmgen_codegen::rbac::render(
        &model.config.manager_name,
        &kinds,
        arguments.service_account.as_ref(),
        arguments.outputs,
    )?)
}

fn service_account(text: &str) -> Result<ServiceAccount, &'static str> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c))
    };
    match text.split_once(':') {
        Some((namespace, name)) if is_name(namespace) && is_name(name) => {
            Ok(ServiceAccount { namespace: namespace.to_owned(), name: name.to_owned() })
        }
        _ => Err("write a namespace and a name, such as library-system:manager"),
    }
}
