//! A write that comes too soon waits, says so, and goes through once the service lets it.

use krmgen_mock::{Call, Code, Fault, HttpReply};
use krmgen_testkit::Object;
use serde_json::json;

use crate::scene::{BARN, Calls, HALL, Scene, Setup, TRACTOR, Waits, condition};

fn refusing(method: &str, code: Code, reason: &str) -> Fault {
    Fault { code: Some(code), message: Some("not now".into()), reason: Some(reason.into()), ..Fault::on(method) }
}

async fn waits(object: &Object, reason: &str) -> String {
    let says_so = |object: &serde_json::Value| {
        condition(object, "Ready")["message"].as_str().is_some_and(|text| text.starts_with("Waiting to"))
    };
    object.wait_for("a wait", says_so).await.unwrap();
    object.not_ready(reason).await
}

async fn never_failed(object: &Object) {
    let events = object.events_until("Deleted").await;
    assert!(events.iter().all(|event| !event.contains("Failed")), "{events:?}");
}

#[tokio::test]
async fn each_write_waits_by_its_reason_over_either_transport() {
    for transport in ["grpc", "rest"] {
        let scene = Setup::default().with_args(&["--transport", transport]).start().await;
        scene.cloud.set_faults([refusing("CreateTractor", Code::Aborted, "operationInProgress")]).unwrap();
        let tractor = scene.apply("Tractor", "red", json!({})).await;
        assert_eq!(
            waits(&tractor, "Updating").await,
            "Waiting to create the resource, since something that it needs is busy: ABORTED: not now; reason \
             operationInProgress"
        );

        scene.cloud.set_faults([refusing("UpdateTractor", Code::InvalidArgument, "RESOURCE_NOT_READY")]).unwrap();
        tractor.ready().await;
        tractor.edit(json!({"plate": "B2"})).await;
        assert!(waits(&tractor, "Updating").await.starts_with("Waiting to update the resource"));

        let in_use = refusing("DeleteTractor", Code::InvalidArgument, "resourceInUseByAnotherResource");
        scene.cloud.set_faults([in_use]).unwrap();
        tractor.ready().await;
        tractor.delete().await.unwrap();
        assert!(waits(&tractor, "Deleting").await.starts_with("Waiting to delete the resource, which is in use"));
        assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["plate"], "B2");

        scene.cloud.set_faults([]).unwrap();
        tractor.wait_until_gone().await.unwrap();
        assert_eq!(scene.cloud.resource(TRACTOR), None);
        never_failed(&tractor).await;
    }
}

#[tokio::test]
async fn the_reason_may_be_in_the_older_form_of_an_error() {
    let scene = Setup::default().with_args(&["--transport", "rest"]).start().await;
    let error = json!({"error": {"code": 409, "message": "busy", "errors": [{"reason": "operationInProgress"}]}});
    let reply = HttpReply { status: Some(409), body: Some(error.to_string()), ..HttpReply::default() };
    let fault = Fault { code: Some(Code::Aborted), http_reply: Some(reply), ..Fault::on("CreateTractor") };
    scene.cloud.set_faults([fault]).unwrap();
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    assert!(waits(&tractor, "Updating").await.ends_with("ABORTED: busy"));
}

#[tokio::test]
async fn the_reason_may_come_in_a_failed_operation() {
    let scene = Scene::start().await;
    let failing = |method, reason| Fault {
        code: None,
        operation_code: Some(Code::InvalidArgument),
        count: Some(1),
        ..refusing(method, Code::Ok, reason)
    };
    let faults = [failing("Insert", "RESOURCE_NOT_READY"), failing("Delete", "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE")];
    scene.cloud.set_faults(faults).unwrap();
    let hedge = scene.given("Hedge", "long", json!({"zone": "east"})).await;
    hedge.remove().await;
    never_failed(&hedge).await;
    let events = hedge.events_until("Deleted").await;
    for told in ["Updating: Waiting to create", "Deleting: Waiting to delete"] {
        assert!(events.iter().any(|event| event.starts_with(told) && event.ends_with("not now")), "{events:?}");
    }
    assert_eq!(scene.cloud.names(), [""; 0]);
}

