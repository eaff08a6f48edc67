//! Runs a command beside an empty local API server: `KUBECONFIG` names it, and `KUBECTL` a kubectl.

use std::process::{Command, ExitCode};

use krmgen_testkit::Cluster;

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut words = std::env::args_os().skip(1);
    let mut command = Command::new(words.next().ok_or("usage: with_cluster COMMAND [ARGUMENT]...")?);
    let cluster = Cluster::start().await?;
    let status =
        command.args(words).env("KUBECONFIG", cluster.kubeconfig()).env("KUBECTL", cluster.kubectl_path()).status()?;
    Ok(if status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
