//! Clients that share no code with krmgen, against `krmgen mock`: Google's own, for gRPC and for HTTP.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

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

/// Runs a script of the clients' folder, and returns what it prints.
fn run_client(project: &Project, script: &str, arguments: &[&str]) -> String {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| checkout().join("crates/gcp/google-client"));
    static PYTHON: LazyLock<PathBuf> = LazyLock::new(|| python_with(&FOLDER.join("requirements.txt")));
    let mut command = Command::new(&*PYTHON);
    command.arg(FOLDER.join(script)).args(arguments);
    // Were the script's own guard to miss a search for credentials, it would end at this missing file.
    Run::of(command.env("GOOGLE_APPLICATION_CREDENTIALS", project.root.join("absent.json"))).exits(0).stdout
}

fn google_project() -> Project {
    let project = Project::empty();
    project.ok(&["init", ".", "--domain", "example.com", "--googleapis"]);
    project
}

fn port(mock: &Served) -> &str {
    mock.url.rsplit(':').next().unwrap()
}

/// The script checks each reply. This checks that the mock took each request for the call that it was.
fn http_life(style: &str, verbs: [&str; 2]) {
    let project = google_project();
    project.write("services/api/src/thing/resource.yaml", &run_client(&project, "http_client.py", &[style, "config"]));
    project.ok(&["generate"]);
    let mock = Served::start(&project, &[]);
    run_client(&project, "http_client.py", &[style, port(&mock)]);

    let [create, update] = verbs;
    let expected = [create, "Get", "Get", update, "Get", "List", "Delete", "Get", "Get"];
    let calls = mock.calls();
    assert_eq!(calls.len(), expected.len(), "{calls:#?}");
    for (index, (call, verb)) in calls.iter().zip(expected).enumerate() {
        let (method, code) = (call["method"].as_str().unwrap(), if index == 8 { "NOT_FOUND" } else { "OK" });
        assert!(method.contains(&format!(".{verb}")) && call["code"] == code, "{call}");
        assert_eq!(method.contains("Operations."), index % 3 == 1, "{call}");
    }
}

#[test]
fn googles_http_client_lives_a_whole_life() {
    http_life("standard", ["Create", "Update"]);
}

#[test]
fn googles_http_client_lives_a_whole_life_with_an_apis_own_operations() {
    http_life("discovery", ["Insert", "Patch"]);
}

#[tokio::test]
async fn googles_grpc_client_lives_a_whole_life_and_routes_as_we_do() {
    let project = google_project();
    project.ok(&["add", run_client(&project, "client.py", &["message"]).trim()]);
    let mock = Served::start(&project, &[]);
    run_client(&project, "client.py", &[port(&mock)]);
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
