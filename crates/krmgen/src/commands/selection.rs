//! The arguments that choose some of a project's kinds.

use krmgen_model::{Diagnostics, Kind, Model};

use super::crds;
use crate::error::in_arguments;

#[derive(clap::Args)]
pub struct Selection {
    /// The kinds to take. With no kind and no service, all
    #[arg(value_name = "KIND")]
    kinds: Vec<String>,
    /// Take the kinds of this folder of services/; may be repeated, or a list with commas
    #[arg(long = "service", value_name = "NAME", value_delimiter = ',')]
    services: Vec<String>,
}

impl Selection {
    pub fn of<'a>(&self, model: &'a Model) -> Result<Vec<&'a Kind>, Diagnostics> {
        let (services, mut names, mut errors) = (model.services(), self.kinds.clone(), Diagnostics::default());
        for service in &self.services {
            if let Some(kinds) = services.get(service.as_str()) {
                names.extend(kinds.iter().map(|kind| kind.definition.kind.clone()));
            } else {
                let near = krmgen_yaml::closest(service, services.keys().copied());
                let remedy = near
                    .map_or_else(|| "name a folder of services/".to_owned(), |near| format!("did you mean `{near}`?"));
                errors.push(in_arguments().says(format!("the project has no service `{service}`"), remedy));
            }
        }
        let kinds = errors.keep(crds::chosen(model, &names)).unwrap_or_default();
        errors.or(kinds)
    }
}
