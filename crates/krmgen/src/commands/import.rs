//! `krmgen import`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use krmgen_import::{Document, MARK, Options};
use krmgen_model::Place;
use krmgen_model::config::{Config, UserFiles};

use super::Outcome;
use crate::error::{Error, while_doing};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen import library.v1.json
  krmgen import library.v1.json --package example.library.v1 --only shelves,shelves.books.get
  krmgen import library.v1.json --out protos --no-descriptions --skip-unsupported")]
pub struct Arguments {
    /// The Discovery document, a JSON file
    document: PathBuf,
    /// The include folder to write the proto beneath. By default the project's first, or `protos` if there is no project
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The proto package. By default the API's name, then its version
    #[arg(long)]
    package: Option<String>,
    /// Only these methods, the methods of these resources, and the schemas that they reach
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave out the document's descriptions
    #[arg(long)]
    no_descriptions: bool,
    /// Leave out the methods and fields that a proto cannot express, and name them
    #[arg(long)]
    skip_unsupported: bool,
}

pub fn run(project: &Path, arguments: Arguments) -> Outcome {
    let Arguments { document: source, out, package, only, no_descriptions, skip_unsupported } = arguments;
    let options = Options { package, only, no_descriptions, skip_unsupported };
    let refuse =
        |error: krmgen_import::Error| Place::file(source.display().to_string()).says(error.to_string(), error.remedy());

    let document = Document::parse(&fs::read(&source).map_err(while_doing("read", &source))?).map_err(refuse)?;
    let folder = out.map_or_else(|| include_folder(project), Ok)?;
    let target = folder.join(krmgen_import::file_path(&document, &options).map_err(refuse)?);
    let previous = last_import(&target)?;
    let imported = krmgen_import::import(&document, &options, previous.as_deref()).map_err(refuse)?;

    if previous.as_ref() != Some(&imported.text) {
        fs::create_dir_all(target.parent().unwrap_or(&folder)).map_err(while_doing("make a folder for", &target))?;
        fs::write(&target, &imported.text).map_err(while_doing("write", &target))?;
    }
    for refusal in &imported.skipped {
        eprintln!("warning: left out: {refusal}");
    }
    eprintln!("imported {}", target.display());
    Ok(ExitCode::SUCCESS)
}

fn include_folder(project: &Path) -> Result<PathBuf, Error> {
    const PROJECT_FILE: &str = "krmgen.yaml";
    if !project.join(PROJECT_FILE).exists() {
        return Ok(project.join("protos"));
    }
    let config = Config::parse(&UserFiles::read(project)?)?;
    let first = config.project.protos.paths.first().ok_or_else(|| {
        Place::file(PROJECT_FILE)
            .says("the project has no folder for protos", "add one to `protos.paths`, or pass --out")
    })?;
    Ok(project.join(first))
}

/// The proto that an earlier run wrote at `target`. Any other file there is an error.
fn last_import(target: &Path) -> Result<Option<String>, Error> {
    match fs::read(target).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) {
        Ok(text) if text.starts_with(MARK) => Ok(Some(text)),
        Ok(_) => Err(Place::file(target.display().to_string())
            .says(
                "the proto belongs here, and this file is not an imported one",
                "move it away, or give another --package",
            )
            .into()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(while_doing("read", target)(error)),
    }
}
