//! `kinds`: the kinds built in.

use std::sync::Arc;

use super::error::Error;
use super::output::table;
use crate::catalog::{Catalog, LoadedKind};

#[derive(clap::Args)]
pub struct Args {
    /// The form of the output
    #[arg(short, long, value_enum, default_value = "table")]
    output: Output,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    Table,
    Name,
}

impl Args {
    pub fn render(&self, catalog: &Catalog) -> String {
        let mut names: Vec<_> = catalog.names().collect();
        names.sort_by_key(|names| names.kind);
        if matches!(self.output, Output::Name) {
            return names.iter().flat_map(|names| [names.kind, "\n"]).collect();
        }
        let rows = names.iter().map(|names| [names.kind.to_owned(), format!("{}/{}", names.group, names.version)]);
        table(&[["KIND", "APIVERSION"].map(String::from)].into_iter().chain(rows).collect::<Vec<_>>())
    }
}

/// A kind may be its plural, and may be followed by its group, as kubectl has it.
pub fn find_kind(catalog: &Catalog, word: &str) -> Result<Arc<LoadedKind>, Error> {
    let (name, group) = word.split_once('.').map_or((word, None), |(name, group)| (name, Some(group)));
    let found = catalog.names().find(|names| {
        [names.kind, names.plural].iter().any(|ours| ours.eq_ignore_ascii_case(name))
            && group.is_none_or(|group| group == names.group)
    });
    let loaded = found.and_then(|names| catalog.load(names.group, names.kind)).transpose()?;
    loaded.ok_or_else(|| {
        let closest = krmgen_yaml::closest(word, catalog.names().map(|names| names.kind));
        let remedy = closest.map_or("`kinds` lists them".to_owned(), |closest| format!("did you mean `{closest}`?"));
        Error::Input(vec![format!("there is no kind {word:?}; {remedy}")])
    })
}
