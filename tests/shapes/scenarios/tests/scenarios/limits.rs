//! An object that is too much gets a condition, and harms no other.

use std::time::Duration;

use krmgen_mock::{Code, Fault};
use krmgen_testkit::Manager;
use serde_json::{Value, json};

use crate::scene::{Calls, MANAGER, Scene, Stage, WELL, Waits, condition, farm_api, farm_mock, manifest};

#[tokio::test]
async fn an_object_with_no_room_for_its_record_says_so_and_sends_nothing() {
    let scene = Scene::start().await;
    let tractor = scene.apply_annotated("Tractor", "red", json!({"a": "x".repeat((256 << 10) - 20)}), json!({})).await;
    assert!(tractor.not_ready("UpdateFailed").await.contains("sync record"));
    scene.cloud.saw_writes(&[]).await;
    tractor.patch(&json!({"metadata": {"annotations": {"a": null}}})).await.unwrap();
    tractor.ready().await;
}

#[tokio::test]
async fn a_spec_that_is_too_deep_blocks_and_its_object_can_be_listed_and_deleted() {
    let mut scene = Scene::start().await;
    let silo = scene.given("Silo", "deep", json!({})).await;
    let deep = (0..150).fold(json!(1), |inner, _| json!({"a": inner}));
    // The tests' own client cannot read such an object either.
    scene.kubectl(&["apply", "--server-side"], &manifest("Silo", "deep", json!({"footing": deep}))).await;
    scene.manager.restart().await.unwrap();
    scene.given("Silo", "other", json!({})).await;
    let wait = ["wait", "--for=condition=Ready=false", "--timeout=60s"];
    scene.kubectl(&wait, &manifest("Silo", "deep", json!({}))).await;
    scene.kubectl(&["delete", "--timeout=60s"], &manifest("Silo", "deep", json!({}))).await;
    assert!(silo.events_until("UpdateFailed").await.concat().contains("100 levels"));
    assert_eq!(scene.cloud.names(), ["projects/acme/silos/other"]);
}

#[tokio::test]
async fn a_long_error_reaches_its_object_cut_short_and_leaves_the_connection_to_the_others() {
    let scene = Scene::start().await;
    let named = |name: &str| Fault { name: Some(format!("*/{name}")), ..Fault::on("CreateTractor") };
    let long = Fault { code: Some(Code::InvalidArgument), message: Some("no ".repeat(20_000)), ..named("red") };
    scene.cloud.set_faults([long, Fault { delay: Some(Duration::from_secs(2)), ..named("blue") }]).unwrap();
    let (blue, red) = (scene.apply("Tractor", "blue", json!({})).await, scene.apply("Tractor", "red", json!({})).await);
    let message = red.not_ready("UpdateFailed").await;
    assert!(message.starts_with("Create call failed: INVALID_ARGUMENT: no no") && message.len() <= 4096, "{message}");
    let events = blue.events_until("UpToDate").await;
    let is_blue = |call: &&krmgen_mock::Call| call.write && call.name.as_ref().unwrap().ends_with("blue");
    assert_eq!(scene.cloud.calls().iter().filter(is_blue).count(), 1, "{events:?}");
}

#[tokio::test]
async fn fields_that_status_has_no_room_for_are_left_out_and_a_condition_says_so() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmWell", WELL, json!({"state": "READY", "taps": [{"ipAddress": "1".repeat(2 << 20)}]})).unwrap();
    let object = scene.apply("Well", "deep", json!({})).await.ready().await;
    assert_eq!(
        [&condition(&object, "Reported")["status"], &object["status"]["observedState"]],
        [&json!("False"), &Value::Null]
    );
}

#[tokio::test]
async fn an_update_whose_operation_fails_keeps_its_error_in_view_while_it_is_tried_again() {
    let scene = Scene::start().await;
    let barn = scene.given("Barn", "big", json!({"location": "north"})).await;
    scene
        .cloud
        .set_faults([Fault { operation_code: Some(Code::FailedPrecondition), ..Fault::once("UpdateBarn") }])
        .unwrap();
    barn.edit(json!({"displayName": "Big"})).await;
    let error = barn.not_ready("UpdateFailed").await;
    scene.cloud.hold_operations();
    scene.cloud.saw_writes(&["UpdateBarn displayName", "UpdateBarn displayName"]).await;
    scene.cloud.reads(2).await;
    assert_eq!(barn.not_ready("UpdateFailed").await, error);
    scene.cloud.release_operations();
    barn.ready().await;
}

#[tokio::test]
async fn while_a_kind_cannot_be_listed_nothing_that_its_objects_may_hold_is_taken_or_deleted() {
    let (Stage { cluster, account }, cloud) = (Stage::start().await, farm_mock(krmgen_mock::Options::default()).await);
    let start = |account| Manager::command(MANAGER, &cluster, &cloud.url()).account(account).start().unwrap();
    let spec = json!({"location": "north", "projectRef": {"external": "acme"}});
    let (manager, barn) = (start(&account), cluster.apply_value(&manifest("Barn", "big", spec.clone())).await.unwrap());
    barn.ready().await;
    drop(manager);
    cloud.take_calls();

    let mut definitions = farm_api(shapes_manager::KINDS[0].descriptors()).definitions;
    definitions.retain(|definition| definition.kind != "FarmStall");
    let narrow = cluster.manager_account("narrow", &definitions).await.unwrap();
    let _manager = start(&narrow);
    let new = cluster.apply_value(&manifest("Barn", "new", spec)).await.unwrap();
    barn.delete().await.unwrap();
    for (object, reason) in [(barn, "DeleteFailed"), (new, "UpdateFailed")] {
        assert!(object.not_ready(reason).await.contains("the objects of FarmStall cannot be listed"));
    }
    cloud.saw_writes(&[]).await;
}
