//! `krmgen dev`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use krmgen_codegen::{Files, crd};
use krmgen_testkit::dev::{Build, Service, Setup};
use tokio::sync::mpsc;

use super::{Outcome, generate, mock};
use crate::error::Error;
use crate::watch::Sources;
use crate::{cargo, report};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  krmgen dev
  krmgen dev --watch
  krmgen dev --call-log calls.jsonl -- --resync 10s
  krmgen dev --endpoint https://shop.example.com -- --credentials token-file:token")]
pub struct Arguments {
    /// Where to write the kubeconfig. By default target/dev/kubeconfig in the project
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Where the mock logs its calls. By default target/dev/calls.jsonl in the project
    #[arg(long, value_name = "FILE")]
    call_log: Option<PathBuf>,
    /// A real service to call, in place of the mock
    #[arg(long, value_name = "URL", conflicts_with = "call_log", value_parser = url)]
    endpoint: Option<String>,
    /// After each edit of the protos, the config or your Rust: regenerate, rebuild and restart the manager
    #[arg(long)]
    watch: bool,
    /// Go ahead even if objects that were valid under a schema.lock may no longer be
    #[arg(long)]
    accept_breaking: bool,
    /// Further arguments for the manager's `run`, after `--`
    #[arg(last = true)]
    manager_args: Vec<String>,
}

/// The manager would refuse it too, but only after a build.
fn url(text: &str) -> Result<String, &'static str> {
    let host = text.strip_prefix("http://").or_else(|| text.strip_prefix("https://"));
    host.filter(|host| !host.is_empty()).map(|_| text.to_owned()).ok_or("write it as http://HOST:PORT or https://HOST")
}

pub fn run(project: &Path, arguments: Arguments) -> Outcome {
    // Before the first build, so that an edit during it is seen.
    let sources = arguments.watch.then(|| Sources::of(project));
    let first = build(project, arguments.accept_breaking)?;
    let in_project = |name: &str| project.join("target/dev").join(name);
    let call_log = arguments.call_log.unwrap_or_else(|| in_project("calls.jsonl"));
    let setup = Setup {
        build: first,
        rebuilds: sources.map(|sources| rebuild_on_edit(project.to_owned(), sources, arguments.accept_breaking)),
        service: arguments.endpoint.map_or(Service::Mock { call_log }, |url| Service::Real { url }),
        manager_args: arguments.manager_args,
        kubeconfig: arguments.kubeconfig.unwrap_or_else(|| in_project("kubeconfig")),
    };
    super::block_on(async { Ok(krmgen_testkit::dev::run(setup).await?) })?;
    Ok(ExitCode::SUCCESS)
}

/// The thread ends with the process.
fn rebuild_on_edit(project: PathBuf, mut sources: Sources, accept_breaking: bool) -> mpsc::UnboundedReceiver<Build> {
    let (sender, receiver) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        while !sender.is_closed() {
            sources.wait_for_edit();
            eprintln!("Rebuilding after an edit");
            match build(&project, accept_breaking) {
                Ok(build) => drop(sender.send(build)),
                Err(error) => {
                    report::error(&project, &error);
                    eprintln!("The manager stays as it was. Waiting for the next edit.");
                }
            }
        }
    });
    receiver
}

fn build(project: &Path, accept_breaking: bool) -> Result<Build, Error> {
    let model = super::load(project)?;
    let apis = mock::apis(&model)?;
    generate::write(&model, Files::new(), accept_breaking)?;
    let crds = model.all_kinds().map(|kind| crd::render(kind, true)).collect();
    Ok(Build { crds, apis, manager: cargo::build(project, &model.config.manager_name, &[])? })
}
