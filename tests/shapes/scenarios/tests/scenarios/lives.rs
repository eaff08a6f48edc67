//! Resources whose life is not Create and Delete, and fields that are added to a message.

use krmgen_mock::{Code, Fault};
use serde_json::json;

use crate::scene::{Calls, Scene, Waits, condition, fail_once};

const WATER: &str = "projects/acme/utilities/water";
const ANN: &str = "projects/acme/hands/ann@acme.example.com";

#[tokio::test]
async fn a_shared_resource_is_enabled_once_and_stays_while_any_object_names_it() {
    let scene = Scene::start().await;
    let first = scene.apply("Utility", "water", json!({})).await;
    first.ready().await;
    scene.cloud.saw_writes(&["EnableUtility"]).await;
    let delete = json!({"example.com/deletion-policy": "delete"});
    let second = scene.apply_annotated("Utility", "too", delete, json!({"resourceID": "water"})).await;
    second.ready().await;

    first.remove().await;
    assert_eq!(scene.cloud.resource(WATER).unwrap()["state"], "ENABLED");
    second.remove().await;
    scene.cloud.saw_writes(&["DisableUtility"]).await;
}

#[tokio::test]
async fn what_was_enabled_before_its_object_stays_enabled_and_what_is_disabled_outside_is_enabled_again() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmUtility", WATER, json!({"state": "ENABLED"})).unwrap();
    scene.given("Utility", "water", json!({})).await.remove().await;
    scene.cloud.saw_writes(&[]).await;

    let water = scene.given("Utility", "water", json!({})).await;
    scene.cloud.put("FarmUtility", WATER, json!({"state": "DISABLED"})).unwrap();
    water.annotate("reconcile-cookie", Some("1")).await;
    scene.cloud.saw_writes(&["EnableUtility"]).await;
}

#[tokio::test]
async fn a_kinds_own_annotation_keeps_the_resource_is_named_when_ignored_and_blocks_when_wrong() {
    let scene = Scene::start().await;
    let annotations = json!({"example.com/disable-on-destroy": "no", "example.com/metered": "true"});
    let water = scene.apply_annotated("Utility", "water", annotations, json!({})).await;
    let message = water.not_ready("UpdateFailed").await;
    assert!(message.ends_with("\"no\" must be `false` or `true`"), "{message}");

    water.annotate("disable-on-destroy", Some("false")).await;
    let ignored = "the annotation example.com/metered is ignored: no meter can be fitted";
    assert_eq!(condition(&water.ready().await, "Applied")["message"], ignored);
    water.remove().await;
    scene.cloud.saw_writes(&["EnableUtility"]).await;
}

#[tokio::test]
async fn a_setting_needs_content_takes_its_id_in_either_form_and_is_cleared() {
    let scene = Scene::start().await;
    let curfew = scene.apply("Curfew", "night", json!({"resourceID": "herds/goats"})).await;
    let message = curfew.not_ready("UpdateFailed").await;
    assert!(message.ends_with("there is nothing to set; give spec.hour or spec.allDay"), "{message}");

    assert_eq!(curfew.change(json!({"hour": 9})).await["status"]["externalRef"], "projects/acme/herds/goats");
    curfew.remove().await;
    let calls = scene.cloud.saw_writes(&["SetCurfew", "ClearCurfew"]).await;
    assert_eq!(calls[0].request, json!({"resource": "projects/acme", "curfew": {"subject": "herds/goats", "hour": 9}}));
    assert_eq!(calls[1].request, json!({"resource": "projects/acme", "subject": "herds/goats"}));
}

#[tokio::test]
async fn a_version_is_added_switched_by_the_method_for_each_value_and_destroyed() {
    let scene = Scene::start().await;
    let recipe = scene.apply("Recipe", "jam", json!({"text": {"value": "plums"}, "state": "DISABLED"})).await;
    let status = recipe.ready().await["status"].take();
    let version = status["observedState"]["version"].as_str().unwrap();
    assert_eq!(status["externalRef"], format!("projects/acme/recipes/{version}"));
    let calls = scene.cloud.saw_writes(&["AddRecipe", "DisableRecipe"]).await;
    assert_eq!(calls[0].request, json!({"parent": "projects/acme", "payload": "cGx1bXM="}));

    recipe.edit(json!({"state": "DESTROYED"})).await;
    let message = recipe.not_ready("UpdateFailed").await;
    assert!(message.contains("spec.state: no method of the service sets this value"), "{message}");
    recipe.change(json!({"state": "ENABLED"})).await;
    recipe.remove().await;
    scene.cloud.saw_writes(&["EnableRecipe", "DestroyRecipe"]).await;
}

#[tokio::test]
async fn a_name_is_made_from_the_id_and_added_fields_stay_out_of_the_body() {
    let scene = Scene::start().await;
    let ann = scene.apply("Hand", "ann", json!({"nickname": "A", "bankAccount": "one"})).await;
    let status = ann.ready().await["status"].take();
    assert_eq!(status["externalRef"], ANN);
    assert_eq!(status["observedState"]["member"], "hand:ann@acme.example.com");
    ann.change(json!({"nickname": "B", "resourceID": "ann@acme.example.com"})).await;
    let calls = scene.cloud.saw_writes(&["CreateHand", "SetPay", "UpdateHand nickname"]).await;
    assert_eq!(calls[0].request, json!({"parent": "projects/acme", "handId": "ann", "hand": {"nickname": "A"}}));
    assert_eq!(calls[2].request["hand"], json!({"name": ANN, "nickname": "B"}));
}

