//! Living beside another controller, and taking over from it.

use krmgen_mock::{Code, Fault, Mock, Options};
use krmgen_testkit::{Cluster, Manager};
use serde_json::{Value, json};
use shapes_manager::KINDS;

use crate::scene::{
    Calls, MANAGER, Scene, Setup, TRACTOR, Waits, condition, farm_api, farm_crds, manifest, run_manager,
};

async fn logging_passes() -> Scene {
    Setup { env: vec![("RUST_LOG", "krmgen_runtime=debug".into())], ..Setup::default() }.start().await
}

#[tokio::test]
async fn a_legacy_controllers_objects_are_left_alone_until_they_their_namespace_or_a_flag_opt_in() {
    let mut scene = logging_passes().await;
    let left = scene.apply("Harvest", "left", json!({})).await;
    let before = left.get().await.unwrap();
    scene.manager.wait_for_log("outcome=LeftAlone").await.unwrap();
    let kept = scene.apply_annotated("Harvest", "kept", json!({"example.com/reconciler": "hand"}), json!({})).await;
    for (name, annotation) in [("a", "example.com/reconciler"), ("b", "alpha.example.com/reconciler")] {
        scene.apply_annotated("Harvest", name, json!({annotation: "direct"}), json!({})).await.ready().await;
    }
    assert_eq!(left.get().await.unwrap(), before);
    let harvest = [manifest("Harvest", "left", json!({}))];
    assert_eq!(scene.predict(&harvest, &[]).await, ["harvest-operator reconciles it"]);
    assert_eq!(scene.predict(&harvest, &["--take-over", "FarmHarvest"]).await, ["create"]);

    scene.namespace.annotate("reconciler", Some("direct")).await;
    left.ready().await;
    scene.cloud.saw_writes(&["CreateHarvest"; 3]).await;
    assert_eq!(kept.get().await.unwrap().unwrap()["status"], Value::Null);

    let misspelt = run_manager(&[], &["run", "--take-over", "FarmHarvst"]).await;
    assert_eq!(misspelt.stderr, "error: FarmHarvst is not built in; `kinds` lists those that are\n");
}

#[tokio::test]
async fn an_object_that_is_handed_back_loses_our_finalizer_once_and_its_deletion_sends_nothing() {
    let mut scene = logging_passes().await;
    let harvest = scene.apply_annotated("Harvest", "a", json!({"example.com/reconciler": "direct"}), json!({})).await;
    harvest.ready().await;
    harvest.annotate("reconciler", None).await;
    harvest.wait_for("its release", |object| object["metadata"]["finalizers"].is_null()).await.unwrap();

    scene.manager.kill().await.unwrap();
    harvest.patch(&json!({"metadata": {"finalizers": ["example.com/finalizer"]}})).await.unwrap();
    harvest.delete().await.unwrap();
    scene.manager.restart().await.unwrap();
    scene.manager.wait_for_log("outcome=LeftAlone").await.unwrap();
    assert!(harvest.get().await.unwrap().is_some(), "the finalizer is the legacy controller's now");
    scene.cloud.saw_writes(&["CreateHarvest"]).await;
}

#[tokio::test]
async fn a_deletion_that_we_began_is_finished_before_a_hand_back() {
    let mut scene = Scene::start().await;
    let harvest = scene.apply_annotated("Harvest", "a", json!({"example.com/reconciler": "direct"}), json!({})).await;
    harvest.ready().await;
    scene.manager.kill().await.unwrap();
    harvest.delete().await.unwrap();
    harvest.annotate("reconciler", None).await;
    scene.manager.restart().await.unwrap();
    harvest.wait_until_gone().await.unwrap();
    scene.cloud.saw_writes(&["CreateHarvest", "DeleteHarvest"]).await;
}

