//! Observing and pausing, for an object, a namespace or the installation.

use krmgen_mock::{Code, Fault};
use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits, condition, manifest};

fn observed() -> Value {
    json!({"example.com/mode": "observe"})
}

#[tokio::test]
async fn an_observed_object_fills_status_serves_references_and_never_writes() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmPasture", "projects/acme/pastures/low", json!({})).unwrap();
    scene.cloud.put("FarmTractor", TRACTOR, json!({"mileage": 7, "seats": 2, "engine": {"power": 90}})).unwrap();
    let pasture = scene.apply_annotated("Pasture", "low", observed(), json!({})).await;
    let spec = json!({"seats": 2, "ignitionCode": {"value": "unreadable"}});
    let tractor = scene.apply_annotated("Tractor", "red", observed(), spec).await;
    let object = tractor.ready().await;
    assert_eq!(object["status"]["observedState"]["mileage"], 7);
    assert_eq!(condition(&object, "Managed")["reason"], "Observed");
    assert_eq!(object["metadata"]["finalizers"], Value::Null);

    tractor.edit(json!({"seats": 3, "engine": {"power": 95}})).await;
    assert_eq!(tractor.not_ready("Drifted").await, "The resource differs in spec.seats, spec.engine.power");
    let drift = json!([
        {"path": "spec.seats", "actual": "2", "desired": "3"},
        {"path": "spec.engine.power", "actual": "90", "desired": "95"},
    ]);
    assert_eq!(tractor.get().await.unwrap().unwrap()["status"]["drift"], drift);
    assert_eq!(tractor.change(json!({"seats": 2, "engine": null})).await["status"]["drift"], Value::Null);

    let missing = scene.apply_annotated("Tractor", "blue", observed(), json!({})).await;
    assert_eq!(missing.not_ready("Drifted").await, "projects/acme/tractors/blue does not exist");
    scene.apply("Tractor", "green", json!({"pastureRefs": [{"name": "low"}]})).await.ready().await;
    for object in [tractor, pasture, missing] {
        object.remove().await;
    }
    let calls = scene.cloud.saw_writes(&["CreateTractor"]).await;
    assert_eq!(calls[0].request["tractor"]["pastures"], json!(["projects/acme/pastures/low"]));
}

#[tokio::test]
async fn deleting_an_object_that_is_now_observed_keeps_its_resource() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({})).await;
    scene.namespace.annotate("mode", Some("observe")).await;
    tractor.remove().await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn observing_gives_no_claim_and_no_way_round_the_adoption_policy() {
    let scene = Scene::start().await;
    scene.consent().await;
    scene.cloud.put("FarmTractor", TRACTOR, json!({"seats": 2})).unwrap();
    let onlooker = scene.apply_annotated("Tractor", "early", observed(), json!({"resourceID": "red"})).await;
    onlooker.ready().await;
    let owner = scene.given("Tractor", "red", json!({"seats": 3})).await;

    onlooker.annotate("mode", None).await;
    assert!(onlooker.not_ready("ManagementConflict").await.contains("is managed by FarmTractor"));
    owner.change(json!({"seats": 4})).await;
    onlooker.annotate("adoption-policy", Some("never")).await;
    owner.annotate("deletion-policy", Some("abandon")).await;
    owner.remove().await;
    let is_refused = |object: &Value| condition(object, "Ready")["message"].to_string().contains("policy is `never`");
    onlooker.wait_for("a refusal to adopt", is_refused).await.unwrap();

    onlooker.annotate("adoption-policy", None).await;
    assert_eq!(condition(&onlooker.ready().await, "Adopted")["status"], "True");
    onlooker.remove().await;
    scene.cloud.saw_writes(&["UpdateTractor seats", "DeleteTractor"]).await;
}

#[tokio::test]
async fn a_finalizer_from_a_refused_create_does_not_turn_observing_into_owning() {
    let scene = Scene::start().await;
    scene.cloud.set_faults([Fault { code: Some(Code::InvalidArgument), ..Fault::on("CreateTractor") }]).unwrap();
    let tractor =
        scene.apply_annotated("Tractor", "red", json!({"example.com/adoption-policy": "never"}), json!({})).await;
    tractor.not_ready("UpdateFailed").await;
    tractor.annotate("mode", Some("observe")).await;
    tractor.not_ready("Drifted").await;
    scene.cloud.put("FarmTractor", TRACTOR, json!({})).unwrap();
    tractor.annotate("reconcile-cookie", Some("again")).await;
    assert_eq!(condition(&tractor.ready().await, "Adopted")["status"], "False");
    tractor.annotate("mode", None).await;
    tractor.not_ready("ManagementConflict").await;
    tractor.remove().await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
}

#[tokio::test]
async fn a_paused_owner_keeps_its_resource_when_its_finalizer_and_record_are_dropped() {
    let scene = Scene::start().await;
    let owner = scene.given("Tractor", "red", json!({"seats": 2})).await;
    owner.annotate("mode", Some("pause")).await;
    owner.wait_for("the pause", |object| condition(object, "Managed")["reason"] == "Paused").await.unwrap();
    owner
        .patch(&json!({"metadata": {"finalizers": null, "annotations": {"example.com/sync-record": null}}}))
        .await
        .unwrap();
    let rival = scene.apply("Tractor", "rival", json!({"resourceID": "red", "seats": 9})).await;
    rival.not_ready("ManagementConflict").await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_pause_holds_across_edits_restarts_and_deletion_and_is_visible() {
    let mut scene = Scene::start().await;
    let (tractor, doomed) =
        (scene.given("Tractor", "red", json!({})).await, scene.given("Egg", "one", json!({})).await);
    tractor.annotate("mode", Some("manage")).await;
    scene.cloud.saw(&["GetTractor"]).await;
    scene.namespace.annotate("mode", Some("pause")).await;
    let is_paused = |object: &Value| condition(object, "Ready")["reason"] == "Paused";
    let object = tractor.wait_for("the pause", is_paused).await.unwrap();
    assert_eq!(condition(&object, "Ready")["status"], "True");
    assert_eq!(condition(&object, "Managed")["message"], "Paused by the namespace's `mode` annotation");

    tractor.edit(json!({"seats": 4})).await;
    doomed.delete().await.unwrap();
    scene.manager.restart().await.unwrap();
    let late = scene.apply("Pasture", "low", json!({})).await;
    assert_eq!(condition(&late.wait_for("the pause", is_paused).await.unwrap(), "Ready")["status"], "False");
    assert_eq!(scene.predict(&[manifest("Tractor", "red", json!({"seats": 4}))], &[]).await, ["update"]);
    scene.cloud.saw(&["GetTractor"]).await;
    late.remove().await;

    scene.namespace.annotate("mode", None).await;
    assert_eq!(*condition(&tractor.ready().await, "Managed"), Value::Null);
    doomed.wait_until_gone().await.unwrap();
    assert_eq!(scene.cloud.names(), [TRACTOR]);
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["seats"], 4);
}

#[tokio::test]
async fn an_installation_that_observes_lets_an_object_opt_in_and_a_misspelt_mode_blocks() {
    let scene = Setup::default().with_args(&["--mode", "observe"]).start().await;
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    tractor.not_ready("Drifted").await;
    tractor.annotate("mode", Some("manag")).await;
    assert!(tractor.not_ready("UpdateFailed").await.ends_with("must be `manage`, `approve`, `observe` or `pause`"));
    scene.cloud.saw_writes(&[]).await;
    tractor.annotate("mode", Some("manage")).await;
    tractor.ready().await;
    scene.cloud.saw_writes(&["CreateTractor"]).await;
}
