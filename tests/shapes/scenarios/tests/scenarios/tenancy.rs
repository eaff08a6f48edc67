//! A namespace stays within what the manager's operator gave it.

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits, manifest, run_manager};

const THEIRS: &str = "projects/other/tractors/red";
const OUTSIDE: &str = "is outside what this namespace may manage (projects/acme)";

async fn confined(tenants: &Value) -> (Scene, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, tenants.to_string()).unwrap();
    (Setup::default().with_args(&["--tenants", file.path().to_str().unwrap()]).start().await, file)
}

fn within_acme() -> Value {
    json!({"*": {"within": ["projects/acme"]}})
}

#[tokio::test]
async fn a_confined_namespace_reaches_no_other_project_by_spec_annotation_or_parent() {
    let (scene, file) = confined(&within_acme()).await;
    let mut annotated = manifest("Tractor", "annotated", json!({}));
    annotated["metadata"]["annotations"] = json!({"example.com/project-id": "acme2"});
    let manifests = [
        annotated,
        manifest("Tractor", "referring", json!({"projectRef": {"external": "other"}})),
        manifest("Tractor", "whole", json!({"resourceID": THEIRS})),
        manifest("Stall", "child", json!({"barnRef": {"external": "projects/other/locations/north/barns/big"}})),
        manifest("Pasture", "foldered", json!({"folderRef": {"external": "acme"}})),
        manifest("Animal", "unnamed", json!({"earTag": "T1", "projectRef": {"external": "other"}})),
    ];
    let predicted = scene.predict(&manifests, &["--tenants", file.path().to_str().unwrap()]).await;
    for (manifest, predicted) in manifests.into_iter().zip(predicted) {
        let message = scene.apply_manifest(manifest).await.not_ready("UpdateFailed").await;
        assert!(predicted.contains(OUTSIDE) && message.ends_with(&predicted), "{predicted}\n{message}");
    }
    scene.cloud.saw(&[]).await;
    scene.apply("Barn", "big", json!({"location": "north"})).await.ready().await;
}

#[tokio::test]
async fn a_namespace_that_the_file_leaves_out_manages_nothing() {
    let (scene, _file) = confined(&json!({"another": {}})).await;
    let message = scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await;
    assert!(message.contains("may manage (nothing)"), "{message}");
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn a_forged_record_or_status_reaches_no_other_project_on_apply_or_on_delete() {
    let (mut scene, _file) = confined(&within_acme()).await;
    scene.manager.kill().await.unwrap();
    scene.cloud.put("FarmTractor", THEIRS, json!({"seats": 9})).unwrap();
    let polling = json!({"name": TRACTOR, "operation": {"name": "projects/other/operations/1", "verb": "update"}});
    let listing = json!({"creating": {"parent": "projects/other", "generation": 9, "since": "2020-01-01T00:00:00Z"}});
    let mut forgeries = Vec::new();
    for (kind, name, spec, record) in [
        ("Tractor", "named", json!({"resourceID": "red"}), json!({"name": THEIRS})),
        ("Tractor", "polling", json!({"resourceID": "red"}), polling),
        ("Animal", "listing", json!({"earTag": "T1"}), listing),
        ("Tractor", "by-status", json!({"resourceID": "red"}), json!({})),
    ] {
        let object = scene.apply(kind, name, spec).await;
        object.forge_record(record).await;
        forgeries.push(object);
    }
    forgeries[3].forge_status(scene.cluster, json!({"externalRef": THEIRS})).await;

    scene.manager.restart().await.unwrap();
    for object in &forgeries {
        let on_apply = object.not_ready("UpdateFailed").await;
        object.delete().await.unwrap();
        for message in [on_apply, object.not_ready("DeleteFailed").await] {
            assert!(message.contains(OUTSIDE), "{object}: {message}");
        }
        object.annotate("deletion-policy", Some("abandon")).await;
        object.wait_until_gone().await.unwrap();
    }
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn references_and_secrets_across_namespaces_can_be_denied() {
    let (scene, file) = confined(&json!({"*": {"mayReference": ["shared"]}})).await;
    let manifests = [
        manifest("Tractor", "a", json!({"barnRef": {"name": "big", "namespace": "default"}})),
        manifest("Tractor", "b", json!({"radio": {"secretRef": {"name": "login", "namespace": "default"}}})),
    ];
    let predicted = scene.predict(&manifests, &["--tenants", file.path().to_str().unwrap()]).await;
    for (manifest, predicted) in manifests.into_iter().zip(predicted) {
        assert!(predicted.contains("is in a namespace that this one may not refer to"), "{predicted}");
        assert_eq!(scene.apply_manifest(manifest).await.not_ready("DependencyInvalid").await, predicted);
    }
    for (name, namespace) in [("c", "shared"), ("d", scene.namespace.name())] {
        let spec = json!({"barnRef": {"name": "big", "namespace": namespace}});
        scene.apply("Tractor", name, spec).await.not_ready("DependencyNotFound").await;
    }
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn a_tenants_file_that_cannot_be_obeyed_stops_the_manager_from_starting() {
    for (text, error) in [
        ("a: {}\nb: {projects: [acme]}", "error: tenants.yaml:2: b: unknown field `projects`"),
        ("a: {serviceAccount: a@example.com}", "error: the tenant a: impersonating a service account needs"),
    ] {
        let args = ["run", "--endpoint", "https://127.0.0.1:1", "--credentials", "none", "--tenants", "tenants.yaml"];
        let output = run_manager(&[("tenants.yaml", text)], &args).await;
        assert!(output.code == 2 && output.stderr.starts_with(error), "{}", output.stderr);
    }
}
