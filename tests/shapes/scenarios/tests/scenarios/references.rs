//! References to our own kinds, and to another controller's.

use serde_json::{Value, json};

use crate::scene::{BARN, Calls, Scene, TRACTOR, Waits};

fn garage(status: Value) -> Value {
    let mut garage = json!({"apiVersion": "town.example.org/v1", "kind": "Garage", "metadata": {"name": "town"}});
    garage["status"] = status;
    garage
}

#[tokio::test]
async fn references_resolve_by_name_and_external_in_lists_by_choice_and_in_other_forms() {
    let scene = Scene::start().await;
    scene.given("Pasture", "low", json!({})).await;
    scene.apply_manifest(garage(json!({"selfLink": "garages/g1"}))).await;
    let spec = json!({
        "barnRef": {"external": BARN},
        "pastureRefs": [{"name": "low"}, {"external": "folders/1/pastures/high"}],
        "shelterRef": {"kind": "Garage", "name": "town"},
        "pastureDestinationRef": {"name": "low"},
        "homePastureRef": {"name": "low"},
        "spare": "blue",
    });
    let tractor = scene.apply("Tractor", "red", spec).await;
    tractor.ready().await;
    let expected = json!({
        "barn": BARN,
        "pastures": ["projects/acme/pastures/low", "folders/1/pastures/high"],
        "shelter": "garages/g1",
        "destination": "projects/acme/pastures/low",
        "homePasture": "low",
        "spare": "projects/acme/tractors/blue",
        "labels": {"krmgen-object": scene.marker("red"), "managed-by-example": "true"},
    });
    assert_eq!(scene.cloud.saw_writes(&["CreateTractor"]).await[0].request["tractor"], expected);

    tractor.edit(json!({"garageDestinationRef": {"name": "town"}})).await;
    let message = tractor.not_ready("UpdateFailed").await;
    assert!(message.contains("cannot be given together"), "{message}");
    tractor.change(json!({"pastureDestinationRef": null})).await;
    scene.cloud.saw(&["GetTractor", "UpdateTractor destination", "GetTractor"]).await;
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["destination"], "garages/g1");
}

#[tokio::test]
async fn a_child_waits_for_its_parent_and_is_deleted_without_it() {
    let scene = Scene::start().await;
    let stall = scene.apply("Stall", "one", json!({"barnRef": {"name": "big"}})).await;
    let barn_key = format!("reference FarmBarn {}/big", scene.namespace.name());
    assert_eq!(stall.not_ready("DependencyNotFound").await, format!("{barn_key} is not found"));

    scene.cloud.hold_operations();
    let abandon = json!({"example.com/deletion-policy": "abandon"});
    let barn = scene.apply_annotated("Barn", "big", abandon, json!({"location": "north"})).await;
    assert_eq!(stall.not_ready("DependencyNotReady").await, format!("{barn_key} is not ready"));
    scene.cloud.saw_writes(&["CreateBarn"]).await;

    scene.cloud.release_operations();
    assert_eq!(stall.ready().await["status"]["externalRef"], format!("{BARN}/stalls/one"));
    barn.remove().await;
    stall.remove().await;
    scene.cloud.saw_writes(&["CreateStall", "DeleteStall"]).await;
}

/// A settled object has no retry pending and its resync is minutes away, so only the watch can wake it.
#[tokio::test]
async fn a_dependent_wakes_by_watch_when_another_controllers_object_changes() {
    let scene = Scene::start().await;
    let mut elsewhere = garage(json!({"selfLink": "garages/g1"}));
    elsewhere["metadata"]["namespace"] = "default".into();
    let referent = scene.cluster.apply_value(&elsewhere).await.unwrap();
    let tractor = scene.given("Tractor", "red", json!({"garageRef": {"name": "town", "namespace": "default"}})).await;

    referent.patch(&json!({"status": {"cars": 3}})).await.unwrap();
    referent.patch(&json!({"status": {"selfLink": "garages/g2"}})).await.unwrap();
    let calls = scene.cloud.saw(&["GetTractor", "UpdateTractor garage", "GetTractor"]).await;
    assert_eq!(calls[1].request["tractor"]["garage"], "garages/g2");

    referent.remove().await;
    assert_eq!(tractor.not_ready("DependencyNotFound").await, "reference Garage default/town is not found");
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn a_new_object_waits_until_its_referent_is_ready_and_one_in_place_does_not() {
    let scene = Scene::start().await;
    let status = |ready: &str| json!({"selfLink": "garages/g1", "conditions": [{"type": "Ready", "status": ready, "reason": "Any"}]});
    let town = scene.apply_manifest(garage(status("False"))).await;
    let red = scene.apply("Tractor", "red", json!({"garageRef": {"name": "town"}})).await;
    red.not_ready("DependencyNotReady").await;
    scene.cloud.saw(&[]).await;

    town.patch(&json!({"status": status("True")})).await.unwrap();
    red.ready().await;
    town.patch(&json!({"status": status("False")})).await.unwrap();
    scene.apply("Tractor", "blue", json!({"garageRef": {"name": "town"}})).await.not_ready("DependencyNotReady").await;
    red.change(json!({"colour": "green"})).await;
    red.remove().await;
    scene.cloud.saw_writes(&["CreateTractor", "UpdateTractor colour", "DeleteTractor"]).await;
}
