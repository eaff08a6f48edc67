//! A resource that the object did not make is not changed or deleted without consent.

use std::pin::Pin;
use std::sync::Arc;

use krmgen_mock::{Call, Gate, Moment, Options, Switches};
use serde_json::json;
use tokio::sync::{Mutex, Notify};

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits, condition, manifest};

#[tokio::test]
async fn what_matches_is_adopted_and_is_kept_at_deletion_unless_delete_is_stated() {
    let mut scene = Scene::start().await;
    scene.cloud.put("FarmTractor", TRACTOR, json!({"seats": 2})).unwrap();
    let tractor = scene.apply("Tractor", "red", json!({"seats": 2})).await;
    assert_eq!(condition(&tractor.ready().await, "Adopted")["status"], "True");
    tractor.events_until("Adopted").await;
    scene.manager.kill().await.unwrap();
    scene.restore(&tractor).await;
    scene.manager.restart().await.unwrap();
    tractor.change(json!({"seats": 3})).await;
    tractor.remove().await;
    tractor.events_until("ResourceKept").await;
    scene.cloud.saw_writes(&["UpdateTractor seats,labels"]).await;

    scene.namespace.annotate("deletion-policy", Some("delete")).await;
    scene.given("Tractor", "red", json!({"seats": 3})).await.remove().await;
    scene.cloud.saw_writes(&["DeleteTractor"]).await;
}

#[tokio::test]
async fn what_would_change_waits_for_consent_and_is_never_deleted_meanwhile() {
    let scene = Setup::default().with_args(&["--deletion-policy", "delete"]).start().await;
    scene.cloud.put("FarmTractor", TRACTOR, json!({"seats": 9})).unwrap();
    let tractor = scene.apply("Tractor", "red", json!({"seats": 2})).await;
    let message = tractor.not_ready("ManagementConflict").await;
    assert!(message.contains("would change spec.seats") && message.contains("adoption-policy to `adopt`"), "{message}");
    tractor.remove().await;
    scene.cloud.saw_writes(&[]).await;

    let tractor = scene.apply("Tractor", "red", json!({"seats": 2})).await;
    tractor.not_ready("ManagementConflict").await;
    scene.namespace.annotate("adoption-policy", Some("adopt")).await;
    tractor.ready().await;
    scene.cloud.saw_writes(&["UpdateTractor seats,labels"]).await;
}

#[tokio::test]
async fn an_object_that_reuses_the_name_of_one_that_abandoned_its_resource_does_not_delete_it() {
    let mut scene = Scene::start().await;
    let first = scene.given("Tractor", "red", json!({"seats": 2})).await;
    first.annotate("deletion-policy", Some("abandon")).await;
    first.remove().await;
    scene.manager.restart().await.unwrap();

    for seats in [3, 4] {
        let later = scene.apply("Tractor", "red", json!({"seats": seats})).await;
        assert_eq!(condition(&later.ready().await, "Adopted")["status"], "True");
        later.remove().await;
        scene.cloud.saw_writes(&["UpdateTractor seats"]).await;
        assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["seats"], seats);
    }
}

#[tokio::test]
async fn an_object_stays_until_its_abandonment_can_be_noted() {
    let mut scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({})).await;
    scene.manager.stop().await.unwrap();
    // This one may read Leases anywhere, so it would take a missing note for proof that nothing was abandoned.
    let (mut astray, _cloud) = scene.rival(&["--lease-namespace", "nowhere"]).await;
    tractor.annotate("deletion-policy", Some("abandon")).await;
    tractor.delete().await.unwrap();
    assert!(tractor.not_ready("DeleteFailed").await.contains("--lease-namespace"));
    astray.stop().await.unwrap();
    scene.manager.restart().await.unwrap();
    tractor.wait_until_gone().await.unwrap();
    assert!(scene.cloud.resource(TRACTOR).is_some());
}

/// Holds every call while it is locked.
#[derive(Default)]
struct Barrier {
    reached: Notify,
    lock: Mutex<()>,
}

impl Gate for Barrier {
    fn pass<'a>(&'a self, _: &'a Call, _: Moment) -> Pin<Box<dyn Future<Output = ()> + Send + 'a>> {
        self.reached.notify_one();
        Box::pin(async { drop(self.lock.lock().await) })
    }
}

#[tokio::test]
async fn a_pass_over_an_old_version_does_not_replace_the_status_that_shows_who_made_the_resource() {
    let (scene, barrier) = (Scene::start().await, Arc::new(Barrier::default()));
    scene.cloud.put("FarmTractor", TRACTOR, json!({"seats": 9})).unwrap();
    scene.cloud.set_gate(barrier.clone());
    let locked = barrier.lock.lock().await;
    let tractor = scene.apply("Tractor", "red", json!({"seats": 2})).await;
    barrier.reached.notified().await;
    tractor.patch(&json!({"metadata": {"finalizers": ["example.com/finalizer"]}})).await.unwrap();
    tractor.forge_status(scene.cluster, json!({"externalRef": TRACTOR})).await;
    drop(locked);
    tractor.ready().await;
    tractor.remove().await;
    scene.cloud.saw_writes(&["UpdateTractor seats,labels", "DeleteTractor"]).await;
    assert!(!tractor.events_until("Deleted").await.iter().any(|event| event.starts_with("ManagementConflict")));
}

#[tokio::test]
async fn after_a_rebuild_from_git_the_marker_shows_that_the_object_made_it() {
    let mut scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({"seats": 2})).await;
    scene.manager.kill().await.unwrap();
    scene.kubectl(&["replace"], &manifest("Tractor", "red", json!({}))).await;
    tractor.remove().await;
    scene.manager.restart().await.unwrap();
    let tractor = scene.apply("Tractor", "red", json!({"seats": 3})).await;
    tractor.ready().await;
    tractor.remove().await;
    scene.cloud.saw_writes(&["UpdateTractor seats", "DeleteTractor"]).await;
}

#[tokio::test]
async fn a_projects_id_and_its_number_name_one_resource_with_one_owner() {
    let mock = Options { switches: Switches { project_numbers: true, ..Switches::default() }, ..Options::default() };
    let scene = Setup { mock, ..Setup::default() }.with_args(&["--adoption-policy", "adopt"]).start().await;
    let owner = scene.given("Tractor", "red", json!({"seats": 2})).await.ready().await;
    let record = owner["status"]["syncRecord"].as_str().unwrap();
    let alias = serde_json::from_str::<serde_json::Value>(record).unwrap()["alias"].take();
    let number = alias.as_str().unwrap().split('/').nth(1).unwrap();
    let spec = json!({"resourceID": "red", "projectRef": {"external": number}, "seats": 5});
    let rival = scene.apply("Tractor", "by-number", spec).await;
    assert!(rival.not_ready("ManagementConflict").await.contains("is managed by FarmTractor"));
    rival.remove().await;

    // An owner that goes by the number never learns the id, so its rival has to know both.
    let owner = scene.given("Tractor", "blue", json!({"projectRef": {"external": number}})).await;
    scene.apply("Tractor", "by-id", json!({"resourceID": "blue"})).await.not_ready("ManagementConflict").await;
    owner.delete().await.unwrap();
    assert!(owner.not_ready("Deleting").await.contains("/by-id"));
    scene.cloud.saw_writes(&[]).await;
}
