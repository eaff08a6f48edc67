//! Deleting a resource and creating another, for an edit that no call can make.

use krmgen_mock::{Call, Code, Fault};
use serde_json::{Value, json};

use crate::scene::{BARN, Calls, Scene, TRACTOR, Waits, condition, manifest};

fn replaceable() -> Value {
    json!({"example.com/replacement-policy": "replace"})
}

#[tokio::test]
async fn only_an_approved_plan_replaces_and_a_restart_between_its_calls_loses_nothing() {
    let mut scene = Scene::without_rules().await;
    let tractor = scene.given("Tractor", "red", json!({"serial": "S1", "seats": 2})).await;
    tractor.edit(json!({"serial": "S2"})).await;
    assert!(tractor.not_ready("UpdateFailed").await.contains("spec.serial: cannot be changed"));

    tractor.annotate("replacement-policy", Some("replace")).await;
    let digest = tractor.awaits("DeleteThenCreate").await;
    assert!(tractor.not_ready("AwaitingApproval").await.starts_with(&format!("To delete, then create {TRACTOR}")));
    let mut edited = manifest("Tractor", "red", json!({"serial": "S2", "seats": 2}));
    edited["metadata"]["annotations"] = replaceable();
    let planned = scene.plan(&[edited], &[], &[]).await.remove(0);
    assert_eq!(
        [&planned["action"], &planned["destroys"], &planned["digest"]],
        [&json!("replace"), &json!(true), &json!(digest)]
    );
    scene.cloud.saw_writes(&[]).await;

    scene.cloud.set_faults([Fault { code: Some(Code::PermissionDenied), ..Fault::on("CreateTractor") }]).unwrap();
    tractor.annotate("approved-plan", Some(&digest)).await;
    tractor.not_ready("UpdateFailed").await;
    scene.manager.kill().await.unwrap();
    scene.cloud.set_faults(Vec::<Fault>::new()).unwrap();
    scene.manager.restart().await.unwrap();
    tractor.ready().await;
    let calls = scene.cloud.take_calls();
    let landed: Vec<_> =
        calls.iter().filter(|call| call.write && call.code == Code::Ok).map(Call::short_method).collect();
    assert_eq!(landed, ["DeleteTractor", "CreateTractor"]);
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["serial"], "S2");

    tractor.edit(json!({"serial": "S3"})).await;
    tractor.awaits("DeleteThenCreate").await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_resource_whose_id_the_service_assigns_is_replaced_by_one_with_a_new_id() {
    let scene = Scene::without_rules().await;
    let egg = scene.apply_annotated("Egg", "one", replaceable(), json!({"grams": 50})).await;
    let old = egg.ready().await["status"]["externalRef"].take();
    egg.edit(json!({"grams": 60})).await;
    egg.annotate("approved-plan", Some(&egg.awaits("DeleteThenCreate").await)).await;
    let new = egg.ready().await["status"]["externalRef"].take();
    assert!(new != old && scene.cloud.names() == [new.as_str().unwrap()], "{old} {new}");
    scene.cloud.saw_writes(&["CreateEgg", "DeleteEgg", "CreateEgg"]).await;
}

#[tokio::test]
async fn neither_a_resource_in_use_nor_one_that_its_policy_keeps_is_replaced() {
    let scene = Scene::start().await;
    let barn = scene.apply_annotated("Barn", "big", replaceable(), json!({"location": "north", "timber": "oak"})).await;
    barn.ready().await;
    let tractor = scene.given("Tractor", "red", json!({"barnRef": {"name": "big"}})).await;
    barn.annotate("force-destroy", Some("true")).await;
    barn.edit(json!({"timber": "ash"})).await;
    assert!(barn.not_ready("UpdateFailed").await.contains("cannot be replaced while FarmTractor"));

    barn.annotate("deletion-policy", Some("abandon")).await;
    let is_kept =
        |object: &Value| condition(object, "Ready")["message"].to_string().contains("its deletion policy keeps it");
    barn.wait_for("the policy's refusal", is_kept).await.unwrap();
    tractor.remove().await;
    barn.annotate("deletion-policy", None).await;
    barn.awaits("DeleteThenCreate").await;
    assert_eq!(scene.cloud.names(), [BARN]);
}
