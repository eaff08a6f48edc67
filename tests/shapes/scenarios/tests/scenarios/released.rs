//! Objects that the last release stored carry on, with no write that they do not need.
//!
//! Each test takes an object to a state, and then swaps what was stored for `released/<state>.json`. With
//! `KRMGEN_RELEASED_MANAGER` set to that release's `scenario-manager`, it writes the file and goes on from there.

use std::fs;

use krmgen_mock::{Code, Fault};
use krmgen_testkit::{Manager, Object};
use serde_json::{Value, json};

use crate::scene::{Calls, MANAGER, Scene, TRACTOR, Waits};

const RECORD: &str = "example.com/sync-record";

fn start(scene: &Scene, binary: &str, args: &[&str]) -> Manager {
    let command = Manager::command(binary, scene.cluster, &scene.cloud.url());
    command.args(["--namespace", scene.namespace.name()]).args(args).start().unwrap()
}

fn released_manager() -> Option<String> {
    std::env::var("KRMGEN_RELEASED_MANAGER").ok()
}

async fn before_the_upgrade() -> Scene {
    let mut scene = Scene::start().await;
    if let Some(binary) = released_manager() {
        scene.manager = start(&scene, &binary, &[]);
    }
    scene
}

/// Returns the object's version as today's manager starts.
async fn upgrade(scene: &mut Scene, object: &Object, state: &str) -> Value {
    scene.manager.kill().await.unwrap();
    let path = format!("{}/tests/scenarios/released/{state}.json", env!("CARGO_MANIFEST_DIR"));
    let mut now = object.get().await.unwrap().unwrap();
    let (metadata, status) = (now["metadata"].take(), now["status"].take());
    let record: Value = serde_json::from_str(metadata["annotations"][RECORD].as_str().unwrap()).unwrap();
    // A request id is good for an hour, so the time of the create must be this run's too.
    let intent = &record["creating"];
    let own = [("${uid}", &metadata["uid"]), ("${requestId}", &intent["requestId"]), ("${since}", &intent["since"])];
    let own = own.into_iter().filter_map(|(placeholder, value)| Some((placeholder, value.as_str()?)));
    if released_manager().is_some() {
        let metadata = json!({"annotations": metadata["annotations"], "finalizers": metadata["finalizers"]});
        let text = format!("{:#}\n", json!({"metadata": metadata, "status": status}));
        fs::write(&path, own.fold(text, |text, (placeholder, value)| text.replace(value, placeholder))).unwrap();
    } else {
        let text =
            own.fold(fs::read_to_string(&path).unwrap(), |text, (placeholder, value)| text.replace(placeholder, value));
        let stored: Value = serde_json::from_str(&text).unwrap();
        object.patch(&json!({"metadata": stored["metadata"]})).await.unwrap();
        (now["metadata"], now["status"]) = (json!({"name": object.name()}), stored["status"].clone());
        let fields = metadata["managedFields"].as_array().unwrap();
        let writer = fields.iter().find(|it| it["subresource"] == "status").and_then(|it| it["manager"].as_str());
        let writer = format!("--field-manager={}", writer.unwrap_or("none"));
        now.as_object_mut().unwrap().retain(|name, value| name != "spec" && !value.is_null());
        scene.kubectl(&["apply", "--server-side", "--force-conflicts", "--subresource=status", &writer], &now).await;
    }
    let object = object.get().await.unwrap().unwrap();
    assert!(object["metadata"]["annotations"][RECORD].to_string().contains(r#"\"version\":1"#));
    assert_eq!(object["status"]["syncRecord"], Value::Null);
    scene.cloud.set_faults([]).unwrap();
    scene.cloud.take_calls();
    scene.manager = start(scene, MANAGER, &["--resync", "50ms", "--call-timeout", "10s"]);
    object["metadata"]["resourceVersion"].clone()
}

#[tokio::test]
async fn a_settled_object_gets_no_write_and_still_owns_its_resource_and_its_fields() {
    let mut scene = before_the_upgrade().await;
    let tractor = scene.given("Tractor", "red", json!({"colour": "red", "engine": {"power": 90}})).await;
    let version = upgrade(&mut scene, &tractor, "settled").await;
    scene.cloud.reads(3).await;
    assert_eq!(tractor.ready().await["metadata"]["resourceVersion"], version);
    tractor.change(json!({"colour": null})).await;
    tractor.remove().await;
    scene.cloud.saw_writes(&["UpdateTractor colour", "DeleteTractor"]).await;
}

#[tokio::test]
async fn a_create_with_no_reply_gives_one_resource_whoever_names_it() {
    for (kind, spec, state) in
        [("Tractor", json!({}), "mid-create"), ("Visit", json!({"visitor": "vet"}), "mid-create-with-server-id")]
    {
        let mut scene = before_the_upgrade().await;
        scene.cloud.set_faults([Fault { hang: true, after_commit: true, ..Fault::once("Create*") }]).unwrap();
        let object = scene.apply(kind, "one", spec).await;
        scene.cloud.wait_for(|calls| calls.iter().any(|call| call.write)).await.unwrap();
        if kind == "Tractor" {
            // That release marked only what the service names.
            let unmark = |tractor: &mut Value| tractor["labels"] = json!({"managed-by-example": "true"});
            scene.cloud.edit("projects/acme/tractors/one", unmark).unwrap();
        }
        upgrade(&mut scene, &object, state).await;
        let name = object.ready().await["status"]["externalRef"].take();
        assert_eq!(json!(scene.cloud.names()), json!([name]));
        // Only a replay under its request id can tell which visit was made.
        scene.cloud.saw_writes(if kind == "Visit" { &["CreateVisit"] } else { &[] }).await;
        object.remove().await;
        assert_eq!(scene.cloud.names(), [""; 0]);
    }
}

#[tokio::test]
async fn the_operation_of_a_create_an_update_or_a_delete_is_followed_to_its_end() {
    for state in ["mid-create-operation", "mid-update-operation", "mid-delete"] {
        let mut scene = before_the_upgrade().await;
        if state == "mid-create-operation" {
            scene.cloud.hold_operations();
        }
        let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
        if state != "mid-create-operation" {
            barn.ready().await;
            scene.cloud.hold_operations();
            if state == "mid-delete" {
                barn.delete().await.unwrap();
            } else {
                barn.edit(json!({"displayName": "Big"})).await;
            }
        }
        barn.not_ready(if state == "mid-delete" { "Deleting" } else { "Updating" }).await;
        upgrade(&mut scene, &barn, state).await;
        scene.cloud.reads(1).await;
        scene.cloud.release_operations();
        if state == "mid-delete" {
            barn.wait_until_gone().await.unwrap();
        } else {
            barn.ready().await;
        }
        scene.cloud.saw_writes(&[]).await;
    }
}

#[tokio::test]
async fn an_object_that_another_controller_left_ready_needs_no_consent_and_no_secret_is_sent() {
    let mut scene = before_the_upgrade().await;
    scene.manager.kill().await.unwrap();
    scene.cloud.put("FarmTractor", TRACTOR, json!({"seats": 2, "ignitionCode": "theirs"})).unwrap();
    let tractor = scene.apply("Tractor", "red", json!({"seats": 2, "ignitionCode": {"value": "theirs"}})).await;
    tractor.patch(&json!({"metadata": {"finalizers": ["example.com/finalizer"]}})).await.unwrap();
    let ready = json!({"type": "Ready", "status": "True", "reason": "UpToDate", "message": "The resource is up to date",
        "lastTransitionTime": "2026-01-01T00:00:00Z"});
    tractor.forge_status(scene.cluster, json!({"observedGeneration": 1, "conditions": [ready]})).await;
    scene.cloud.set_faults([Fault { code: Some(Code::PermissionDenied), ..Fault::on("GetTractor") }]).unwrap();
    scene.manager = start(&scene, released_manager().as_deref().unwrap_or(MANAGER), &["--resync", "50ms"]);
    tractor.not_ready("UpdateFailed").await;
    upgrade(&mut scene, &tractor, "inherited").await;
    tractor.ready().await;
    tractor.remove().await;
    scene.cloud.saw_writes(&["DeleteTractor"]).await;
}
