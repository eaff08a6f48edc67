//! `krmgen crd-diff`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use krmgen_lock::Outline;
use krmgen_model::{Diagnostic, Place};

use super::Outcome;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen crd-diff installed.yaml services/shop/src/order/crd.generated.yaml")]
pub struct Arguments {
    /// A schema.lock, or a YAML or JSON file of CRDs
    old: PathBuf,
    /// The same
    new: PathBuf,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (old, new) = (read(&arguments.old)?, read(&arguments.new)?);
    let is_one_pair = old.len() == 1 && new.len() == 1;
    let mut lines = Vec::new();
    for was in &old {
        match new.iter().find(|is| is.name == was.name || is_one_pair) {
            Some(is) => {
                lines.extend(krmgen_lock::diff(was, is).iter().map(|c| (c.breaking, format!("{}: {c}", was.kind))));
            }
            None => lines.push((true, format!("{} is removed", was.kind))),
        }
    }
    let fresh = new.iter().filter(|is| !is_one_pair && !old.iter().any(|was| was.name == is.name));
    lines.extend(fresh.map(|is| (false, format!("{} is added", is.kind))));
    let text = lines
        .iter()
        .map(|(breaking, line)| [if *breaking { "breaking    " } else { "compatible  " }, line, "\n"].concat());
    super::print(&text.collect::<String>())?;
    Ok(ExitCode::from(u8::from(lines.iter().any(|(breaking, _)| *breaking))))
}

fn read(path: &Path) -> Result<Vec<Outline>, Diagnostic> {
    let refuse = |line, cause: String| {
        Place { file: path.display().to_string(), line }
            .says(cause, "give a schema.lock, or a YAML or JSON file of CRDs")
    };
    let bytes = std::fs::read(path).map_err(|error| refuse(None, format!("cannot be read: {error}")))?;
    let text = String::from_utf8_lossy(&bytes);
    if text.lines().take(3).any(|line| line.starts_with("format ")) {
        return text
            .parse()
            .map(|outline| vec![outline])
            .map_err(|error: krmgen_lock::Error| refuse(None, error.to_string()));
    }
    let mut outlines = Vec::new();
    for document in krmgen_yaml::read(bytes.as_slice()).map_err(|error| refuse(error.line(), error.to_string()))? {
        for crd in document.value["items"].as_array().map_or(std::slice::from_ref(&document.value), Vec::as_slice) {
            outlines.push(Outline::of_crd(crd).map_err(|error| refuse(Some(document.line("")), error.to_string()))?);
        }
    }
    if outlines.is_empty() { Err(refuse(None, "holds no CRD".to_owned())) } else { Ok(outlines) }
}
