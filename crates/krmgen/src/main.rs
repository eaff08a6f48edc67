//! The `krmgen` command: arguments, files and diagnostics.

mod cargo;
mod changes;
mod commands;
mod error;
mod oci;
mod progress;
mod reflection;
mod report;
mod snippet;
mod vendor;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use commands::{
    add, chart, completions, crd_diff, crds, dev, fixtures, generate, import, init, list, manifests, mock, rbac,
    reference,
};

const EXAMPLES: &str = "Examples:
  krmgen init shop --domain example.com --proto-path protos
  krmgen -C shop list
  krmgen -C shop add example.shop.v1.Order
  krmgen -C shop dev";

/// Generates a Kubernetes controller from a resource-oriented protobuf API.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Arguments {
    /// The project's folder
    #[arg(short = 'C', value_name = "DIR", global = true, default_value = ".")]
    project: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Start a project
    Init(init::Arguments),
    /// Convert a Discovery document to a proto
    Import(import::Arguments),
    /// Take the descriptors from a running server again, then generate
    Reflect(commands::reflect::Arguments),
    /// Show the resources in the protos, and whether and how each can be managed
    List(list::Arguments),
    /// Add kinds to the project, then generate
    Add(add::Arguments),
    /// Remove kinds from the project, then generate
    Remove(commands::remove::Arguments),
    /// Show what was inferred about a kind and why, and the calls that it makes
    Explain(commands::explain::Arguments),
    /// Bring the generated files up to date
    Generate(generate::Arguments),
    /// Write the first fixtures of kinds that lack them
    Fixtures(fixtures::Arguments),
    /// Write code to start from
    #[command(subcommand)]
    Scaffold(commands::scaffold::Arguments),
    /// Print the CRDs
    Crds(crds::Arguments),
    /// Print the roles of the controller, and of viewers and editors
    Rbac(rbac::Arguments),
    /// Print the manifests that run the manager: its account, roles and Deployment
    Manifests(manifests::Arguments),
    /// Build the manager's image, with no daemon and no base image
    Image(commands::image::Arguments),
    /// Write a Helm chart with the CRDs and the manager
    Chart(chart::Arguments),
    /// Write a reference page for each kind
    Reference(reference::Arguments),
    /// List the changes between two CRDs or schema.lock files; exit 1 on a breaking one
    CrdDiff(crd_diff::Arguments),
    /// Serve the project's APIs from memory
    #[command(after_help = mock::EXAMPLES)]
    Mock(krmgen_mock::MockArgs),
    /// Run a local API server with the CRDs, the mock and the manager
    Dev(dev::Arguments),
    /// Print a script that completes krmgen's arguments in a shell
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    let Arguments { project, command } = Arguments::parse();
    let outcome = match command {
        Command::Init(arguments) => init::run(&project, &arguments),
        Command::Import(arguments) => import::run(&project, arguments),
        Command::Reflect(arguments) => commands::reflect::run(&project, &arguments),
        Command::List(arguments) => list::run(&project, &arguments),
        Command::Add(arguments) => add::run(&project, &arguments),
        Command::Remove(arguments) => commands::remove::run(&project, &arguments),
        Command::Explain(arguments) => commands::explain::run(&project, &arguments),
        Command::Generate(arguments) => generate::run(&project, &arguments),
        Command::Fixtures(arguments) => fixtures::run(&project, &arguments),
        Command::Scaffold(arguments) => commands::scaffold::run(&project, &arguments),
        Command::Crds(arguments) => crds::run(&project, &arguments),
        Command::Rbac(arguments) => rbac::run(&project, &arguments),
        Command::Manifests(arguments) => manifests::run(&project, &arguments),
        Command::Image(arguments) => commands::image::run(&project, arguments),
        Command::Chart(arguments) => chart::run(&project, arguments),
        Command::Reference(arguments) => reference::run(&project, arguments),
        Command::CrdDiff(arguments) => crd_diff::run(&arguments),
        Command::Mock(arguments) => mock::run(&project, arguments),
        Command::Dev(arguments) => dev::run(&project, arguments),
        Command::Completions(arguments) => completions::run(Arguments::command(), &arguments),
    };
    outcome.unwrap_or_else(|error| {
        report::error(&project, &error);
        // 1 is an answer: files are stale, or a change is breaking.
        ExitCode::from(2)
    })
}
