//! Publishing fields of a resource for workloads to read.

use krmgen_mock::{Options, Switches};
use krmgen_testkit::Object;
use serde_json::{Value, json};

use crate::scene::{Scene, Setup, WELL, Waits};

const CANARY: &str = "canary-key";

async fn target(scene: &Scene, kind: &str) -> Object {
    let metadata = json!({"name": "tap", "namespace": scene.namespace.name()});
    scene.cluster.object(&json!({"apiVersion": "v1", "kind": kind, "metadata": metadata})).await.unwrap()
}

async fn well(scene: &Scene, annotations: Value) -> Object {
    scene
        .cloud
        .put("FarmWell", WELL, json!({"taps": [{"ipAddress": "10.0.0.1", "port": 6379, "key": CANARY}]}))
        .unwrap();
    scene.apply_annotated("Well", "deep", annotations, json!({})).await
}

#[tokio::test]
async fn chosen_fields_land_in_an_owned_secret_and_config_map_and_follow_the_resource() {
    let scene = Setup::resyncing().start().await;
    let annotations = json!({
        "example.com/output-config-map": "tap",
        "example.com/output-config-map-keys": "HOST=taps[0].ipAddress, PORT=taps[0].port, SPARE=taps[1].port, state",
        "example.com/output-secret": "tap",
        "example.com/output-secret-keys": "KEY=taps[0].key",
    });
    let well = well(&scene, annotations).await;
    let object = well.ready().await;
    assert_eq!(object["status"]["observedState"]["taps"], json!([{"ipAddress": "10.0.0.1", "port": 6379}]));
    let (config_map, secret) = (target(&scene, "ConfigMap").await, target(&scene, "Secret").await);
    let published = config_map.get().await.unwrap().unwrap();
    assert_eq!(published["data"], json!({"HOST": "10.0.0.1", "PORT": "6379", "state": "READY"}));
    assert_eq!(published["metadata"]["ownerReferences"][0]["uid"], object["metadata"]["uid"]);

    secret.delete().await.unwrap();
    secret.wait_for("its return", |secret| secret["data"] == json!({"KEY": "Y2FuYXJ5LWtleQ=="})).await.unwrap();
    scene.cloud.edit(WELL, |well| well["taps"][0]["ipAddress"] = "10.0.0.2".into()).unwrap();
    well.annotate("output-config-map-keys", Some("HOST=taps[0].ip_address")).await;
    config_map.wait_for("the new host", |map| map["data"] == json!({"HOST": "10.0.0.2"})).await.unwrap();
    let told = format!("{} {:?} {}", well.ready().await, well.events_until("UpToDate").await, scene.manager.log());
    assert!(!told.contains(CANARY), "{told}");
}

#[tokio::test]
async fn observing_gives_no_way_to_the_secrets_of_another_objects_resource() {
    let scene = Scene::start().await;
    well(&scene, json!({})).await.ready().await;
    let annotations = json!({"example.com/mode": "observe", "example.com/output-secret": "tap", "example.com/output-secret-keys": "taps"});
    let onlooker = scene.apply_annotated("Well", "nosy", annotations, json!({"resourceID": "deep"})).await;
    assert!(onlooker.not_ready("OutputFailed").await.starts_with("another object manages the resource"));
    assert_eq!(target(&scene, "Secret").await.get().await.unwrap(), None);
}

#[tokio::test]
async fn nor_does_observing_it_under_another_spelling_of_its_project() {
    let mock = Options { switches: Switches { project_numbers: true, ..Switches::default() }, ..Options::default() };
    let scene = Setup { mock, ..Setup::default() }.start().await;
    let record = scene.given("Well", "other", json!({})).await.ready().await["status"]["syncRecord"].take();
    let alias = serde_json::from_str::<Value>(record.as_str().unwrap()).unwrap()["alias"].take();
    scene.given("Well", "deep", json!({"projectRef": {"external": alias.as_str().unwrap().split('/').nth(1)}})).await;
    let annotations = json!({"example.com/mode": "observe", "example.com/output-secret": "tap", "example.com/output-secret-keys": "name"});
    let onlooker = scene.apply_annotated("Well", "nosy", annotations, json!({"resourceID": "deep"})).await;
    assert!(onlooker.not_ready("OutputFailed").await.starts_with("another object manages the resource"));
}

#[tokio::test]
async fn a_secret_that_is_not_ours_is_never_overwritten() {
    let scene = Scene::start().await;
    let theirs = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "tap"}, "stringData": {"a": "b"}});
    let theirs = scene.apply_manifest(theirs).await;
    let before = theirs.get().await.unwrap();
    let well =
        well(&scene, json!({"example.com/output-secret": "tap", "example.com/output-secret-keys": "name"})).await;
    assert!(well.not_ready("OutputFailed").await.contains("/tap is not this object's"));
    assert_eq!(theirs.get().await.unwrap(), before);
    theirs.delete().await.unwrap();
    well.ready().await;
}

#[tokio::test]
async fn a_secret_field_never_reaches_a_config_map_and_each_mistake_is_named() {
    let scene = Scene::start().await;
    let well = well(&scene, json!({"example.com/output-config-map": "tap"})).await;
    assert!(well.not_ready("OutputFailed").await.contains("output-config-map-keys: is missing"));
    for (keys, told) in [
        ("K=taps[0].key", "`taps[0].key` is secret"),
        ("K=taps", "`taps` is secret, or holds what is"),
        ("K=taps[0].host", "the resource has no field `host`"),
        ("K=taps.port", "goes into what has no fields"),
        ("K=depth[0]", "`depth` has no element [0]"),
        ("a b=depth", "cannot be a key"),
    ] {
        well.annotate("output-config-map-keys", Some(keys)).await;
        well.wait_for(told, |well| well["status"]["conditions"][0]["message"].to_string().contains(told))
            .await
            .unwrap();
    }
    assert_eq!(target(&scene, "ConfigMap").await.get().await.unwrap(), None);

    let annotations = json!({"example.com/output-secret": "tap", "example.com/output-secret-keys": "name"});
    let tractor = scene.apply_annotated("Tractor", "red", annotations, json!({})).await;
    assert!(tractor.not_ready("OutputFailed").await.ends_with("they need `outputs: true` in its resource.yaml"));
}
