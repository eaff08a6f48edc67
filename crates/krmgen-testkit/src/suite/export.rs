//! The step of a fixture that exports its resource, and plans the result.

use std::process::Output;

use krmgen_definition::{Definition, Input};
use serde_json::Value;
use tokio::process::Command;

use super::stage::Controller;
use super::{Failure, Stage};
use crate::error::Doing;
use crate::process::Folder;

/// How `export` says that a manifest lacks what no service would have told it.
const UNREADABLE: &str = "is required, and cannot be read: add it";

/// `plan` must find nothing to change in what `export` prints for the object's resource. Only on the mock, and not
/// for the IAM kinds, which are not exported.
pub(super) async fn check(
    stage: &Stage,
    controller: &Controller,
    definition: &Definition,
    object: &Value,
) -> Result<(), Failure> {
    let (Some(mock), Some(kind), Some(name)) = (
        controller.mock.as_ref().filter(|_| definition.policy().is_none()),
        object["kind"].as_str(),
        object["status"]["externalRef"].as_str(),
    ) else {
        return Ok(());
    };
    // A plain-text endpoint is sent no credentials, so none are looked for.
    let manager = |args: &[&str]| {
        let mut command = Command::new(&stage.binary);
        command
            .args(args)
            .args(stage.settings.transport_args())
            .args(["--endpoint", &mock.url()])
            .kill_on_drop(true)
            .output()
    };
    let exported = manager(&["export", "--no-cluster", kind, name]).await.doing("run export")?;
    let [manifest, warnings] = texts(&exported);
    match exported.status.code() {
        Some(0) => {}
        Some(1) if warnings.lines().all(|line| line.ends_with(UNREADABLE)) => return Ok(()),
        Some(2) if options_of_get(definition).any(|path| warnings.contains(&format!("spec.{path}: "))) => return Ok(()),
        _ => return Err(Failure::Check(format!("{warnings}{manifest}"))),
    }
    let folder = Folder::new()?;
    let file = folder.write("exported.yaml", &manifest)?;
    let planned = manager(&["plan", "--take-over", "all", "-f", &file.to_string_lossy()]).await.doing("run plan")?;
    let plan = texts(&planned).concat();
    if planned.status.success() && plan.contains(" 1 unchanged,") {
        return Ok(());
    }
    Err(Failure::Check(format!("its manifest does not agree with the resource\n{plan}{manifest}")))
}

/// The spec fields that go into a Get. `export` has no spec to take them from, so a service may refuse it.
fn options_of_get(definition: &Definition) -> impl Iterator<Item = &String> {
    let inputs = definition.methods.get.request.values();
    inputs.filter_map(|input| if let Input::Spec(path) = input { Some(path) } else { None })
}

fn texts(output: &Output) -> [String; 2] {
    [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}