#[tokio::test]
async fn a_field_that_another_method_reads_is_put_right_and_its_failure_matters_only_if_the_spec_gives_it() {
    let scene = Scene::start().await;
    let ann = scene.given("Hand", "ann", json!({"bankAccount": "one"})).await;
    scene.cloud.put("FarmHand", ANN, json!({"bankAccount": "other"})).unwrap();
    ann.annotate("reconcile-cookie", Some("1")).await;
    assert_eq!(scene.cloud.saw_writes(&["SetPay"]).await[0].request["account"], "one");

    let denied = krmgen_mock::Fault { count: None, ..fail_once("GetPay", Code::PermissionDenied) };
    scene.cloud.set_faults(vec![denied]).unwrap();
    scene.given("Hand", "bob", json!({})).await;
    ann.annotate("reconcile-cookie", Some("2")).await;
    assert!(ann.not_ready("UpdateFailed").await.contains("PERMISSION_DENIED"));
    ann.remove().await;
}

#[tokio::test]
async fn each_step_of_a_list_is_sent_once() {
    let scene = Scene::start().await;
    let ann = scene.given("Hand", "ann", json!({})).await;
    ann.change(json!({"lessons": ["milk"]})).await;
    ann.change(json!({"lessons": null})).await;
    ann.change(json!({"lessons": ["milk", "shear", "plough"]})).await;
    let calls = scene.cloud.saw_writes(&["TeachHand", "TeachHand"]).await;
    assert_eq!(
        [&calls[0].request["lessons"], &calls[1].request["lessons"]],
        [&json!(["milk"]), &json!(["shear", "plough"])]
    );

    ann.edit(json!({"lessons": ["milk", "plough", "mow"]})).await;
    assert!(ann.not_ready("UpdateFailed").await.contains("spec.lessons: must still start with what has been sent"));
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_namespace_places_a_new_resource_and_only_the_object_moves_it() {
    let scene = Scene::start().await;
    scene.namespace.annotate("folder-id", Some("1")).await;
    let ann = scene.given("Hand", "ann", json!({})).await;
    assert_eq!(scene.cloud.resource(ANN).unwrap()["employer"], "folders/1");

    scene.namespace.annotate("folder-id", Some("2")).await;
    ann.change(json!({"nickname": "A"})).await;
    ann.annotate("organization-id", Some("3")).await;
    scene.cloud.saw_writes(&["UpdateHand nickname", "UpdateHand employer"]).await;
    assert_eq!(scene.cloud.resource(ANN).unwrap()["employer"], "organizations/3");
}

#[tokio::test]
async fn a_resource_with_only_a_list_is_found_on_any_page_and_an_unreadable_list_is_no_absence() {
    let scene = Scene::start().await;
    for id in ["a", "b", "z"] {
        scene.cloud.put("FarmPermit", &format!("counties/kent/permits/{id}"), json!({"holders": [id]})).unwrap();
    }
    scene.cloud.set_faults([Fault { code: Some(Code::PermissionDenied), ..Fault::on("ListPermits") }]).unwrap();
    let permit = scene.apply("Permit", "m", json!({"county": "counties/kent"})).await;
    permit.not_ready("UpdateFailed").await;
    scene.cloud.saw_writes(&[]).await;

    scene.cloud.set_faults([Fault { page_size: Some(1), empty_pages: true, ..Fault::on("ListPermits") }]).unwrap();
    assert_eq!(permit.ready().await["status"]["externalRef"], "counties/kent/permits/m");
    permit.remove().await;
    scene.cloud.saw_writes(&["CreatePermit", "DeletePermit"]).await;
    assert_eq!(scene.cloud.names().len(), 3);
}

#[tokio::test]
async fn references_give_the_elements_of_a_list_of_strings_and_the_keys_of_a_map() {
    let scene = Scene::start().await;
    scene.given("Hand", "ann", json!({})).await;
    let (ann, both) = (json!({"name": "ann"}), json!({"handRef": {"external": "a"}, "guest": "b"}));
    let permit = scene.apply("Permit", "one", json!({"county": "kent", "holders": [both]})).await;
    let message = permit.not_ready("UpdateFailed").await;
    assert!(message.ends_with("spec.holders[0]: must have exactly one of `handRef`, `guest`"), "{message}");

    let hours = json!([{"handRef": ann, "hours": 4}, {"handRef": {"external": "other"}, "hours": 2}]);
    permit.change(json!({"holders": [{"handRef": ann}, {"guest": "bo"}], "hours": hours})).await;
    let stored = scene.cloud.resource("counties/kent/permits/one").unwrap();
    assert_eq!(stored["holders"], json!(["ann@acme.example.com", "bo"]));
    assert_eq!(stored["hours"], json!({ANN: 4, "other": 2}));
}
