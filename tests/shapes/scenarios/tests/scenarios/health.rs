//! The second condition, which says whether a resource works.

use krmgen_testkit::Object;
use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Setup, WELL, Waits, condition};

const HARVEST: &str = "projects/acme/harvests/wheat";

/// The object, once its health has this reason.
async fn with_health(object: &Object, reason: &str) -> Value {
    object.wait_for(reason, |object| condition(object, "Healthy")["reason"] == reason).await.unwrap()
}

#[tokio::test]
async fn a_workload_is_creating_then_healthy_then_updating_and_a_static_kind_says_nothing() {
    let scene = Scene::start().await;
    scene.cloud.hold_operations();
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    assert_eq!(condition(&with_health(&barn, "Creating").await, "Healthy")["status"], "False");
    scene.cloud.release_operations();
    assert_eq!(condition(&with_health(&barn, "Healthy").await, "Healthy")["status"], "True");
    scene.cloud.hold_operations();
    barn.edit(json!({"displayName": "Big"})).await;
    with_health(&barn, "Updating").await;
    assert_eq!(*condition(&scene.apply("Tractor", "red", json!({})).await.ready().await, "Healthy"), Value::Null);
}

#[tokio::test]
async fn one_that_is_converging_is_polled_well_before_its_resync_and_is_down_after_its_grace_period() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmWell", WELL, json!({"state": "CREATING"})).unwrap();
    let well = scene.apply("Well", "deep", json!({})).await;
    let object = with_health(&well, "Down").await;
    assert_eq!(condition(&object, "Healthy")["message"], "The service reports CREATING");
    assert!(well.not_ready("Updating").await.starts_with("The resource is still being created"));
    scene.cloud.edit(WELL, |well| *well = json!({"state": "READY", "reconciling": true})).unwrap();
    with_health(&well, "Degraded").await;
    scene.cloud.edit(WELL, |well| well["reconciling"] = false.into()).unwrap();
    assert_eq!(condition(&with_health(&well, "Healthy").await, "Ready")["status"], "True");
}

#[tokio::test]
async fn a_resource_that_has_failed_is_not_ready_until_it_works_again() {
    let scene = Setup::resyncing().start().await;
    let well = scene.given("Well", "deep", json!({})).await;
    scene.cloud.edit(WELL, |well| well["state"] = "FAILED".into()).unwrap();
    assert_eq!(well.not_ready("ResourceFailed").await, "The resource has failed. The service reports FAILED");
    scene.cloud.edit(WELL, |well| well["state"] = "READY".into()).unwrap();
    well.ready().await;
}

#[tokio::test]
async fn config_and_a_hook_override_what_the_names_of_states_say() {
    let scene = Setup::resyncing().start().await;
    let well = scene.given("Well", "deep", json!({})).await;
    for (resource, reason) in [
        (json!({"state": "DRY"}), "Down"),
        (json!({"state": "MUDDY"}), "Unknown"),
        (json!({"state": "READY", "taps": [{"port": 0}]}), "Degraded"),
    ] {
        scene.cloud.edit(WELL, |well| *well = resource).unwrap();
        with_health(&well, reason).await;
    }
}

#[tokio::test]
async fn a_task_is_never_run_again() {
    let scene = Setup::resyncing().with_args(&["--take-over", "all"]).start().await;
    for (state, reason) in [("SUCCEEDED", "Completed"), ("FAILED", "TaskFailing"), ("QUEUED", "TaskPending")] {
        let harvest = scene.given("Harvest", "wheat", json!({})).await;
        with_health(&harvest, "TaskRunning").await;
        scene.cloud.edit(HARVEST, |harvest| harvest["state"] = state.into()).unwrap();
        with_health(&harvest, reason).await;
        scene.cloud.remove(HARVEST).unwrap();
        scene.cloud.reads(3).await;
        if state == "QUEUED" {
            assert!(harvest.not_ready("UpdateFailed").await.contains("is gone, and may have finished"));
        } else {
            assert_eq!(condition(&harvest.ready().await, "Healthy")["reason"], reason);
        }
        harvest.remove().await;
        scene.cloud.saw_writes(&["DeleteHarvest NOT_FOUND"]).await;
    }
}
