//! The CRDs of a project that keeps no files of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::Error;
use crate::error::Doing;

/// Runs `krmgen crds` in the project at `root`, and returns each CRD by its kind.
pub fn render_crds(root: &Path) -> Result<BTreeMap<String, Value>, Error> {
    let output = Command::new(krmgen()).arg("-C").arg(root).args(["crds", "-o", "json"]).output();
    let output = output.doing("run `krmgen crds`, which must be on PATH or in this build's folder")?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        return Err(Error::Exited { program: "krmgen crds".into(), status: output.status, log });
    }
    let mut list: Value =
        serde_json::from_slice(&output.stdout).map_err(std::io::Error::from).doing("read the CRDs")?;
    let crds = list["items"].as_array_mut().map(std::mem::take).unwrap_or_default();
    Ok(crds.into_iter().filter_map(|crd| Some((crd["spec"]["names"]["kind"].as_str()?.to_owned(), crd))).collect())
}

/// One that was built with this program comes before one that is installed.
fn krmgen() -> PathBuf {
    let program = std::env::current_exe().unwrap_or_default();
    let mut beside = program.ancestors().skip(1).take(2).map(|folder| folder.join("krmgen"));
    beside.find(|binary| binary.is_file()).unwrap_or_else(|| "krmgen".into())
}
