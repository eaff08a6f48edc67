//! The annotations that steer the controller.

use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits};

#[tokio::test]
async fn the_container_is_the_specs_else_the_objects_else_the_namespaces_else_the_namespaces_name() {
    let scene = Scene::start().await;
    let name_of = async |name: &str, annotations: Value, spec: Value| {
        let object = scene.apply_annotated("Pasture", name, annotations, spec).await.ready().await;
        object["status"]["externalRef"].as_str().unwrap().to_owned()
    };
    let folder = json!({"example.com/folder-id": "7"});
    assert_eq!(
        name_of("a", folder.clone(), json!({"projectRef": {"external": "own"}})).await,
        "projects/own/pastures/a"
    );
    assert_eq!(name_of("b", folder, json!({})).await, "folders/7/pastures/b");
    assert_eq!(name_of("c", json!({}), json!({})).await, "projects/acme/pastures/c");

    let both = json!({"example.com/folder-id": "7", "example.com/organization-id": "8"});
    let message = scene.apply_annotated("Pasture", "d", both, json!({})).await.not_ready("UpdateFailed").await;
    assert!(message.contains("example.com/folder-id and example.com/organization-id both apply"), "{message}");
    scene.cloud.saw_writes(&["CreatePasture"; 3]).await;
}

#[tokio::test]
async fn a_namespace_with_no_annotation_gives_its_name_and_moves_no_resource() {
    let mut scene = Scene::start().await;
    let old = scene.given("Tractor", "red", json!({})).await;
    scene.namespace.annotate("project-id", None).await;
    // A new process cannot have the namespace cached.
    scene.manager.restart().await.unwrap();
    let new = scene.apply("Tractor", "blue", json!({})).await.ready().await;
    assert_eq!(new["status"]["externalRef"], format!("projects/{}/tractors/blue", scene.namespace.name()));
    assert_eq!(old.change(json!({"seats": 2})).await["status"]["externalRef"], TRACTOR);
    scene.cloud.saw_writes(&["CreateTractor", "UpdateTractor seats"]).await;
}

#[tokio::test]
async fn a_misspelt_deletion_policy_blocks_deletion_and_abandon_keeps_the_resource() {
    let scene = Scene::start().await;
    let misspelt = json!({"example.com/deletion-policy": "abandom"});
    let tractor = scene.apply_annotated("Tractor", "red", misspelt, json!({})).await;
    tractor.ready().await;
    scene.cloud.take_calls();
    tractor.events_until("NotApplied: metadata.annotations.example.com/deletion-policy").await;
    tractor.delete().await.unwrap();
    let message = tractor.not_ready("DeleteFailed").await;
    assert!(message.contains(r#""abandom" must be `delete` or `abandon`"#), "{message}");

    tractor.annotate("deletion-policy", Some("abandon")).await;
    tractor.wait_until_gone().await.unwrap();
    scene.cloud.saw(&[]).await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
}

#[tokio::test]
async fn an_objects_own_interval_starts_its_resyncs_and_a_bad_one_is_named() {
    let scene = Scene::start().await;
    let interval = |seconds: &str| json!({"example.com/reconcile-interval-in-seconds": seconds});
    let tractor = scene.apply_annotated("Tractor", "red", interval("soon"), json!({"seats": 2})).await;
    let message = tractor.not_ready("UpdateFailed").await;
    assert!(message.contains(r#""soon" must be a whole number"#), "{message}");

    scene.apply_annotated("Tractor", "red", interval("1"), json!({"seats": 2})).await.ready().await;
    scene.cloud.edit(TRACTOR, |tractor| tractor["seats"] = 5.into()).unwrap();
    scene.cloud.saw_writes(&["CreateTractor", "UpdateTractor seats"]).await;
}

#[tokio::test]
async fn an_interval_of_zero_stops_resyncs_but_not_edits() {
    let mut scene = Setup::resyncing().start().await;
    let never = json!({"example.com/reconcile-interval-in-seconds": "0"});
    let tractor = scene.apply_annotated("Tractor", "red", never, json!({"seats": 2})).await;
    tractor.ready().await;
    // Its resyncs are the clock.
    scene.given("Pasture", "low", json!({})).await;
    scene.cloud.edit(TRACTOR, |tractor| tractor["seats"] = 5.into()).unwrap();
    scene.cloud.reads(10).await;
    scene.manager.restart().await.unwrap();
    scene.manager.wait_for_log("watching FarmTractor").await.unwrap();
    scene.cloud.reads(10).await;
    assert!(scene.cloud.take_calls().iter().all(|call| call.short_method() == "GetPasture"));

    tractor.change(json!({"colour": "red"})).await;
    scene.cloud.saw_writes(&["UpdateTractor colour,seats"]).await;
}

#[tokio::test]
async fn unmanaged_takes_the_specs_own_names_and_refuses_others() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmSettings", "projects/acme/settings", json!({"phone": "1", "fence": {"volts": 9}})).unwrap();
    let spec = json!({"farmName": "Hilltop", "contact": {"phone": "2"}, "fenceVolts": 12});
    let settings = scene.apply_annotated("Settings", "any", json!({"example.com/unmanaged": "spec.phone"}), spec).await;
    let message = settings.not_ready("UpdateFailed").await;
    assert!(message.contains(r#""spec.phone" is not a field of the spec"#), "{message}");

    settings.annotate("unmanaged", Some("spec.contact.phone, spec.fenceVolts")).await;
    settings.ready().await;
    scene.cloud.saw(&["GetSettings", "UpdateSettings title", "GetSettings"]).await;
}
