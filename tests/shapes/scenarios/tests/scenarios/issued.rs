//! A value that only the reply to a create holds is stored, or else the object says that it is lost.

use std::pin::Pin;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use krmgen_mock::{Call, Gate, Moment};
use krmgen_testkit::{Cluster, Object};
use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Setup, Waits};

const KEY: &str = "VillageKey";

async fn village(setup: Setup) -> (Scene, Object) {
    let scene = setup.in_village().start().await;
    let metadata = json!({"name": "front", "namespace": scene.namespace.name()});
    let secret = scene.cluster.object(&json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})).await;
    (scene, secret.unwrap())
}

/// The cut of the one key that the mock has.
fn cut(scene: &Scene) -> String {
    let [name] = &scene.cloud.names()[..] else { panic!("{:?}", scene.cloud.names()) };
    BASE64_STANDARD.encode(format!("issued for {name}"))
}

fn their_secret() -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "front"}, "stringData": {"a": "b"}})
}

struct AppliesDuringCreate(&'static Cluster, Value);

impl Gate for AppliesDuringCreate {
    fn pass<'a>(&'a self, call: &'a Call, moment: Moment) -> Pin<Box<dyn Future<Output = ()> + Send + 'a>> {
        Box::pin(async move {
            if call.write && moment == Moment::After {
                self.0.apply_value(&self.1).await.unwrap();
            }
        })
    }
}

#[tokio::test]
async fn the_value_lands_in_an_owned_secret_and_nowhere_else() {
    let (scene, secret) = village(Setup::default()).await;
    let key = scene.apply(KEY, "front", json!({})).await;
    let (object, stored) = (key.ready().await, secret.get().await.unwrap().unwrap());
    assert_eq!(stored["data"], json!({"cut.txt": cut(&scene)}));
    assert_eq!(stored["metadata"]["ownerReferences"][0]["uid"], object["metadata"]["uid"]);
    let told = format!("{object} {:?} {}", key.events_until("UpToDate").await, scene.manager.log());
    assert!(!told.contains(&cut(&scene)) && !told.contains("issued for"), "{told}");
}

#[tokio::test]
async fn nothing_is_created_while_the_secret_is_somebody_elses() {
    let (scene, secret) = village(Setup::default()).await;
    scene.apply_manifest(their_secret()).await;
    let key = scene.apply(KEY, "front", json!({})).await;
    assert!(key.not_ready("OutputFailed").await.contains("is not this object's"));
    assert!(scene.cloud.names().is_empty());
    secret.remove().await;
    key.annotate("reconcile-cookie", Some("1")).await;
    key.ready().await;
}

#[tokio::test]
async fn a_value_that_cannot_be_written_is_kept_until_it_can() {
    let (scene, secret) = village(Setup::default()).await;
    let mut theirs = their_secret();
    theirs["metadata"]["namespace"] = scene.namespace.name().into();
    scene.cloud.set_gate(Arc::new(AppliesDuringCreate(scene.cluster, theirs)));
    let key = scene.apply(KEY, "front", json!({})).await;
    assert!(key.not_ready("OutputFailed").await.contains("only once, and a restart of the manager"));
    secret.remove().await;
    key.annotate("reconcile-cookie", Some("1")).await;
    key.ready().await;
    assert_eq!(secret.get().await.unwrap().unwrap()["data"]["cut.txt"], cut(&scene));
}

#[tokio::test]
async fn a_lost_value_is_reported_and_no_second_resource_is_made() {
    let (scene, secret) = village(Setup::default()).await;
    let key = scene.given(KEY, "front", json!({})).await;
    secret.remove().await;
    key.annotate("reconcile-cookie", Some("1")).await;
    assert!(key.not_ready("OutputFailed").await.contains("which the service gave only once"));
    key.remove().await;
    scene.cloud.saw_writes(&["DeleteKey"]).await;
}

#[tokio::test]
async fn an_object_can_ask_for_the_value_in_status_and_later_move_it_to_the_secret() {
    let (mut scene, secret) = village(Setup::resyncing()).await;
    let key = scene.apply_annotated(KEY, "front", json!({"example.com/cut-in-secret": "false"}), json!({})).await;
    assert_eq!(key.ready().await["status"]["cut"], cut(&scene));
    assert_eq!(secret.get().await.unwrap(), None);
    scene.manager.kill().await.unwrap();
    key.annotate("cut-in-secret", None).await;
    scene.manager.restart().await.unwrap();
    secret.wait_for("the cut", |secret| secret["data"]["cut.txt"] == cut(&scene)).await.unwrap();
}

#[tokio::test]
async fn an_abandoned_resource_keeps_its_secret() {
    let (scene, secret) = village(Setup::default()).await;
    let key = scene.apply_annotated(KEY, "front", json!({"example.com/deletion-policy": "abandon"}), json!({})).await;
    key.ready().await;
    key.remove().await;
    let kept = secret.get().await.unwrap().unwrap();
    assert_eq!((&kept["metadata"]["ownerReferences"], &kept["data"]["cut.txt"]), (&Value::Null, &cut(&scene).into()));

    let again = scene.apply(KEY, "front", json!({})).await;
    assert!(again.not_ready("OutputFailed").await.contains("holds the only copy of `cut.txt`"));
    again.change(json!({"resourceID": scene.cloud.names()[0].rsplit('/').next()})).await;
    assert_eq!(secret.get().await.unwrap().unwrap()["data"]["cut.txt"], cut(&scene));
}

#[tokio::test]
async fn a_secret_that_another_controller_wrote_for_the_object_is_taken_as_it_is() {
    let (scene, secret) = village(Setup::resyncing()).await;
    let key = scene.given(KEY, "front", json!({})).await;
    let uid = key.ready().await["metadata"]["uid"].take();
    let owner = json!({"apiVersion": "village.example.com/v1alpha1", "kind": KEY, "name": "front", "uid": uid});
    secret.patch(&json!({"metadata": {"annotations": null, "ownerReferences": [owner]}})).await.unwrap();
    let taken = secret.wait_for("a controller", |it| it["metadata"]["ownerReferences"][0]["controller"] == true).await;
    assert_eq!(taken.unwrap()["data"]["cut.txt"], cut(&scene));
}
