//! `krmgen dev`.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use krmgen_codegen::{Files, crd};
use krmgen_testkit::dev::Setup;
use serde_json::Value;

use super::{Outcome, generate, mock};
use crate::error::{Error, while_doing};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen dev
  krmgen dev --call-log calls.jsonl -- --resync 10s")]
pub struct Arguments {
    /// Where to write the kubeconfig. By default target/dev/kubeconfig in the project
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Where the mock logs its calls. By default target/dev/calls.jsonl in the project
    #[arg(long, value_name = "FILE")]
    call_log: Option<PathBuf>,
    /// Further arguments for the manager's `run`, after `--`
    #[arg(last = true)]
    manager_args: Vec<String>,
}

pub fn run(project: &Path, arguments: Arguments) -> Outcome {
    let model = super::load(project)?;
    let apis = mock::apis(&model)?;
    generate::write(&model, Files::new(), false)?;
    let in_project = |name: &str| {
        let folder = project.join("target/dev");
        std::fs::create_dir_all(&folder)
            .and_then(|()| std::path::absolute(folder.join(name)))
            .map_err(while_doing("create", &folder))
    };
    let setup = Setup {
        crds: model.all_kinds().map(|kind| crd::render(kind, true)).collect(),
        apis,
        manager: build(project, &model.config.manager_name)?,
        manager_args: arguments.manager_args,
        kubeconfig: arguments.kubeconfig.map_or_else(|| in_project("kubeconfig"), Ok)?,
        call_log: arguments.call_log.map_or_else(|| in_project("calls.jsonl"), Ok)?,
    };
    super::block_on(async { Ok(krmgen_testkit::dev::run(setup).await?) })?;
    Ok(ExitCode::SUCCESS)
}

/// Builds the manager, and says where cargo put it.
fn build(project: &Path, name: &str) -> Result<PathBuf, Error> {
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--bin", name, "--message-format=json-render-diagnostics"]).current_dir(project);
    let output = cargo.stderr(Stdio::inherit()).output().map_err(while_doing("run cargo in", project))?;
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map_while(Result::ok);
    let executable = messages.filter_map(|message| message["executable"].as_str().map(PathBuf::from)).last();
    executable.filter(|_| output.status.success()).ok_or(Error::Build)
}
