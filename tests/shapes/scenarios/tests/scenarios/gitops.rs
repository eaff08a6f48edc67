//! The conditions by which kstatus tells a blocked object from a busy one.

use krmgen_mock::{Code, Fault};
use krmgen_testkit::Object;
use serde_json::{Value, json};

use crate::scene::{Scene, Setup, Waits, condition};

/// Which of the two is True, once Ready has this reason and its message this text.
async fn progress(object: &Object, reason: &str, text: &str) -> Vec<&'static str> {
    let says = |it: &Value| {
        let ready = condition(it, "Ready");
        ready["reason"] == reason && ready["message"].as_str().is_some_and(|message| message.contains(text))
    };
    let found = object.wait_for(reason, says).await.unwrap();
    let mut names = vec!["Reconciling", "Stalled"];
    names.retain(|name| condition(&found, name)["status"] == "True" && condition(&found, name)["reason"] == reason);
    names
}

#[tokio::test]
async fn an_outage_is_reconciling_a_refusal_is_stalled_and_both_go_once_it_is_ready() {
    let scene = Setup::impatient().start().await;
    let fail = |code| scene.cloud.set_faults([Fault { code: Some(code), ..Fault::on("CreateTractor") }]).unwrap();
    fail(Code::ResourceExhausted);
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    assert_eq!(progress(&tractor, "UpdateFailed", "RESOURCE_EXHAUSTED").await, ["Reconciling"]);
    fail(Code::PermissionDenied);
    assert_eq!(progress(&tractor, "UpdateFailed", "PERMISSION_DENIED").await, ["Stalled"]);
    scene.cloud.set_faults([]).unwrap();
    tractor.ready().await;
    let settled = tractor.get().await.unwrap().unwrap();
    assert!(["Reconciling", "Stalled"].iter().all(|name| condition(&settled, name).is_null()), "{settled}");
}

#[tokio::test]
async fn a_missing_referent_is_reconciling_and_what_needs_a_person_is_stalled() {
    let scene = Scene::start().await;
    let early = scene.apply("Stall", "early", json!({"barnRef": {"name": "later"}})).await;
    assert_eq!(progress(&early, "DependencyNotFound", "").await, ["Reconciling"]);
    for (name, mode, reason) in [("misspelt", "obsrve", "UpdateFailed"), ("waiting", "approve", "AwaitingApproval")] {
        let tractor = scene.apply_annotated("Tractor", name, json!({"example.com/mode": mode}), json!({})).await;
        assert_eq!(progress(&tractor, reason, "").await, ["Stalled"]);
    }
}