#[tokio::test]
async fn config_adds_an_error_by_its_code_and_message() {
    let scene = Scene::start().await;
    let saying = |code, text: &str| [Fault { code: Some(code), message: Some(text.into()), ..Fault::on("CreateBarn") }];
    scene.cloud.set_faults(saying(Code::FailedPrecondition, "the yard is being painted")).unwrap();
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    assert!(waits(&barn, "Updating").await.ends_with("FAILED_PRECONDITION: the yard is being painted"));

    for (code, text) in [(Code::FailedPrecondition, "no permit"), (Code::InvalidArgument, "it is being painted")] {
        scene.cloud.set_faults(saying(code, text)).unwrap();
        let failure = format!("Create call failed: {code}: {text}");
        barn.wait_for(text, |barn| condition(barn, "Ready")["message"] == failure).await.unwrap();
        barn.not_ready("UpdateFailed").await;
    }
}

#[tokio::test]
async fn a_write_that_has_had_its_turn_no_longer_says_that_it_waits() {
    let scene = Scene::start().await;
    scene.cloud.hold_operations();
    scene.cloud.set_faults([refusing("CreateBarn", Code::Aborted, "operationInProgress")]).unwrap();
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    waits(&barn, "Updating").await;
    scene.cloud.set_faults([]).unwrap();
    barn.wait_for("progress", |barn| condition(barn, "Ready")["message"] == "Update in progress").await.unwrap();
    assert!(scene.cloud.resource(BARN).is_some());
}

#[tokio::test]
async fn a_removed_field_is_still_reset_after_the_wait() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({"notes": {"oil": "low"}})).await;
    let busy = Fault { count: Some(2), ..refusing("UpdateTractor", Code::FailedPrecondition, "resourceNotReady") };
    scene.cloud.set_faults([busy]).unwrap();
    let object = tractor.change(json!({"notes": null})).await;
    assert!(condition(&object, "Applied").is_null(), "{object}");
    assert!(scene.cloud.resource(TRACTOR).unwrap()["notes"].is_null());
}

#[tokio::test]
async fn a_delete_that_waits_is_not_given_up_when_a_read_misses_the_resource() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({})).await;
    let missing = Fault { code: Some(Code::NotFound), ..Fault::on("GetTractor") };
    let in_use = Fault { count: Some(2), ..refusing("DeleteTractor", Code::InvalidArgument, "resourceInUse") };
    scene.cloud.set_faults([missing, in_use]).unwrap();
    tractor.remove().await;
    assert_eq!(scene.cloud.resource(TRACTOR), None);
}

#[tokio::test]
async fn a_create_whose_id_the_service_picks_waits_across_a_restart_and_lands_once() {
    let mut scene = Scene::start().await;
    scene.cloud.set_faults([refusing("CreateAnimal", Code::Aborted, "operationInProgress")]).unwrap();
    let cow = scene.apply("Animal", "daisy", json!({"earTag": "T1"})).await;
    waits(&cow, "Updating").await;
    scene.manager.restart().await.unwrap();
    scene.cloud.set_faults([]).unwrap();
    cow.ready().await;
    assert_eq!(scene.cloud.names().len(), 1);
}

#[tokio::test]
async fn a_part_waits_for_its_document() {
    let scene = Setup::default().in_village().start().await;
    scene.given("VillageHall", "old", json!({})).await;
    scene.cloud.set_faults([refusing("UpdateHall", Code::InvalidArgument, "resourceNotReady")]).unwrap();
    let notice = scene.apply("VillageNotice", "fair", json!({"hallRef": {"name": "old"}, "text": "Fair"})).await;
    assert!(waits(&notice, "Updating").await.starts_with("Waiting to create the resource"));
    scene.cloud.set_faults([]).unwrap();
    notice.ready().await;
    assert_eq!(scene.cloud.resource(HALL).unwrap()["notices"][0]["text"], "Fair");
}

#[tokio::test]
async fn a_read_with_such_a_reason_is_a_failure() {
    let scene = Scene::start().await;
    scene.cloud.set_faults([refusing("GetTractor", Code::InvalidArgument, "resourceNotReady")]).unwrap();
    scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await;
    scene.cloud.reads(1).await;
    assert!(!scene.cloud.calls().iter().any(|call: &Call| call.write));
}
