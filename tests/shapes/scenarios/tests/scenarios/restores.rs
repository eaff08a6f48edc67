//! Objects that come back from a backup, or are replaced whole, lose neither their resource nor an edit.

use krmgen_mock::{Call, Fault, Options};
use krmgen_testkit::Manager;
use serde_json::{Value, json};

use crate::scene::{Calls, MANAGER, Scene, Setup, Stage, TRACTOR, WELL, Waits, condition, farm_mock, manifest};

fn secret(code: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keys"}, "stringData": {"code": code}})
}

#[tokio::test]
async fn a_restored_object_keeps_the_resource_that_only_its_record_names_and_a_copy_gets_its_own() {
    let mut scene = Scene::start().await;
    let egg = scene.given("Egg", "one", json!({"grams": 60})).await;
    let mut copy = egg.ready().await;
    scene.manager.kill().await.unwrap();
    scene.restore(&egg).await;
    scene.manager.restart().await.unwrap();
    assert_eq!(egg.ready().await["status"]["externalRef"], copy["status"]["externalRef"]);
    scene.cloud.saw_writes(&[]).await;

    copy["metadata"] = json!({"name": "two", "annotations": copy["metadata"]["annotations"]});
    let copy = scene.apply_manifest(copy).await;
    copy.ready().await;
    egg.remove().await;
    scene.cloud.saw_writes(&["CreateEgg", "DeleteEgg"]).await;
    assert_eq!(copy.ready().await["status"]["externalRef"], *scene.cloud.names().concat());
}

#[tokio::test]
async fn a_replace_resets_what_it_removes_and_sends_a_secret_that_changed_while_no_manager_ran() {
    let mut scene = Setup::default().with_args(&["--resync", "0"]).start().await;
    scene.apply_manifest(secret("old")).await;
    let mut spec = json!({"ignitionCode": {"valueFrom": {"secretKeyRef": {"name": "keys", "key": "code"}}}});
    let replacement = manifest("Tractor", "red", spec.clone());
    spec["colour"] = "red".into();
    let tractor = scene.given("Tractor", "red", spec).await;
    scene.manager.kill().await.unwrap();
    scene.apply_manifest(secret("new")).await;
    scene.kubectl(&["replace"], &replacement).await;
    scene.manager.restart().await.unwrap();
    assert_eq!(tractor.ready().await["metadata"]["finalizers"], json!(["example.com/finalizer"]));
    let stored = scene.cloud.resource(TRACTOR).unwrap();
    assert_eq!([&stored["colour"], &stored["ignitionCode"]], [&Value::Null, &json!("new")]);

    scene.manager.kill().await.unwrap();
    scene.cloud.take_calls();
    scene.apply_manifest(secret("newer")).await;
    scene.manager.restart().await.unwrap();
    scene.cloud.saw_writes(&["UpdateTractor ignitionCode"]).await;
}

#[tokio::test]
async fn a_removal_that_is_not_sent_is_named_in_a_condition_until_the_field_is_back() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({"plate": "AB1"})).await;
    let object = tractor.change(json!({"plate": null})).await;
    assert!(condition(&object, "Applied")["message"].as_str().unwrap().starts_with("spec.plate was removed"));
    assert_eq!(*condition(&tractor.change(json!({"plate": "AB1"})).await, "Applied"), Value::Null);
}

#[tokio::test]
async fn outputs_go_on_after_a_restore_and_one_that_is_renamed_is_deleted() {
    let mut scene = Setup::resyncing().start().await;
    let annotations = json!({"example.com/output-config-map": "old", "example.com/output-config-map-keys": "state"});
    let well = scene.apply_annotated("Well", "deep", annotations, json!({})).await;
    well.ready().await;
    let metadata = json!({"name": "old", "namespace": scene.namespace.name()});
    let old =
        scene.cluster.object(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})).await.unwrap();
    scene.manager.kill().await.unwrap();
    scene.restore(&well).await;
    old.patch(&json!({"metadata": {"ownerReferences": null}})).await.unwrap();
    scene.cloud.edit(WELL, |well| well["state"] = "MUDDY".into()).unwrap();
    scene.manager.restart().await.unwrap();
    old.wait_for("the new state", |map| map["data"]["state"] == "MUDDY").await.unwrap();
    well.annotate("output-config-map", Some("new")).await;
    old.wait_until_gone().await.unwrap();
}

#[tokio::test]
async fn an_object_that_changes_shard_during_its_create_gets_one_resource() {
    let mut scene = Setup::default().with_args(&["--selector", "!moved"]).start().await;
    let command = Manager::command(MANAGER, scene.cluster, &scene.cloud.url());
    let mut other = command.args(["--namespace", scene.namespace.name(), "--selector", "moved"]).start().unwrap();
    other.wait_for_log("watching FarmAnimal").await.unwrap();
    let slow = Fault { delay: Some(std::time::Duration::from_secs(7)), ..Fault::once("CreateAnimal") };
    scene.cloud.set_faults([slow]).unwrap();
    let cow = scene.apply("Animal", "daisy", json!({"earTag": "T1"})).await;
    cow.not_ready("Updating").await;
    cow.patch(&json!({"metadata": {"labels": {"moved": "yes"}}})).await.unwrap();
    cow.ready().await;
    scene.manager.stop().await.unwrap();
    let is_create = |call: &&Call| call.short_method() == "CreateAnimal";
    assert_eq!((scene.cloud.calls().iter().filter(is_create).count(), scene.cloud.names().len()), (1, 1));
}

#[tokio::test]
async fn a_running_manager_notices_that_etcd_was_restored() {
    let (Stage { mut cluster, account }, cloud) = (Stage::start().await, farm_mock(Options::default()).await);
    let _manager = Manager::command(MANAGER, &cluster, &cloud.url()).account(&account).start().unwrap();
    let red = manifest("Tractor", "red", json!({"projectRef": {"external": "acme"}, "seats": 1}));
    cluster.apply_value(&red).await.unwrap().ready().await;
    cluster.back_up().await.unwrap();
    let tractor = cluster.object(&red).await.unwrap();
    for seats in 2..20 {
        tractor.change(json!({"seats": seats})).await;
    }
    cluster.restore().await.unwrap();
    cluster.object(&red).await.unwrap().change(json!({"colour": "green"})).await;
    let stored = cloud.resource(TRACTOR).unwrap();
    assert_eq!([&stored["seats"], &stored["colour"]], [&json!(1), &json!("green")]);
}
