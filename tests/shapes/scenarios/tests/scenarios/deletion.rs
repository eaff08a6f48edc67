//! Nothing is deleted by accident, and nothing is left behind or stuck.

use krmgen_mock::{Call, Code, Fault};
use serde_json::json;

use crate::scene::{BARN, Calls, Scene, Setup, TRACTOR, Waits};

#[tokio::test]
async fn abandon_can_be_the_installations_default_and_an_object_can_still_ask_for_deletion() {
    let scene = Setup::default().with_args(&["--deletion-policy", "abandon"]).start().await;
    scene.given("Tractor", "red", json!({})).await.remove().await;
    scene.cloud.saw(&[]).await;
    let disposable = scene.given("Tractor", "blue", json!({})).await;
    disposable.annotate("deletion-policy", Some("delete")).await;
    disposable.remove().await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
}

#[tokio::test]
async fn abandon_can_be_a_namespaces_default_and_a_misspelling_there_blocks_deletion() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({})).await;
    scene.namespace.annotate("deletion-policy", Some("abandom")).await;
    tractor.delete().await.unwrap();
    let message = tractor.not_ready("DeleteFailed").await;
    assert!(message.contains("Namespace scene-") && message.contains(r#""abandom" must be"#), "{message}");
    scene.namespace.annotate("deletion-policy", Some("abandon")).await;
    tractor.wait_until_gone().await.unwrap();
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn removing_a_crd_or_stopping_the_manager_deletes_nothing() {
    let mut scene = Setup::alone().start().await;
    scene.given("Feed", "oats", json!({})).await;
    assert!(scene.manager.stop().await.unwrap().success());
    scene.manager.restart().await.unwrap();
    scene.given("Feed", "hay", json!({})).await;

    let crd = krmgen_yaml::parse(include_str!("../../../services/farm/src/feed/crd.generated.yaml")).unwrap();
    scene.cluster.object(&crd[0].value).await.unwrap().remove().await;
    scene.cloud.saw_writes(&[]).await;
    assert_eq!(scene.cloud.names(), ["projects/acme/feeds/hay", "projects/acme/feeds/oats"]);
    scene.cluster.install_crds(&[crd[0].value.clone()]).await.unwrap();
}

#[tokio::test]
async fn a_namespace_with_healthy_rejected_and_invalid_objects_and_their_secrets_disappears_unaided() {
    let scene = Setup::alone().start().await;
    let keys = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keys"}, "stringData": {"code": "x"}});
    let keys = scene.apply_manifest(keys).await;
    let spec = json!({"ignitionCode": {"valueFrom": {"secretKeyRef": {"name": "keys", "key": "code"}}}});
    scene.given("Tractor", "healthy", spec.clone()).await;
    scene.given("Barn", "big", json!({"location": "north", "demolition": "FORCE"})).await;
    scene.given("Stall", "one", json!({"barnRef": {"name": "big"}})).await;
    scene.given("Tractor", "red", spec.clone()).await.annotate("deletion-policy", Some("abandon")).await;
    let refuse = |method, name: &str, code| Fault { name: Some(name.into()), code: Some(code), ..Fault::on(method) };
    let faults =
        [refuse("CreateTractor", "*/rejected", Code::InvalidArgument), refuse("*", TRACTOR, Code::Unauthenticated)];
    scene.cloud.set_faults(faults).unwrap();
    scene.apply("Tractor", "rejected", spec).await.not_ready("UpdateFailed").await;
    scene.apply("Tractor", "invalid", json!({"resourceID": "a/b"})).await.not_ready("UpdateFailed").await;
    scene.apply("Stall", "waiting", json!({"barnRef": {"name": "none"}})).await.not_ready("DependencyNotFound").await;

    keys.remove().await;
    scene.namespace.remove().await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
}

#[tokio::test]
async fn a_parent_and_its_child_are_deleted_in_either_order_and_leave_nothing() {
    for parent_first in [true, false] {
        let scene = Scene::start().await;
        let barn = scene.given("Barn", "big", json!({"location": "north"})).await;
        let stall = scene.given("Stall", "one", json!({"barnRef": {"name": "big"}})).await;
        if parent_first {
            barn.delete().await.unwrap();
            assert!(barn.not_ready("Deleting").await.contains("FarmStall"));
            stall.remove().await;
        } else {
            stall.remove().await;
            barn.delete().await.unwrap();
        }
        barn.wait_until_gone().await.unwrap();
        assert_eq!(scene.cloud.names(), [""; 0]);
    }
}

#[tokio::test]
async fn a_child_whose_parent_went_first_finishes_from_its_recorded_name_after_a_restart() {
    let mut scene = Scene::start().await;
    let barn = scene.given("Barn", "big", json!({"location": "north", "demolition": "FORCE"})).await;
    let stall = scene.given("Stall", "one", json!({"barnRef": {"name": "big"}})).await;
    barn.remove().await;
    stall.not_ready("DependencyNotFound").await;
    scene.manager.restart().await.unwrap();
    stall.remove().await;
    assert_eq!(scene.cloud.calls().last().unwrap().name, Some(format!("{BARN}/stalls/one")));
    assert_eq!(scene.cloud.names(), [""; 0]);
}

#[tokio::test]
async fn deleting_many_objects_across_a_crash_leaves_nothing_behind() {
    let mut scene = Scene::start().await;
    let mut tractors = Vec::new();
    for number in 0..30 {
        tractors.push(scene.apply("Tractor", &format!("t{number}"), json!({})).await);
    }
    for tractor in &tractors {
        tractor.ready().await;
    }
    // Ten deletes work, and the rest are under way at the crash.
    scene.cloud.set_faults([Fault { skip: 10, hang: true, ..Fault::on("DeleteTractor") }]).unwrap();
    for tractor in &tractors {
        tractor.delete().await.unwrap();
    }
    let deletes = |calls: &[Call]| calls.iter().filter(|call| call.short_method() == "DeleteTractor").count();
    scene.cloud.wait_for(|calls| deletes(calls) >= 10).await.unwrap();
    scene.manager.kill().await.unwrap();
    scene.cloud.set_faults([Fault { count: Some(10), code: Some(Code::Internal), ..Fault::on("*") }]).unwrap();
    scene.manager.restart().await.unwrap();
    for tractor in &tractors {
        tractor.wait_until_gone().await.unwrap();
    }
    assert_eq!(scene.cloud.names(), [""; 0]);
}
