//! `krmgen list`.

use std::path::Path;

use krmgen_definition::IdSource;
use krmgen_model::config::{Config, UserFiles};
use krmgen_model::protos::{ProtoSources, Protos};
use krmgen_model::resource::{self, Resource};
use serde_json::{Value, json};

use super::Outcome;
use crate::error::in_arguments;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen list
  krmgen list example.shop.v1 -o json")]
pub struct Arguments {
    /// A proto package, or the start of some. By default the newest stable version of every API
    package: Option<String>,
    /// The form of the output
    #[arg(short, long, value_enum, default_value_t = Format::Table)]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

pub fn run(project: &Path, arguments: &Arguments) -> Outcome {
    let config = Config::parse(&UserFiles::read(project)?)?;
    let sources = ProtoSources::locate(&config)?;
    let packages = match &arguments.package {
        None => sources.newest_stable(),
        Some(wanted) => {
            let within =
                |package: &&str| format!("{package}.").starts_with(&format!("{}.", wanted.trim_end_matches('.')));
            let found: Vec<_> = sources.packages().into_iter().filter(within).map(str::to_owned).collect();
            if found.is_empty() {
                let hint =
                    krmgen_yaml::closest(wanted, sources.packages()).map(|near| format!("did you mean `{near}`?"));
                let remedy = hint.unwrap_or_else(|| "check the `protos` of krmgen.yaml".to_owned());
                return Err(in_arguments().says(format!("the protos have no package `{wanted}`"), remedy).into());
            }
            found
        }
    };
    let protos =
        crate::progress::during("Reading the protos", || sources.compile(packages.iter().map(String::as_str)))?;
    for warning in protos.warnings() {
        eprintln!("warning: {warning}");
    }
    let resources: Vec<_> =
        resource::discover(&protos.pool, &packages).iter().map(|r| describe(r, &protos, &config)).collect();
    match arguments.output {
        Format::Json => super::print(&format!("{:#}\n", json!({"resources": resources}))),
        Format::Table => super::print(&table(&resources)),
    }
}

fn describe(resource: &Resource, protos: &Protos, config: &Config) -> Value {
    let message = resource.message.full_name();
    let kind = config.kinds.iter().find(|kind| kind.message == message).map(|kind| &kind.kind);
    // A kind's config may settle what the protos leave open, and `generate` is the judge of that.
    let problem = resource.check(&protos.comments).err().filter(|_| kind.is_none());
    let id = match resource.id_source(&protos.comments) {
        IdSource::Client => "client",
        IdSource::Server => "server",
        IdSource::Singleton => "singleton",
    };
    json!({
        "message": message,
        "kind": kind,
        "manageable": problem.is_none(),
        "reason": problem.map(|problem| problem.to_string()),
        "openQuestion": problem.is_some_and(|problem| problem.question().is_some()),
        "patterns": resource.patterns,
        "methods": resource.methods().map(|(verb, _)| verb).collect::<Vec<_>>(),
        "longRunning": resource.is_long_running(),
        "id": problem.is_none().then_some(id),
    })
}

fn table(resources: &[Value]) -> String {
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let row = |resource: &Value| {
        let methods: Vec<_> = resource["methods"].as_array().into_iter().flatten().map(text).collect();
        let managed = match &resource["reason"] {
            Value::String(reason) if resource["openQuestion"] == true => format!("once you answer: {reason}"),
            Value::String(reason) => format!("no: {reason}"),
            _ if resource["longRunning"] == true => "yes, long-running".to_owned(),
            _ => "yes".to_owned(),
        };
        [text(&resource["message"]), text(&resource["kind"]), methods.join(","), text(&resource["id"]), managed]
    };
    let heading = ["MESSAGE", "KIND", "METHODS", "ID", "MANAGEABLE"].map(str::to_owned);
    let rows: Vec<_> = std::iter::once(heading).chain(resources.iter().map(row)).collect();
    let widths: Vec<_> = (0..5).map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0)).collect();
    let line = |row: &[String; 5]| {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
