//! One resource has one object, and adopting can be forbidden.

use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits, manifest};

fn naming_red(seats: u32) -> Value {
    json!({"resourceID": "red", "projectRef": {"external": "acme"}, "seats": seats})
}

fn managed_by(scene: &Scene, name: &str) -> String {
    format!("{TRACTOR} is managed by FarmTractor {}/{name};", scene.namespace.name())
}

#[tokio::test]
async fn a_second_object_in_another_namespace_names_the_first_across_restarts_and_deleting_it_sends_nothing() {
    let mut scene = Setup::alone().start().await;
    let first = scene.given("Tractor", "red", json!({"seats": 2})).await;
    // It comes first in a list, and is the more urgent at a start.
    let mut second = manifest("Tractor", "a-rival", naming_red(5));
    second["metadata"]["namespace"] = "default".into();
    assert!(scene.predict(&[second.clone()], &[]).await[0].starts_with(&managed_by(&scene, "red")));

    let second = scene.cluster.apply_value(&second).await.unwrap();
    for seats in 6..9 {
        scene.manager.kill().await.unwrap();
        second.edit(json!({"seats": seats})).await;
        scene.manager.restart().await.unwrap();
        let message = second.not_ready("ManagementConflict").await;
        assert!(message.starts_with(&managed_by(&scene, "red")), "{message}");
    }
    second.remove().await;
    scene.cloud.saw_writes(&[]).await;
    first.remove().await;
    scene.cloud.saw_writes(&["DeleteTractor"]).await;
}

#[tokio::test]
async fn of_many_objects_that_arrive_at_once_one_creates_and_the_rest_conflict() {
    let mut scene = Scene::start().await;
    scene.manager.kill().await.unwrap();
    let manifests: Vec<_> = (1..=5).map(|seats| manifest("Tractor", &format!("t{seats}"), naming_red(seats))).collect();
    let predicted = scene.predict(&manifests, &[]).await;
    assert!(predicted[0] == "create" && predicted[1..].iter().all(|text| text.starts_with(&managed_by(&scene, "t1"))));

    let mut tractors = Vec::new();
    for manifest in manifests {
        tractors.push(scene.apply_manifest(manifest).await);
    }
    scene.manager.restart().await.unwrap();
    let mut reasons = Vec::new();
    for tractor in &tractors {
        let seen = tractor.wait_for("a status", |object| object.get("status").is_some()).await.unwrap();
        reasons.push(seen["status"]["conditions"][0]["reason"].as_str().unwrap().to_owned());
    }
    reasons.sort();
    assert_eq!(reasons, [&["ManagementConflict"; 4][..], &["UpToDate"]].concat());
    scene.cloud.saw_writes(&["CreateTractor"]).await;
}

#[tokio::test]
async fn the_second_object_takes_over_what_the_first_abandons() {
    let scene = Scene::start().await;
    scene.consent().await;
    let first = scene.given("Tractor", "red", json!({"seats": 2})).await;
    let second = scene.apply("Tractor", "heir", naming_red(5)).await;
    second.not_ready("ManagementConflict").await;
    first.annotate("deletion-policy", Some("abandon")).await;
    first.remove().await;
    second.ready().await;
    scene.cloud.saw_writes(&["UpdateTractor seats"]).await;
}

#[tokio::test]
async fn an_older_object_with_a_forged_record_neither_takes_nor_deletes_the_resource() {
    let mut scene = Scene::start().await;
    let older = scene.apply("Tractor", "a-rival", json!({"barnRef": {"name": "missing"}})).await;
    older.not_ready("DependencyNotFound").await;
    let owner = scene.given("Tractor", "red", json!({"seats": 2})).await;
    scene.manager.kill().await.unwrap();
    older.forge_record(json!({"name": TRACTOR})).await;
    older.delete().await.unwrap();
    scene.manager.restart().await.unwrap();
    older.wait_until_gone().await.unwrap();
    older.events_until("Deleted: Successfully deleted; the resource is kept, since FarmTractor").await;
    owner.change(json!({"seats": 3})).await;
    scene.cloud.saw_writes(&["UpdateTractor seats"]).await;
}

#[tokio::test]
async fn never_adopt_refuses_what_exists_and_keeps_what_it_created() {
    let never = ["--adoption-policy", "never"];
    let mut scene = Setup::default().with_args(&never).start().await;
    scene.cloud.put("FarmTractor", TRACTOR, json!({"seats": 9})).unwrap();
    let red = manifest("Tractor", "red", json!({"seats": 2}));
    let predicted = scene.predict(std::slice::from_ref(&red), &never).await.remove(0);
    assert!(predicted.starts_with(&format!("{TRACTOR} exists already, and the adoption policy is `never`")));
    let refused = scene.apply_manifest(red.clone()).await;
    assert_eq!(refused.not_ready("ManagementConflict").await, predicted);
    refused.remove().await;

    let own = scene.apply("Tractor", "blue", json!({})).await;
    own.ready().await;
    scene.manager.restart().await.unwrap();
    own.change(json!({"seats": 3})).await;
    scene.cloud.saw_writes(&["CreateTractor", "UpdateTractor seats"]).await;

    scene.namespace.annotate("adoption-policy", Some("adopt")).await;
    let careful = json!({"example.com/adoption-policy": "never"});
    let tractor = scene.apply_annotated("Tractor", "red", careful, red["spec"].clone()).await;
    tractor.not_ready("ManagementConflict").await;
    scene.cloud.saw_writes(&[]).await;
    tractor.annotate("adoption-policy", None).await;
    tractor.ready().await;
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["seats"], 2);
}
