//! Leader election and shutdown. Each manager has a mock of its own, which shows who called.

use std::time::Duration;

use krmgen_mock::Fault;
use krmgen_testkit::Object;
use serde_json::json;

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits};

/// Long enough that only a release can hand the Lease over within a test.
const ENDLESS_LEASE: [&str; 3] = ["--leader-elect", "--lease-duration", "1h"];
const PLAIN_LEASE: [&str; 3] = ["--leader-elect", "--lease-duration", "30s"];
const SHORT_LEASE: [&str; 3] = ["--leader-elect", "--lease-duration", "9s"];

async fn lease(scene: &Scene) -> Object {
    let metadata = json!({"name": format!("shapes-manager-{}", scene.namespace.name())});
    let lease = json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata});
    scene.cluster.object(&lease).await.unwrap()
}

#[tokio::test]
async fn sigterm_finishes_the_pass_under_way_and_hands_the_lease_to_the_standby() {
    let mut scene = Setup::default().with_args(&ENDLESS_LEASE).start().await;
    scene.manager.wait_for_log("leading").await.unwrap();
    let (mut standby, standbys_cloud) = scene.rival(&PLAIN_LEASE).await;
    standby.wait_for_log("standing by").await.unwrap();
    scene.cloud.set_faults([Fault { delay: Some(Duration::from_secs(2)), ..Fault::once("CreateTractor") }]).unwrap();
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    scene.cloud.wait_for(|calls| !calls.is_empty()).await.unwrap();
    standbys_cloud.saw(&[]).await;

    standbys_cloud.put("FarmTractor", TRACTOR, json!({})).unwrap();
    assert!(scene.manager.stop().await.unwrap().success());
    scene.cloud.saw(&["GetTractor NOT_FOUND", "CreateTractor", "GetTractor"]).await;
    assert!(scene.manager.log().contains("The resource is up to date"));
    tractor.change(json!({"seats": 2})).await;
    assert_eq!(standbys_cloud.resource(TRACTOR).unwrap()["seats"], 2);
}

#[tokio::test]
async fn a_leader_that_stalls_past_its_lease_writes_nothing_when_it_wakes() {
    let mut scene = Setup::resyncing().with_args(&SHORT_LEASE).start().await;
    let tractor = scene.given("Tractor", "red", json!({"seats": 2})).await;
    scene.manager.suspend();
    let (mut heir, heirs_cloud) = scene.rival(&[&SHORT_LEASE[..], &["--resync", "20ms"]].concat()).await;
    heir.wait_for_log("leading").await.unwrap();
    heirs_cloud.saw_writes(&["CreateTractor"]).await;
    heir.stop().await.unwrap();

    // It wakes to drift, to an edit and to a new object.
    scene.cloud.edit(TRACTOR, |tractor| tractor["seats"] = 5.into()).unwrap();
    tractor.edit(json!({"colour": "green"})).await;
    let objects = [tractor, scene.apply("Tractor", "blue", json!({"resourceID": "a b"})).await];
    let read = async || [objects[0].get().await.unwrap(), objects[1].get().await.unwrap()];
    let before = read().await;
    scene.manager.resume();
    scene.manager.wait_for_log("was not renewed in time").await.unwrap();
    assert!(!scene.manager.stop().await.unwrap().success());
    scene.cloud.saw_writes(&[]).await;
    assert_eq!(read().await, before);
}

#[tokio::test]
async fn a_leader_whose_lease_is_taken_ends_and_leaves_the_lease_alone() {
    let mut scene = Setup::default().with_args(&PLAIN_LEASE).start().await;
    scene.manager.wait_for_log("leading").await.unwrap();
    let lease = lease(&scene).await;
    lease.patch(&json!({"spec": {"holderIdentity": "another"}})).await.unwrap();
    scene.manager.wait_for_log("was taken or deleted").await.unwrap();
    assert!(!scene.manager.stop().await.unwrap().success());
    assert_eq!(lease.get().await.unwrap().unwrap()["spec"]["holderIdentity"], "another");
}
