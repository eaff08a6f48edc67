//! A client that shares no code with krmgen, against `krmgen mock`: Google's own, for one of the catalog's services.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::mock::Served;
use crate::project::{Project, Run, checkout};

/// The interpreter of a virtual environment that has the pinned packages. It is kept in the build folder.
fn python_with(requirements: &Path) -> PathBuf {
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join("google-client");
    let (python, installed) = (environment.join("bin/python"), environment.join("installed.txt"));
    if !python.exists() || fs::read(&installed).ok() != Some(fs::read(requirements).unwrap()) {
        Run::of(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&environment)).exits(0);
        Run::of(Command::new(&python).args(["-m", "pip", "install", "--quiet", "-r"]).arg(requirements)).exits(0);
        fs::copy(requirements, installed).unwrap();
    }
    python
}

#[tokio::test]
async fn googles_client_lives_a_whole_life_and_routes_as_we_do() {
    let folder = checkout().join("crates/gcp/google-client");
    let (python, project) = (python_with(&folder.join("requirements.txt")), Project::empty());
    let client = |argument: &str| {
        let mut command = Command::new(&python);
        command.arg(folder.join("client.py")).arg(argument);
        // Were the script's own guard to miss a search for credentials, it would end at this missing file.
        Run::of(command.env("GOOGLE_APPLICATION_CREDENTIALS", project.root.join("absent.json"))).exits(0)
    };
    project.ok(&["init", ".", "--domain", "example.com", "--googleapis"]);
    project.ok(&["add", client("message").stdout.trim()]);

    let mock = Served::start(&project, &[]);
    client(mock.url.rsplit(':').next().unwrap());
    let theirs = mock.calls();
    let outcomes =
        [("Create", "OK"), ("Get", "OK"), ("Update", "OK"), ("List", "OK"), ("Delete", "OK"), ("Get", "NOT_FOUND")];
    assert_eq!(theirs.len(), outcomes.len(), "{theirs:#?}");
    for (call, (verb, code)) in theirs.iter().zip(outcomes) {
        let method = call["method"].as_str().unwrap();
        assert!(method.contains(&format!(".{verb}")) && call["code"] == code && call["routing"].is_string(), "{call}");
        assert_eq!(mock.send(method, &call["request"]).await.is_ok(), code == "OK", "{call}");
        assert_eq!(mock.calls().last().unwrap()["routing"], call["routing"], "{method}");
    }
    assert_eq!(mock.calls().len(), 2 * theirs.len());
}
