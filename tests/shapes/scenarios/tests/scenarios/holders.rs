//! A deletion waits for the objects that still need its resource.

use krmgen_mock::{Code, Fault};
use serde_json::json;

use crate::scene::{Calls, Scene, TRACTOR, Waits, fail_once};

#[tokio::test]
async fn an_object_that_is_moved_never_takes_the_resource_from_under_its_heir() {
    let scene = Scene::start().await;
    let old = scene.given("Tractor", "red", json!({"seats": 2})).await;
    let heir = scene.apply("Tractor", "heir", json!({"resourceID": "red", "seats": 2})).await;
    heir.not_ready("ManagementConflict").await;
    old.delete().await.unwrap();
    assert!(old.not_ready("Deleting").await.contains("/heir. Delete or change them"));
    old.annotate("deletion-policy", Some("abandon")).await;
    old.wait_until_gone().await.unwrap();
    heir.ready().await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn an_object_that_still_waits_for_a_referent_holds_the_resource_that_it_names() {
    let scene = Scene::start().await;
    let old = scene.given("Tractor", "red", json!({})).await;
    let heir = scene.apply("Tractor", "heir", json!({"resourceID": "red", "barnRef": {"name": "missing"}})).await;
    heir.not_ready("DependencyNotFound").await;
    old.delete().await.unwrap();
    assert!(old.not_ready("Deleting").await.contains("/heir"));
    heir.remove().await;
    old.wait_until_gone().await.unwrap();
}

#[tokio::test]
async fn a_child_holds_its_parent_even_if_it_names_it_only_by_its_resource_and_force_goes_ahead() {
    let scene = Scene::start().await;
    let barn = scene.given("Barn", "big", json!({"location": "north"})).await;
    scene.given("Stall", "one", json!({"barnRef": {"external": "projects/acme/locations/north/barns/big"}})).await;
    barn.delete().await.unwrap();
    assert!(barn.not_ready("Deleting").await.contains("FarmStall"));
    scene.cloud.saw_writes(&[]).await;
    barn.annotate("force-destroy", Some("true")).await;
    barn.wait_until_gone().await.unwrap();
}

#[tokio::test]
async fn objects_that_are_deleted_together_go_in_the_order_of_their_references() {
    let mut scene = Scene::start().await;
    let barn = scene.given("Barn", "big", json!({"location": "north"})).await;
    let tractor = scene.given("Tractor", "red", json!({"barnRef": {"name": "big"}})).await;
    scene.manager.kill().await.unwrap();
    scene.cloud.set_faults([fail_once("DeleteTractor", Code::Internal)]).unwrap();
    barn.delete().await.unwrap();
    tractor.delete().await.unwrap();
    scene.manager.restart().await.unwrap();
    barn.wait_until_gone().await.unwrap();
    scene.cloud.saw_writes(&["DeleteTractor INTERNAL", "DeleteTractor", "DeleteBarn"]).await;
}

#[tokio::test]
async fn a_read_that_wrongly_finds_nothing_does_not_stand_in_for_the_delete() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({})).await;
    scene.cloud.set_faults([Fault { code: Some(Code::NotFound), ..Fault::on("GetTractor") }]).unwrap();
    tractor.remove().await;
    assert_eq!(scene.cloud.resource(TRACTOR), None);
}

#[tokio::test]
async fn a_misspelt_annotation_blocks_the_deletion_that_it_was_meant_to_prevent() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({})).await;
    tractor.annotate("deletion_policy", Some("abandon")).await;
    assert!(tractor.not_ready("UpdateFailed").await.ends_with("did you mean `example.com/deletion-policy`?"));
    tractor.delete().await.unwrap();
    tractor.not_ready("DeleteFailed").await;
    tractor.annotate("deletion-policy", Some("abandon")).await;
    tractor.wait_until_gone().await.unwrap();
    scene.cloud.saw_writes(&[]).await;
}
