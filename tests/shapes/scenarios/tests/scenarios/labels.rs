//! From `metadata.labels` to the resource's.

use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits, manifest};

fn labelled(labels: Value) -> Value {
    let mut tractor = manifest("Tractor", "red", json!({}));
    tractor["metadata"]["labels"] = labels;
    tractor
}

#[tokio::test]
async fn a_label_that_the_service_would_refuse_is_named_before_any_call() {
    let scene = Scene::start().await;
    let tractor = scene.apply_manifest(labelled(json!({"Team": "a", "app.version": "b", "tier": "Gold"}))).await;
    let message = tractor.not_ready("UpdateFailed").await;
    for label in ["Team", "app.version", "tier"] {
        assert!(message.contains(&format!("metadata.labels.{label}: ")), "{message}");
    }
    scene.cloud.saw(&[]).await;

    scene.apply_manifest(labelled(json!({"team": "a", "app.kubernetes.io/name": "Dropped"}))).await.ready().await;
    let calls = scene.cloud.saw(&["GetTractor NOT_FOUND", "CreateTractor", "GetTractor"]).await;
    assert_eq!(
        calls[1].request["tractor"]["labels"],
        json!({"team": "a", "krmgen-object": scene.marker("red"), "managed-by-example": "true"})
    );
}

#[tokio::test]
async fn labels_of_the_service_and_of_others_survive_and_cause_no_loop() {
    let scene = Setup::resyncing().start().await;
    scene.apply_manifest(labelled(json!({"team": "a", "tier": "gold"}))).await.ready().await;
    let add =
        |tractor: &mut Value| (tractor["labels"]["farm-zone"], tractor["labels"]["by"]) = ("7".into(), "x".into());
    scene.cloud.edit(TRACTOR, add).unwrap();
    scene.cloud.reads(5).await;
    scene.cloud.saw_writes(&["CreateTractor"]).await;

    scene.apply_manifest(labelled(json!({"team": "b"}))).await;
    scene.cloud.saw_writes(&["UpdateTractor labels"]).await;
    scene.cloud.reads(5).await;
    scene.cloud.saw_writes(&[]).await;
    let expected = json!({"team": "b", "farm-zone": "7", "by": "x", "krmgen-object": scene.marker("red"), "managed-by-example": "true"});
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["labels"], expected);
}

#[tokio::test]
async fn a_label_that_is_removed_while_no_manager_runs_is_removed_at_the_next_start() {
    let mut scene = Scene::start().await;
    let tractor = scene.apply_manifest(labelled(json!({"team": "a", "tier": "gold"}))).await;
    tractor.ready().await;
    scene.manager.stop().await.unwrap();
    tractor.patch(&json!({"metadata": {"labels": {"tier": null}}})).await.unwrap();
    scene.manager.restart().await.unwrap();
    scene.cloud.saw_writes(&["CreateTractor", "UpdateTractor labels"]).await;
}

#[tokio::test]
async fn labels_in_the_spec_replace_the_metadatas_and_are_managed_whole_bar_the_services() {
    let scene = Scene::start().await;
    scene.consent().await;
    let name = "projects/acme/animals/1";
    scene.cloud.put("FarmAnimal", name, json!({"earTag": "T1", "labels": {"farm-zone": "7", "by": "x"}})).unwrap();
    let mut cow = manifest("Animal", "daisy", json!({"earTag": "T1", "resourceID": "1", "labels": {"herd": "a"}}));
    cow["metadata"]["labels"] = json!({"team": "a"});
    scene.apply_manifest(cow).await.ready().await;
    scene.cloud.saw(&["GetAnimal", "UpdateAnimal animal.labels", "GetAnimal"]).await;
    let expected = json!({"herd": "a", "farm-zone": "7", "managed-by-example": "true"});
    assert_eq!(scene.cloud.resource(name).unwrap()["labels"], expected);
}
