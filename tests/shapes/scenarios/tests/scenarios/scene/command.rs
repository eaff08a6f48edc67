//! The manager's commands that end by themselves.

use std::ffi::OsStr;
use std::process::Stdio;

use serde_json::Value;
use tokio::process::Command;

use super::MANAGER;

pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// The changes of `plan -o json`.
    pub fn changes(&self) -> Vec<Value> {
        let plan: Value = serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr));
        plan["changes"].as_array().unwrap().clone()
    }
}

/// Runs in a new folder that holds `files`, with no cluster or credentials of the user's. A file `-` is the input.
pub async fn run_manager(files: &[(&str, &str)], args: &[&str]) -> Output {
    run_manager_with(&[], files, args).await
}

/// The same, with these variables.
pub async fn run_manager_with(env: &[(&str, &OsStr)], files: &[(&str, &str)], args: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let input = std::fs::File::open(folder.path().join("-")).map_or_else(|_| Stdio::null(), Stdio::from);
    let mut command = Command::new(MANAGER);
    command
        .env_clear()
        .envs([("KUBECONFIG", "missing"), ("GOOGLE_APPLICATION_CREDENTIALS", "missing")])
        .envs(env.iter().copied());
    let output = command.current_dir(folder.path()).args(args).stdin(input).output().await.unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { code: output.status.code().unwrap(), stdout, stderr }
}
