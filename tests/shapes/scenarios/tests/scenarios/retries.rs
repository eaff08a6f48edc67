//! Faults that pass are outlasted, and those that do not are told with all that the service said.

use std::time::Duration;

use krmgen_mock::{Call, Code, Fault};
use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits, fail_once, manifest};

async fn over(transport: &str) -> Scene {
    Setup::impatient().with_args(&["--transport", transport]).start().await
}

#[tokio::test]
async fn a_passing_fault_at_any_call_fails_no_pass() {
    let faults = [fail_once("", Code::Unavailable), Fault { drop_connection: true, ..Fault::once("") }];
    for (transport, fault) in ["grpc", "rest"].into_iter().flat_map(|name| faults.clone().map(|fault| (name, fault))) {
        let scene = over(transport).await;
        let methods = ["GetBarn", "CreateBarn", "GetOperation", "UpdateBarn", "DeleteBarn"];
        scene.cloud.set_faults(methods.map(|method| Fault { method: Some(method.into()), ..fault.clone() })).unwrap();
        let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
        barn.ready().await;
        barn.change(json!({"displayName": "Big"})).await;
        barn.remove().await;
        let events = barn.events_until("Deleted").await;
        assert!(events.iter().all(|event| !event.contains("Failed")), "{transport}: {events:?}");
        assert_eq!(scene.cloud.calls().iter().filter(|call| call.faulted).count(), methods.len());
    }
}

#[tokio::test]
async fn a_fault_that_lasts_is_reported_and_plan_outlasts_one_that_passes() {
    let scene = Scene::start().await;
    scene.cloud.set_faults([fail_once("GetTractor", Code::Unavailable)]).unwrap();
    assert_eq!(scene.predict(&[manifest("Tractor", "red", json!({}))], &[]).await, ["create"]);

    scene.cloud.set_faults([Fault { code: Some(Code::Unavailable), ..Fault::on("CreateTractor") }]).unwrap();
    let message = scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await;
    assert!(message.starts_with("Create call failed: UNAVAILABLE"), "{message}");
}

#[tokio::test]
async fn an_object_that_shows_a_failure_gets_one_try_in_each_pass() {
    for method in ["GetTractor", "CreateTractor"] {
        let scene = Scene::start().await;
        let fault = |number| Fault { message: Some(format!("try {number}")), ..fail_once(method, Code::Unavailable) };
        let hang = Fault { hang: true, ..Fault::on(method) };
        scene.cloud.set_faults((1..=5).map(fault).chain([hang])).unwrap();
        let tractor = scene.apply("Tractor", "red", json!({})).await;
        // The first pass tries four times. A second try in the next would hang, and so hide the fifth fault.
        tractor.wait_for("the fifth fault", |object| object["status"].to_string().contains("try 5")).await.unwrap();
    }
}

#[tokio::test]
async fn an_update_keeps_its_request_id_only_while_the_request_is_the_same() {
    let scene = Scene::start().await;
    let hedge = scene.given("Hedge", "long", json!({"zone": "east"})).await;
    scene.cloud.set_faults([Fault { code: Some(Code::Internal), ..Fault::on("Patch") }]).unwrap();
    hedge.edit(json!({"length": 3})).await;
    let writes = |calls: &[Call]| -> Vec<_> {
        calls.iter().filter(|call| call.write).map(|call| call.request.clone()).collect()
    };
    let tries = writes(&scene.cloud.wait_for(|calls| writes(calls).len() >= 2).await.unwrap());
    assert!(tries[0]["requestId"].is_string() && tries[0] == tries[1], "{tries:?}");

    scene.cloud.put("FarmHedge", "projects/acme/zones/east/hedges/long", json!({"birds": ["wren"]})).unwrap();
    let has_birds = |request: &Value| request["hedgeResource"]["birds"].is_array();
    let later = writes(&scene.cloud.wait_for(|calls| writes(calls).iter().any(has_birds)).await.unwrap());
    assert_ne!(later.iter().find(|request| has_birds(request)).unwrap()["requestId"], tries[0]["requestId"]);
}

#[tokio::test]
async fn an_error_keeps_its_details_and_the_advice_follows_its_reason() {
    for transport in ["grpc", "rest"] {
        let scene = over(transport).await;
        let disabled = Fault {
            code: Some(Code::PermissionDenied),
            message: Some("the farm is closed".into()),
            reason: Some("SERVICE_DISABLED".into()),
            metadata: [("consumer".into(), "projects/7".into())].into(),
            help: [("https://example.com/open".into(), "Opening hours".into())].into(),
            ..Fault::on("GetTractor")
        };
        let full = Fault {
            operation_code: Some(Code::ResourceExhausted),
            message: Some("no room".into()),
            quotas: [("projects/acme".into(), "2 barns at most".into())].into(),
            ..Fault::on("CreateBarn")
        };
        scene.cloud.set_faults([disabled, full]).unwrap();
        assert_eq!(
            scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await,
            "Update call failed: PERMISSION_DENIED: the farm is closed; reason SERVICE_DISABLED (consumer=projects/7); \
             Opening hours: https://example.com/open; enable the API in the project that is charged for the call, or \
             name another with --quota-project"
        );
        assert_eq!(
            scene.apply("Barn", "big", json!({"location": "north"})).await.not_ready("UpdateFailed").await,
            "Create call failed: RESOURCE_EXHAUSTED: no room; projects/acme: 2 barns at most"
        );
        assert_eq!(scene.cloud.resource(TRACTOR), None);
    }
}

#[tokio::test]
async fn a_life_passes_on_reads_alone_when_every_poll_is_denied() {
    let scene = Scene::start().await;
    let denied = Fault { code: Some(Code::PermissionDenied), ..Fault::on("GetOperation") };
    let quick = |method| Fault { operation_duration: Some(Duration::from_millis(1)), ..Fault::on(method) };
    scene.cloud.set_faults([denied, quick("CreateBarn"), quick("UpdateBarn"), quick("DeleteBarn")]).unwrap();
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    barn.ready().await;
    barn.change(json!({"displayName": "Big"})).await;
    barn.remove().await;
    // With no poll, only a second Delete can show that the first has ended.
    scene.cloud.saw_writes(&["CreateBarn", "UpdateBarn displayName", "DeleteBarn", "DeleteBarn NOT_FOUND"]).await;
    let events = barn.events_until("Deleted").await;
    let told = "cannot be polled, so the resource is read: PERMISSION_DENIED";
    assert!(events.iter().any(|event| event.contains(told)), "{events:?}");
}

#[tokio::test]
async fn a_create_that_cannot_be_polled_is_not_sent_again_while_it_may_be_under_way() {
    let scene = Scene::start().await;
    let denied = Fault { code: Some(Code::PermissionDenied), ..Fault::on("GetOperation") };
    scene.cloud.set_faults([denied, Fault { stale_reads: Some(u32::MAX), ..Fault::on("CreateBarn") }]).unwrap();
    let message = scene.apply("Barn", "big", json!({"location": "north"})).await.not_ready("UpdateFailed").await;
    assert!(message.contains("PERMISSION_DENIED"), "{message}");
    scene.cloud.reads(4).await;
    scene.cloud.saw_writes(&["CreateBarn"]).await;
}
