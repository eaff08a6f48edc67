//! Create, update, repair and delete, for resources that follow the standard.

use krmgen_mock::{Code, Fault};
use serde_json::json;

use crate::scene::{BARN, Calls, Scene, Setup, TRACTOR, Waits, fail_once};

#[tokio::test]
async fn a_resource_is_created_edited_by_mask_and_deleted_with_events_that_name_the_change() {
    let scene = Scene::start().await;
    let tractor = scene.apply("Tractor", "red", json!({"colour": "red", "seats": 2, "engine": {"power": 90}})).await;
    let created = tractor.ready().await;
    assert_eq!(created["status"]["externalRef"], TRACTOR);
    assert_eq!(created["metadata"]["finalizers"], json!(["example.com/finalizer"]));
    let calls = scene.cloud.saw(&["GetTractor NOT_FOUND", "CreateTractor", "GetTractor"]).await;
    let labels = json!({"krmgen-object": scene.marker("red"), "managed-by-example": "true"});
    let body = json!({"colour": "red", "seats": 2, "engine": {"power": 90}, "labels": labels});
    assert_eq!(calls[1].request, json!({"parent": "projects/acme", "tractorId": "red", "tractor": body}));

    tractor.change(json!({"colour": "green", "engine": {"power": 120}})).await;
    scene.cloud.saw(&["GetTractor", "UpdateTractor colour,engine", "GetTractor"]).await;

    tractor.remove().await;
    scene.cloud.saw(&["GetTractor", "DeleteTractor"]).await;
    assert!(scene.cloud.names().is_empty());
    assert_eq!(
        tractor.events_until("Deleted").await,
        [
            "Updating: Update in progress: creating projects/acme/tractors/red",
            "UpToDate: The resource is up to date",
            "Updating: Update in progress: spec.colour, spec.engine.power",
            "UpToDate: The resource is up to date",
            "Deleted: Successfully deleted",
        ]
    );
}

#[tokio::test]
async fn each_call_carries_its_routing_header() {
    let scene = Scene::start().await;
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    tractor.ready().await;
    tractor.change(json!({"seats": 2})).await;
    tractor.remove().await;
    scene.apply("Pasture", "low", json!({})).await.ready().await;
    let expected = ["CreateTractor", "UpdateTractor seats", "DeleteTractor", "CreatePasture"];
    let calls = scene.cloud.saw_writes(&expected).await;
    assert_eq!(
        calls.iter().map(|call| call.routing.as_deref().unwrap()).collect::<Vec<_>>(),
        [
            "parent=projects/acme",
            "tractor.name=projects/acme/tractors/red",
            "name=projects/acme/tractors/red",
            "owner=projects/acme",
        ]
    );
}

/// The create's operation holds only a name, the update's holds Empty, and the delete's holds the resource.
#[tokio::test]
async fn a_get_follows_each_operation_whatever_that_returns() {
    let scene = Scene::start().await;
    scene.cloud.set_faults([Fault { operation_polls: Some(0), ..Fault::on("*Barn") }]).unwrap();
    let barn = scene.apply("Barn", "big", json!({"location": "north", "displayName": "Big"})).await;
    assert_eq!(barn.ready().await["status"]["observedState"], json!({"state": "ACTIVE"}));
    scene.cloud.saw(&["GetBarn NOT_FOUND", "CreateBarn", "GetOperation", "GetBarn"]).await;

    barn.change(json!({"displayName": "Bigger"})).await;
    scene.cloud.saw(&["GetBarn", "UpdateBarn displayName", "GetOperation", "GetBarn"]).await;
    assert_eq!(scene.cloud.resource(BARN).unwrap()["displayName"], "Bigger");

    barn.remove().await;
    scene.cloud.saw(&["GetBarn", "DeleteBarn", "GetOperation", "GetBarn NOT_FOUND"]).await;
}

#[tokio::test]
async fn an_operation_is_taken_up_again_after_a_crash() {
    let mut scene = Scene::start().await;
    scene.cloud.hold_operations();
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    assert_eq!(barn.not_ready("Updating").await, "Update in progress");
    scene.manager.kill().await.unwrap();
    scene.cloud.saw_writes(&["CreateBarn"]).await;

    scene.cloud.release_operations();
    scene.manager.restart().await.unwrap();
    barn.ready().await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn deleting_what_is_already_gone_succeeds() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({})).await;
    scene.cloud.remove(TRACTOR).unwrap();
    tractor.remove().await;
    scene.cloud.saw(&["GetTractor NOT_FOUND", "DeleteTractor NOT_FOUND"]).await;

    // It can also go between the read and the delete.
    let tractor = scene.given("Tractor", "red", json!({})).await;
    scene.cloud.set_faults([Fault { after_commit: true, ..fail_once("DeleteTractor", Code::NotFound) }]).unwrap();
    tractor.remove().await;
    scene.cloud.saw(&["GetTractor", "DeleteTractor NOT_FOUND"]).await;
}

#[tokio::test]
async fn drift_is_repaired_and_the_controller_never_touches_the_spec() {
    let mut scene = Setup::resyncing().start().await;
    let spec = json!({"seats": 2, "engine": {"cylinders": 4}});
    let tractor = scene.given("Tractor", "red", spec.clone()).await;

    scene.cloud.edit(TRACTOR, |tractor| tractor["engine"]["cylinders"] = 6.into()).unwrap();
    scene.cloud.saw_writes(&["UpdateTractor engine"]).await;
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["engine"]["cylinders"], 4);
    tractor.events_until("Updating: Update in progress: spec.engine.cylinders").await;

    scene.cloud.remove(TRACTOR).unwrap();
    scene.cloud.saw_writes(&["CreateTractor"]).await;
    scene.cloud.reads(3).await;
    scene.manager.restart().await.unwrap();
    scene.cloud.reads(3).await;
    scene.cloud.saw_writes(&[]).await;

    let object = tractor.ready().await;
    assert_eq!((&object["spec"], &object["metadata"]["generation"]), (&spec, &json!(1)));
    let owners = object["metadata"]["managedFields"].as_array().unwrap().iter();
    let spec_owners = owners.filter(|owner| owner["fieldsV1"].get("f:spec").is_some());
    assert_eq!(spec_owners.map(|owner| &owner["manager"]).collect::<Vec<_>>(), ["krmgen-testkit"]);
}

#[tokio::test]
async fn a_manager_for_one_namespace_leaves_the_others_alone() {
    let (ours, mut theirs) = (Scene::start().await, Scene::start().await);
    theirs.manager.kill().await.unwrap();
    let foreign = theirs.apply("Tractor", "blue", json!({})).await;
    ours.apply("Tractor", "red", json!({})).await.ready().await;
    ours.cloud.saw(&["GetTractor NOT_FOUND", "CreateTractor", "GetTractor"]).await;
    assert_eq!(foreign.get().await.unwrap().unwrap().get("status"), None);
}