#[tokio::test]
async fn a_deletion_that_was_held_up_does_not_make_an_object_that_was_never_ready_an_owner() {
    let mut scene = Scene::start().await;
    scene.manager.kill().await.unwrap();
    scene.cloud.put("FarmTractor", TRACTOR, json!({})).unwrap();
    let tractor = scene.apply_annotated("Tractor", "red", json!({"example.com/mode": "manag"}), json!({})).await;
    tractor.patch(&json!({"metadata": {"finalizers": ["example.com/finalizer"]}})).await.unwrap();
    tractor.delete().await.unwrap();
    scene.manager.restart().await.unwrap();
    tractor.events_until("DeleteFailed").await;
    tractor.annotate("mode", None).await;
    tractor.wait_until_gone().await.unwrap();
    scene.cloud.saw(&[]).await;
}

/// The CRDs with no more status than Config Connector's oldest have.
fn narrow_crds() -> Vec<Value> {
    let mut crds = farm_crds();
    for crd in &mut crds {
        let schema = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        schema.as_object_mut().unwrap().remove("x-kubernetes-validations");
        if let Some(Value::Object(fields)) = schema.pointer_mut("/properties/status/properties") {
            fields.retain(|name, _| name == "conditions" || name == "observedGeneration");
        }
    }
    crds
}

#[tokio::test]
async fn on_a_narrower_crd_inherited_objects_cost_no_write_and_a_server_named_one_is_created_once() {
    let cluster = Cluster::start().await.unwrap();
    cluster.install_crds(&narrow_crds()).await.unwrap();
    let cloud = Mock::start(vec![farm_api(KINDS[0].descriptors())], Options::default()).await.unwrap();
    cloud.put("FarmTractor", "projects/default/tractors/red", json!({"seats": 2})).unwrap();
    let mut inherited = manifest("Tractor", "red", json!({"seats": 2, "ignitionCode": {"value": "unreadable"}}));
    inherited["metadata"]["finalizers"] = json!(["example.com/finalizer", "example.com/deletion-defender"]);
    inherited["metadata"]["labels"] = json!({"team": "red", "heritage": "Helm"});
    let tractor = cluster.apply_value(&inherited).await.unwrap();
    let ready =
        json!({"type": "Ready", "status": "True", "reason": "UpToDate", "lastTransitionTime": "2020-01-01T00:00:00Z"});
    tractor.forge_status(&cluster, json!({"conditions": [ready], "observedGeneration": 1})).await;

    // Credentials often fail at first, and that must not cost what the other controller's Ready proved.
    cloud.set_faults([Fault { code: Some(Code::PermissionDenied), ..Fault::on("GetTractor") }]).unwrap();
    let command = Manager::command(MANAGER, &cluster, &cloud.url()).args(["--adoption-policy", "never"]);
    let mut observer = command.clone().args(["--mode", "observe"]).start().unwrap();
    tractor.not_ready("UpdateFailed").await;
    cloud.set_faults([]).unwrap();
    let ready = condition(&tractor.ready().await, "Ready").clone();
    observer.stop().await.unwrap();

    let mut manager = command.args(["--resync", "20ms"]).start().unwrap();
    let visit = cluster.apply_value(&manifest("Visit", "one", json!({"visitor": "vet"}))).await.unwrap();
    assert_eq!(visit.ready().await["status"].as_object().unwrap().len(), 2);
    manager.restart().await.unwrap();
    visit.change(json!({"visitor": "farrier"})).await;
    cloud.reads(10).await;
    assert_eq!(condition(&tractor.ready().await, "Ready")["lastTransitionTime"], ready["lastTransitionTime"]);
    cloud.saw_writes(&["CreateVisit", "UpdateVisit visitor"]).await;

    // Labels that the other controller never sent wait for an edit of their own.
    tractor.patch(&json!({"metadata": {"labels": {"team": "blue"}}})).await.unwrap();
    let calls = cloud.saw_writes(&["UpdateTractor labels"]).await;
    assert_eq!(calls[0].request["tractor"]["labels"], json!({"team": "blue", "managed-by-example": "true"}));
    tractor.remove().await;
    visit.remove().await;
    cloud.saw_writes(&["DeleteTractor", "DeleteVisit"]).await;
    assert!(!manager.log().contains("WARN"), "{}", manager.log());
}
