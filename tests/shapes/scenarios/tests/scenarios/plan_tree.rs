//! `plan` on a whole tree, and on the difference between two.

use krmgen_testkit::Cluster;
use serde_json::{Value, json};

use crate::scene::{Calls, Output, Scene, Stage, Waits, grant, manifest, run_manager, run_manager_with};

async fn plan(files: &[(&str, &str)], observed: &Value, args: &[&str]) -> Output {
    let observed = observed.to_string();
    let files = [files, &[("observed", &observed)]].concat();
    run_manager(&files, &[&["plan", "-n", "acme", "--observed", "observed", "-o", "json"], args].concat()).await
}

/// Each change as `name action`.
fn outline(changes: &[Value]) -> Vec<String> {
    changes
        .iter()
        .map(|change| format!("{} {}", change["name"].as_str().unwrap(), change["action"].as_str().unwrap()))
        .collect()
}

fn yaml(manifests: &[Value]) -> String {
    manifests.iter().flat_map(|manifest| ["---\n".to_owned(), manifest.to_string(), "\n".to_owned()]).collect()
}

fn annotated(mut manifest: Value, name: &str, value: &str) -> Value {
    manifest["metadata"]["annotations"][name] = value.into();
    manifest
}

#[tokio::test]
async fn subfolders_are_read_tools_files_are_passed_over_and_a_bad_document_blocks_only_itself() {
    let tractor = |name| yaml(&[manifest("Tractor", name, json!({}))]);
    let local = annotated(manifest("Tractor", "local", json!({})), "config.kubernetes.io/local-config", "true");
    let mixed = format!("{}---\nspec: [open\n{}", tractor("first"), tractor("last"));
    let files = [
        ("in/a/deep/mixed.yaml", &*mixed),
        ("in/a/kustomization.yaml", "resources: [deep/mixed.yaml]\nkind: Kustomization\n"),
        ("in/a/package.yaml", "{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: a}}"),
        ("in/.git/hidden.yaml", &tractor("hidden")),
        ("in/b/values.yaml", "replicas: 3\n"),
        ("in/b/local.yaml", &yaml(&[local])),
    ];
    let output = plan(&files, &json!([]), &["-f", "in"]).await;
    assert_eq!(outline(&output.changes()), ["in/a/deep/mixed.yaml blocked", "first create", "last create"]);
    assert!(
        output.code == 2 && output.changes()[0]["reason"].as_str().unwrap().starts_with("in/a/deep/mixed.yaml:4: ")
    );
}

#[tokio::test]
async fn a_kustomization_is_planned_as_it_is_built() {
    let cluster: &Cluster = &Stage::shared().await.cluster;
    let files = [
        ("in/kustomization.yaml", "resources: [red.yaml]\nnamePrefix: big-\nnamespace: acme\n"),
        ("in/red.yaml", &yaml(&[manifest("Tractor", "red", json!({}))])),
        ("observed", "[]"),
    ];
    let path = [("PATH", cluster.kubectl_path().parent().unwrap().as_os_str())];
    let output = run_manager_with(&path, &files, &["plan", "-k", "in", "--observed", "observed", "-o", "json"]).await;
    assert_eq!(output.changes()[0]["resourceName"], "projects/acme/tractors/big-red");
}

#[tokio::test]
async fn the_base_shows_deletions_removed_fields_and_adoptions_with_no_cluster() {
    let tractor = |name, spec| manifest("Tractor", name, spec);
    let kept = annotated(tractor("kept", json!({"seats": 1})), "example.com/deletion-policy", "abandon");
    let base = yaml(&[tractor("red", json!({"seats": 2})), tractor("gone", json!({"seats": 3})), kept]);
    let input = yaml(&[tractor("red", json!({})), tractor("found", json!({"seats": 4}))]);
    let seats = [("red", 2), ("gone", 3), ("kept", 1), ("found", 4)];
    let observed =
        seats.map(|(id, seats)| json!({"name": format!("projects/acme/tractors/{id}"), "resource": {"seats": seats}}));
    let output =
        plan(&[("-", &input), ("base/all.yaml", &base)], &json!(observed), &["-f", "-", "--base", "base"]).await;
    let changes = output.changes();
    assert_eq!(
        (output.code, outline(&changes)),
        (1, ["red update", "found none", "kept abandon", "gone delete"].map(String::from).into())
    );
    assert_eq!(changes[0]["diff"], json!([{"path": "spec.seats", "actual": 2, "desired": null}]));
    assert_eq!(
        [&changes[1]["adopts"], &changes[2]["destroys"], &changes[3]["destroys"]],
        [&json!(true), &Value::Null, &json!(true)]
    );
}

#[tokio::test]
async fn with_the_cluster_a_deletion_is_what_the_controller_then_does() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmTractor", "projects/acme/tractors/found", json!({})).unwrap();
    let (low, found) = (manifest("Pasture", "low", json!({})), manifest("Tractor", "found", json!({})));
    let red = manifest("Tractor", "red", json!({"pastureRefs": [{"name": "low"}]}));
    let (base, mut objects) = ([low, found, red.clone()], Vec::new());
    for manifest in &base {
        objects.push(scene.apply_manifest(manifest.clone()).await);
        objects.last().unwrap().ready().await;
    }
    scene.cloud.take_calls();
    let changes = scene.plan(&[red], &base, &[]).await;
    assert_eq!(outline(&changes), ["red blocked", "found abandon", "low delete"]);
    assert!(changes[2]["warnings"][0].as_str().unwrap().contains("in use by FarmTractor"), "{}", changes[2]);

    objects[1].remove().await;
    objects[0].delete().await.unwrap();
    objects[0].not_ready("Deleting").await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn markdown_keeps_a_manifests_text_as_text() {
    let hostile = "x|</code><img src=a>\n```\n[link](b) @all";
    let mut spec = grant("viewer", "ada");
    spec["role"] = hostile.into();
    let input =
        yaml(&[manifest("IAMPolicyMember", "ada", spec), manifest("Tractor", "red", json!({"colour": hostile}))]);
    let observed = json!([{"name": "projects/acme/iamPolicy/Project", "resource": {}}]).to_string();
    let args = ["plan", "-f", "-", "-n", "acme", "--observed", "observed", "-o", "markdown"];
    let text = run_manager(&[("-", &input), ("observed", &observed)], &args).await.stdout;
    let (mut is_fenced, mut outside) = (false, String::new());
    for line in text.lines() {
        is_fenced ^= line.starts_with("```");
        outside.extend([line, "\n"].into_iter().filter(|_| !is_fenced));
    }
    assert!(!is_fenced && outside.contains("<code>x&#124;&#60;/code&#62;"), "{text}");
    assert!(!outside.contains("<img") && !outside.contains("[link]"), "{text}");
}
