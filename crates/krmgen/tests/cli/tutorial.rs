//! Runs the `sh` blocks of the tutorial. Each line of a `text` block must be in the output of the block before it.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use krmgen_testkit::Cluster;

use crate::cargo::share_builds;
use crate::project::{Project, Run, checkout};

/// From here on the reader is in a new shell, with a cluster of their own.
const SECOND_SHELL: &str = "\n## Install it in a cluster\n";
const BLOCK_END: &str = "<end of block>";

struct Step<'a> {
    commands: &'a str,
    output: &'a str,
}

fn steps(page: &str) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    for block in page.split("\n```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", commands) => steps.push(Step { commands, output: "" }),
            ("text", output) => steps.last_mut().unwrap().output = output,
            (other, _) => panic!("nothing checks a block of {other:?}"),
        }
    }
    assert!(!steps.is_empty());
    steps
}

fn follow(part: &str, shell: &mut Command) {
    let steps = steps(part);
    let blocks: Vec<_> = steps.iter().map(|step| format!("{}\necho '{BLOCK_END}'\n", step.commands)).collect();
    let script = format!("exec 2>&1\ntrap 'kill $(jobs -p) 2>/dev/null || true' EXIT\n{}", blocks.concat());
    let output = Run::of(shell.args(["-euo", "pipefail", "-c", &script])).exits(0).stdout;
    let outputs: Vec<_> = output.split(BLOCK_END).collect();
    assert_eq!(outputs.len(), steps.len() + 1, "{output}");
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    for (step, output) in steps.iter().zip(outputs) {
        for expected in step.output.lines() {
            assert!(output.lines().any(|line| words(line) == words(expected)), "no `{expected}` in:\n{output}");
        }
    }
}

/// A `krmgen` whose projects use this checkout's libraries, which are compiled already, and not a copy of them.
fn install_krmgen(folder: &Path) {
    let (path, binary, checkout) = (folder.join("krmgen"), env!("CARGO_BIN_EXE_krmgen"), checkout());
    let runtime = format!("[ \"$1\" != init ] || set -- \"$@\" --runtime '{}'", checkout.display());
    fs::write(&path, format!("#!/bin/sh\n{runtime}\nexec '{binary}' \"$@\"\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[tokio::test]
async fn the_commands_work_and_print_what_the_page_shows() {
    let page = fs::read_to_string(checkout().join("docs/tutorial.md")).unwrap();
    let (local, installed) = page.split_once(SECOND_SHELL).unwrap();
    let (home, cluster) = (Project::empty(), Cluster::start().await.unwrap());
    let helm = cluster.helm().await.unwrap();
    install_krmgen(&home.root);
    let tools = [Path::new(helm.get_program()), cluster.kubectl_path()].map(|tool| tool.parent().unwrap().to_owned());
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths([home.root.clone()].into_iter().chain(tools).chain(env::split_paths(&path))).unwrap();
    let shell = |folder: &str| {
        let mut shell = Command::new("bash");
        // The reader has none of the switches that this repository's tests run under.
        shell.env_remove("KRMGEN_REQUIRE_GOLDENS").env_remove("KRMGEN_SHARD").env_remove("KRMGEN_E2E_ENDPOINT");
        for (name, value) in helm.get_envs() {
            match value {
                Some(value) => shell.env(name, value),
                None => shell.env_remove(name),
            };
        }
        share_builds(&mut shell).env("PATH", &path).current_dir(home.root.join(folder));
        shell
    };
    follow(local, &mut shell("."));
    follow(installed, &mut shell("garden"));
}
