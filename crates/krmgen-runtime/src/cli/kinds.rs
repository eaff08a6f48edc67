//! `kinds`: the kinds built in.

use crate::catalog::Catalog;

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
        let width = names.iter().map(|names| names.kind.len()).fold("KIND".len(), usize::max);
        let header = matches!(self.output, Output::Table).then(|| format!("{:width$}  APIVERSION\n", "KIND"));
        let rows = names.iter().map(|names| match self.output {
            Output::Table => format!("{:width$}  {}/{}\n", names.kind, names.group, names.version),
            Output::Name => format!("{}\n", names.kind),
        });
        header.into_iter().chain(rows).collect()
    }
}
