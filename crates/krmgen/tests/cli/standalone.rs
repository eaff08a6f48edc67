//! Standalone kinds, in a crate that krmgen does not own.

use std::process::Command;

use serde_json::json;

use crate::project::{Project, Run, checkout};

const PROTO: &str = "protos/census.proto";

/// The example's config and proto, beside a crate's own files.
fn guest() -> Project {
    let project = Project::empty();
    for path in ["krmgen.yaml", PROTO, "Cargo.toml", "src/main.rs"] {
        project.write(path, &std::fs::read_to_string(checkout().join("examples/operator").join(path)).unwrap());
    }
    project
}

#[test]
fn only_the_module_and_the_editors_schema_are_written() {
    let project = guest();
    let before = project.snapshot();
    project.run_untouched(&["generate", "--check"]).exits(1);
    project.ok(&["generate"]);
    let mut written = project.touched_since(&before);
    written.retain(|path| project.root.join(path).is_file());
    let kind = ["crd.generated.yaml", "mod.rs", "schema.lock"].map(|file| format!("src/api/census/{file}"));
    assert_eq!(written, [".krmgen/krmgen.schema.json", &kind[0], &kind[1], &kind[2], "src/api/mod.rs"]);
    project.run_untouched(&["generate", "--check"]).exits(0);
}

#[test]
fn a_status_only_kind_has_no_spec_and_nothing_of_the_runtimes() {
    let crd = guest().crd("Census");
    let version = &crd["spec"]["versions"][0];
    let keys =
        |object: &serde_json::Value| object["properties"].as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let root = &version["schema"]["openAPIV3Schema"];
    assert_eq!(crd["metadata"]["name"], "censuses.census.example.com");
    assert_eq!(keys(root), ["apiVersion", "kind", "metadata", "status"]);
    assert_eq!(keys(&root["properties"]["status"]), ["configMaps", "largest"]);
    assert_eq!(version["subresources"], json!({"status": {}}));
    let columns = version["additionalPrinterColumns"].as_array().unwrap();
    assert_eq!(columns.iter().map(|column| &column["name"]).collect::<Vec<_>>(), ["Age", "ConfigMaps"]);
}

#[test]
fn a_breaking_change_is_refused() {
    let project = guest();
    project.ok(&["generate"]);
    project.replace(PROTO, "int32 config_maps", "string config_maps");
    project.replace("krmgen.yaml", "type: integer", "type: string");
    let refusal = project.run_untouched(&["generate"]).exits(2).stderr;
    assert!(refusal.contains("status.configMaps changes from integer to string"), "{refusal}");
    project.ok(&["generate", "--accept-breaking"]);
}

#[test]
fn a_renamed_kind_loses_its_files_and_those_of_the_user_stay() {
    let project = guest();
    project.write("src/api/notes.md", "mine\n");
    project.ok(&["generate"]);
    project.replace("krmgen.yaml", "Census:", "Poll:");
    project.ok(&["generate"]);
    assert!(project.has("src/api/poll/mod.rs") && project.has("src/api/notes.md") && !project.has("src/api/census"));
}

#[test]
fn a_module_of_the_users_is_not_overwritten() {
    let project = guest();
    project.write("src/api/mod.rs", "// mine\n");
    assert!(project.run_untouched(&["generate"]).exits(2).stderr.contains("src/api/mod.rs"));
}

#[test]
fn the_example_operator_is_short_and_links_nothing_of_krmgen() {
    let example = checkout().join("examples/operator");
    assert!(std::fs::read_to_string(example.join("src/main.rs")).unwrap().lines().count() < 100);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(example);
    let metadata: serde_json::Value = serde_json::from_str(&Run::of(&mut cargo).exits(0).stdout).unwrap();
    let dependencies = metadata["packages"][0]["dependencies"].as_array().unwrap();
    let linked: Vec<_> = dependencies.iter().filter(|d| d["kind"].is_null()).map(|d| &d["name"]).collect();
    assert_eq!(linked, ["futures", "k8s-openapi", "kube", "serde", "tokio"]);
}
