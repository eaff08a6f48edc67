//! An element of a list in another resource, which others edit too.

use krmgen_mock::{Code, Fault};
use krmgen_testkit::Object;
use serde_json::{Value, json};

use crate::scene::{Calls, HALL, Scene, Setup, Waits, fail_once};

const NOTICE: &str = "VillageNotice";

async fn hall() -> (Scene, Object) {
    let scene = Setup::default().in_village().start().await;
    let hall = scene.given("VillageHall", "old", json!({"seats": 9})).await;
    scene.cloud.edit(HALL, |hall| hall["notices"] = json!([{"name": "theirs", "text": "Lost cat"}])).unwrap();
    (scene, hall)
}

fn notice(text: &str) -> Value {
    json!({"hallRef": {"name": "old"}, "text": text})
}

fn texts(scene: &Scene) -> Vec<String> {
    let notices = scene.cloud.resource(HALL).unwrap()["notices"].take();
    let mut texts: Vec<_> =
        notices.as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap().to_owned()).collect();
    texts.sort();
    texts
}

#[tokio::test]
async fn an_element_is_written_under_the_token_and_leaves_the_rest_of_its_document_alone() {
    let (scene, hall) = hall().await;
    scene.cloud.set_faults([fail_once("UpdateHall", Code::Aborted)]).unwrap();
    let fair = scene.apply(NOTICE, "fair", notice("Fair")).await;
    assert_eq!(fair.ready().await["status"]["externalRef"], format!("{HALL}/notices/fair"));
    let writes = scene.cloud.saw_writes(&["UpdateHall notices ABORTED", "UpdateHall notices"]).await;
    assert!(writes[1].request["hall"]["etag"].is_string());
    tokio::join!(fair.change(json!({"text": "Fete"})), hall.change(json!({"seats": 20})));
    assert_eq!(texts(&scene), ["Fete", "Lost cat"]);
    fair.remove().await;
    assert_eq!(texts(&scene), ["Lost cat"]);
    assert_eq!(scene.cloud.resource(HALL).unwrap()["seats"], 20);
}

#[tokio::test]
async fn edits_that_come_during_an_operation_wait_for_it_and_go_in_one_write() {
    let (scene, _hall) = hall().await;
    scene.cloud.hold_operations();
    let mut objects = vec![scene.apply(NOTICE, "a", notice("A")).await];
    scene.cloud.saw_writes(&["UpdateHall notices"]).await;
    for name in ["b", "c", "d", "e"] {
        objects.push(scene.apply(NOTICE, name, notice(&name.to_uppercase())).await);
    }
    for object in &objects {
        object.wait_for("its finalizer", |object| object["metadata"]["finalizers"].is_array()).await.unwrap();
    }
    scene.cloud.release_operations();
    for object in &objects {
        object.ready().await;
    }
    assert_eq!(texts(&scene), ["A", "B", "C", "D", "E", "Lost cat"]);
    let writes: Vec<_> = scene.cloud.calls().into_iter().filter(|call| call.write).map(|call| call.code).collect();
    assert_eq!(writes, [Code::Ok]);
}

#[tokio::test]
async fn an_element_is_claimed_and_adopted_as_a_resource_is_and_holds_its_document() {
    let (scene, hall) = hall().await;
    let theirs = scene.apply(NOTICE, "theirs", notice("Found cat")).await;
    assert!(theirs.not_ready("ManagementConflict").await.contains("adopting it would change spec.text"));
    theirs.change(json!({"text": "Lost cat"})).await;
    let rival =
        scene.apply(NOTICE, "rival", json!({"hallRef": {"name": "old"}, "resourceID": "theirs", "text": "x"})).await;
    assert!(rival.not_ready("ManagementConflict").await.contains("is managed by VillageNotice"));
    rival.remove().await;
    hall.delete().await.unwrap();
    assert!(hall.not_ready("Deleting").await.contains("VillageNotice"));
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn an_element_whose_document_is_gone_goes_and_a_denied_write_does_not_pass_for_that() {
    let (scene, _hall) = hall().await;
    let fair = scene.given(NOTICE, "fair", notice("Fair")).await;
    scene.cloud.set_faults([Fault { count: None, ..fail_once("UpdateHall", Code::NotFound) }]).unwrap();
    fair.delete().await.unwrap();
    fair.not_ready("DeleteFailed").await;
    scene.cloud.remove(HALL).unwrap();
    fair.wait_until_gone().await.unwrap();
}

#[tokio::test]
async fn an_element_with_methods_of_its_own_never_writes_the_document() {
    let (scene, _hall) = hall().await;
    let booking = scene.apply("VillageBooking", "chess", json!({"hallRef": {"name": "old"}, "club": "chess"})).await;
    assert!(booking.not_ready("UpdateFailed").await.contains("must be a whole number"));
    booking.change(json!({"resourceID": "7"})).await;
    booking.change(json!({"club": "choir"})).await;
    assert_eq!(scene.cloud.resource(HALL).unwrap()["bookings"], json!([{"day": 7, "club": "choir"}]));
    booking.remove().await;
    scene.cloud.saw_writes(&["AddBooking", "ChangeBooking", "RemoveBooking"]).await;
    assert_eq!(scene.cloud.resource(HALL).unwrap()["bookings"], Value::Null);
}
