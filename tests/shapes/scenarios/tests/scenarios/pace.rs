//! Budgets, retry hints, quiet resyncs and long operations.

use std::time::{Duration, Instant};

use krmgen_mock::{Code, Fault};
use serde_json::json;

use crate::scene::{BARN, Calls, Scene, Setup, Waits, fail_once};

#[tokio::test]
async fn a_restart_keeps_within_the_budget() {
    const RATE: u32 = 10;
    let mut scene = Scene::start().await;
    for number in 0..30 {
        let name = format!("t{number}");
        scene.cloud.put("FarmTractor", &format!("projects/acme/tractors/{name}"), json!({})).unwrap();
        scene.apply("Tractor", &name, json!({})).await;
    }
    scene.cloud.saw(&["GetTractor"; 30]).await;
    scene.manager.stop().await.unwrap();

    let started = Instant::now();
    let (_manager, cloud) =
        scene.rival(&["--calls-per-second", &RATE.to_string(), "--workers", "2", "--resync", "0"]).await;
    let calls = cloud.wait_for(|calls| calls.len() >= 40).await.unwrap();
    // A second's calls may go at once, and each worker may finish its pass. A slow machine only makes fewer.
    for (call, count) in calls.iter().zip(1..) {
        let allowed = f64::from(RATE) * ((call.received - started).as_secs_f64() + 1.0) + 6.0;
        assert!(f64::from(count) <= allowed, "call {count} came when {allowed} were allowed");
    }
}

#[tokio::test]
async fn a_throttled_project_waits_out_its_hint_holds_no_worker_and_slows_no_other() {
    let env = vec![("RUST_LOG", "krmgen_runtime=debug".into())];
    let mut scene = Setup { env, ..Setup::default() }.with_args(&["--workers", "1"]).start().await;
    let hint = Fault { retry_after: Some(Duration::from_hours(1)), ..fail_once("GetTractor", Code::ResourceExhausted) };
    scene.cloud.set_faults([hint]).unwrap();
    let message = scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await;
    assert!(message.contains("RESOURCE_EXHAUSTED"), "{message}");
    scene.apply("Tractor", "blue", json!({})).await;
    scene.manager.wait_for_log("pass put off").await.unwrap();

    scene.apply("Pasture", "low", json!({"projectRef": {"external": "other"}})).await.ready().await;
    scene.cloud.saw(&["GetTractor RESOURCE_EXHAUSTED", "GetPasture NOT_FOUND", "CreatePasture", "GetPasture"]).await;
}

#[tokio::test]
async fn a_retry_comes_no_sooner_than_its_hint() {
    let (scene, hint) = (Scene::start().await, Duration::from_secs(1));
    for (name, code) in [("a", Code::ResourceExhausted), ("b", Code::Unavailable), ("c", Code::Aborted)] {
        scene.cloud.set_faults([Fault { retry_after: Some(hint), ..fail_once("GetTractor", code) }]).unwrap();
        scene.apply("Tractor", name, json!({})).await.ready().await;
        let calls = scene.cloud.take_calls();
        assert!(calls[0].code == code && calls[1].received - calls[0].received >= hint, "{name}");
    }
}

#[tokio::test]
async fn quiet_resyncs_and_a_restart_write_nothing_to_the_api_server() {
    let mut scene = Setup::resyncing().start().await;
    let tractor = scene.given("Tractor", "red", json!({"seats": 2})).await;
    let before = (tractor.ready().await, tractor.events_until("UpToDate").await);
    scene.cloud.reads(10).await;
    scene.manager.restart().await.unwrap();
    scene.cloud.reads(10).await;
    assert_eq!((tractor.ready().await, tractor.events_until("UpToDate").await), before);
}

#[tokio::test]
async fn a_parents_update_neither_blocks_a_new_dependent_nor_disturbs_a_ready_one() {
    let scene = Scene::start().await;
    let barn = scene.given("Barn", "big", json!({"location": "north"})).await;
    let old = scene.given("Stall", "old", json!({"barnRef": {"name": "big"}})).await;
    let before = old.ready().await;
    scene.cloud.hold_operations();
    barn.edit(json!({"displayName": "Big"})).await;
    barn.not_ready("Updating").await;
    scene.apply("Stall", "new", json!({"barnRef": {"name": "big"}})).await.ready().await;
    scene.cloud.release_operations();
    barn.ready().await;
    assert_eq!(old.ready().await, before);
}

#[tokio::test]
async fn a_long_operation_holds_no_worker_survives_restarts_and_an_edit_made_meanwhile_applies() {
    let mut scene = Setup::default().with_args(&["--workers", "1"]).start().await;
    scene.cloud.hold_operations();
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    barn.not_ready("Updating").await;
    scene.apply("Tractor", "red", json!({})).await.ready().await;
    for name in ["Big", "Bigger"] {
        scene.manager.restart().await.unwrap();
        barn.edit(json!({"displayName": name})).await;
        barn.not_ready("Updating").await;
    }
    scene.cloud.saw_writes(&["CreateBarn", "CreateTractor"]).await;
    scene.cloud.release_operations();
    barn.ready().await;
    scene.cloud.saw_writes(&["UpdateBarn displayName"]).await;
    assert_eq!(scene.cloud.resource(BARN).unwrap()["displayName"], "Bigger");
}

#[tokio::test]
async fn a_delete_made_during_an_operation_waits_for_it() {
    let scene = Scene::start().await;
    scene.cloud.hold_operations();
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    barn.not_ready("Updating").await;
    barn.delete().await.unwrap();
    barn.not_ready("Deleting").await;
    scene.cloud.saw_writes(&["CreateBarn"]).await;
    scene.cloud.release_operations();
    barn.wait_until_gone().await.unwrap();
    scene.cloud.saw_writes(&["DeleteBarn"]).await;
}

#[tokio::test]
async fn a_child_of_a_busy_parent_is_retried_until_it_is_let_in() {
    let scene = Scene::start().await;
    scene.cloud.set_faults([Fault { code: Some(Code::Aborted), ..Fault::on("CreateStall") }]).unwrap();
    let stall = scene.apply("Stall", "one", json!({"barnRef": {"external": BARN}})).await;
    assert!(stall.not_ready("UpdateFailed").await.contains("ABORTED"));
    scene.cloud.set_faults([]).unwrap();
    stall.ready().await;
}
