//! Builds a project's manager.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::error::{Error, while_doing};

/// Builds the binary `name` with these further flags, and says where cargo put it.
pub fn build(project: &Path, name: &str, flags: &[&str]) -> Result<PathBuf, Error> {
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--bin", name, "--message-format=json-render-diagnostics"]).args(flags).current_dir(project);
    let output = cargo.stderr(Stdio::inherit()).output().map_err(while_doing("run cargo in", project))?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(Result::ok);
    let executable = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last();
    executable.filter(|_| output.status.success()).ok_or(Error::Build)
}
