//! What the controller tells without its log: status, metrics and health.

use std::time::Duration;

use krmgen_mock::{Code, Fault, Mock, Options};
use krmgen_testkit::Manager;
use serde_json::{Value, json};
use shapes_manager::KINDS;

use crate::scene::{Calls, Endpoint, MANAGER, Scene, Setup, Stage, TRACTOR, Waits, fail_once, farm_api, manifest};

fn last_change(object: &Value) -> Value {
    let change = &object["status"]["lastChange"];
    assert!(change["time"].as_str() <= object["status"]["lastSyncTime"].as_str() && change["time"].is_string());
    json!([change["action"], change["fields"]])
}

#[tokio::test]
async fn status_says_what_was_last_changed_over_all_the_calls_that_it_took() {
    let scene = Scene::start().await;
    let barn = scene.apply("Barn", "big", json!({"location": "north"})).await;
    assert_eq!(last_change(&barn.ready().await), json!(["create", null]));
    let object = barn.change(json!({"displayName": "Big", "floorArea": 80})).await;
    assert_eq!(last_change(&object), json!(["update", ["spec.displayName", "spec.floorArea"]]));
    assert_eq!(last_change(&barn.change(json!({"floorArea": 90})).await), json!(["update", ["spec.floorArea"]]));

    scene.cloud.put("FarmTractor", TRACTOR, json!({})).unwrap();
    let adopted = scene.apply("Tractor", "red", json!({})).await.ready().await;
    assert!(adopted["status"]["lastChange"].is_null() && adopted["status"]["lastSyncTime"].is_string());
}

#[tokio::test]
async fn metrics_count_objects_by_kind_and_reason_and_calls_and_drift() {
    let mut scene = Setup::resyncing().with_args(&Endpoint::ARGS).start().await;
    let endpoint = Endpoint::of(&mut scene.manager).await;
    scene.given("Tractor", "red", json!({"seats": 2})).await;
    for name in ["a", "b"] {
        scene.apply("Stall", name, json!({"barnRef": {"name": "none"}})).await.not_ready("DependencyNotFound").await;
    }
    scene.cloud.edit(TRACTOR, |tractor| tractor["seats"] = 9.into()).unwrap();
    scene.cloud.saw_writes(&["UpdateTractor seats"]).await;
    for line in [
        r#"krmgen_objects{kind="FarmTractor",reason="UpToDate"} 1"#,
        r#"krmgen_objects{kind="FarmStall",reason="DependencyNotFound"} 2"#,
        r#"krmgen_drift_total{kind="FarmTractor"} 1"#,
        r#"krmgen_call_duration_seconds_count{method="example.farm.v1.Tractors.GetTractor",code="NOT_FOUND"} 1"#,
        r#"krmgen_reconcile_duration_seconds_count{kind="FarmStall"}"#,
        r#"krmgen_queue_depth{priority="changed"} 0"#,
    ] {
        endpoint.until("/metrics", 200, line).await;
    }
}

#[tokio::test]
async fn an_annotation_forces_a_retry_that_would_be_an_hour_away() {
    let scene = Scene::start().await;
    let refusal = fail_once("CreateTractor", Code::FailedPrecondition);
    scene.cloud.set_faults([Fault { retry_after: Some(Duration::from_hours(1)), ..refusal }]).unwrap();
    let tractor = scene.apply("Tractor", "red", json!({})).await;
    assert!(tractor.not_ready("UpdateFailed").await.contains("FAILED_PRECONDITION"));
    tractor.annotate("reconcile-cookie", Some("now")).await;
    tractor.ready().await;
}

#[tokio::test]
async fn the_log_can_be_json_with_the_object_in_each_line() {
    let mut scene = Setup::default().with_args(&["--log-format", "json"]).start().await;
    scene.given("Tractor", "red", json!({})).await;
    scene.manager.wait_for_log("up to date").await.unwrap();
    let lines: Vec<Value> = scene.manager.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = lines.iter().find(|line| line["reason"] == "UpToDate").unwrap();
    assert_eq!([&line["level"], &line["span"]["kind"], &line["span"]["object"]], ["INFO", "FarmTractor", "red"]);
}

#[tokio::test]
async fn health_fails_while_a_watch_is_dead_and_the_watch_recovers_by_itself() {
    let Stage { mut cluster, account } = Stage::start().await;
    let cloud = Mock::start(vec![farm_api(KINDS[0].descriptors())], Options::default()).await.unwrap();
    let command = Manager::command(MANAGER, &cluster, &cloud.url()).account(&account);
    let mut manager = command.args(Endpoint::ARGS).args(["--kinds", "FarmTractor"]).start().unwrap();
    let endpoint = Endpoint::of(&mut manager).await;
    manager.wait_for_log("1 of 1 kinds").await.unwrap();
    endpoint.until("/readyz", 200, "ok").await;

    let binding = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
        "metadata": {"name": "manager"}});
    let binding = cluster.object(&binding).await.unwrap();
    let subjects = binding.get().await.unwrap().unwrap()["subjects"].take();
    binding.patch(&json!({"subjects": []})).await.unwrap();
    // This drops every connection, and forgets the versions that the watches were at.
    cluster.restart_api_server().await.unwrap();
    for path in ["/healthz", "/readyz"] {
        endpoint.until(path, 503, "farmtractors").await;
    }

    let tractor = cluster.apply_value(&manifest("Tractor", "red", json!({}))).await.unwrap();
    binding.patch(&json!({"subjects": subjects})).await.unwrap();
    tractor.ready().await;
    for path in ["/healthz", "/readyz"] {
        endpoint.until(path, 200, "ok").await;
    }
}

#[tokio::test]
async fn managed_fields_of_any_depth_do_no_harm() {
    let mut scene = Setup::alone().start().await;
    let deep = (0..200).fold("1".to_owned(), |inner, _| format!(r#"{{"a":{inner}}}"#));
    let kubectl = |arguments: &[&str]| {
        let output = scene.cluster.kubectl().args(["-n", scene.namespace.name()]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    scene.manager.kill().await.unwrap();
    scene.apply("Egg", "deep", json!({})).await;
    // Whoever can write an object can write its managed fields, whose depth has no limit and does no harm.
    let fields = deep.replace("\"a\"", "\"f:a\"").replace(":1", ":{}");
    let entry = format!(
        r#"{{"manager":"m","operation":"Update","apiVersion":"farm.example.com/v1alpha1","fieldsType":"FieldsV1","fieldsV1":{fields}}}"#
    );
    kubectl(&[
        "patch",
        "farmegg",
        "deep",
        "--type=merge",
        "-p",
        &format!(r#"{{"metadata":{{"managedFields":[{entry}]}}}}"#),
    ]);
    scene.manager.restart().await.unwrap();
    scene.cloud.saw_writes(&["CreateEgg"]).await;
    // The mock runs on this thread, so kubectl must not wait for it.
    kubectl(&["delete", "--wait=false", "farmegg/deep"]);
    scene.cloud.wait_for(|calls| calls.iter().any(|call| call.short_method() == "DeleteEgg")).await.unwrap();
}
