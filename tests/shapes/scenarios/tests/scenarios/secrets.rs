//! Secret inputs, and fields that the service does not return.

use krmgen_mock::{Code, Fault};
use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits, fail_once, manifest, run_manager};

fn secret(name: &str, data: Value) -> Value {
    let mut secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}});
    secret["stringData"] = data;
    secret
}

fn from_secret() -> Value {
    json!({"ignitionCode": {"valueFrom": {"secretKeyRef": {"name": "keys", "key": "code"}}}})
}

#[tokio::test]
async fn a_secret_comes_from_a_value_a_plain_string_a_key_or_a_basic_auth_secret() {
    let scene = Scene::start().await;
    scene.apply_manifest(secret("keys", json!({"code": "from-key"}))).await;
    let mut login = secret("login", json!({"username": "ann", "password": "from-login"}));
    login["type"] = "kubernetes.io/basic-auth".into();
    let login = scene.apply_manifest(login).await;
    let mut spec = from_secret();
    (spec["radio"], spec["alarmPin"]) = (json!({"secretRef": {"name": "login"}}), "plain".into());
    let tractor = scene.given("Tractor", "red", spec).await;
    let stored = scene.cloud.resource(TRACTOR).unwrap();
    assert_eq!([&stored["ignitionCode"], &stored["alarmPin"]], ["from-key", "plain"]);
    assert_eq!(stored["radio"], json!({"username": "ann", "password": "from-login"}));

    login.patch(&json!({"stringData": {"password": "rotated"}})).await.unwrap();
    let calls = scene.cloud.saw(&["GetTractor", "UpdateTractor radio", "GetTractor"]).await;
    assert_eq!(calls[1].request["tractor"]["radio"], json!({"username": "ann", "password": "rotated"}));

    tractor.change(json!({"ignitionCode": {"valueFrom": null, "value": "literal"}})).await;
    let calls = scene.cloud.saw(&["GetTractor", "UpdateTractor ignitionCode", "GetTractor"]).await;
    assert_eq!(calls[1].request["tractor"]["ignitionCode"], "literal");

    tractor.edit(json!({"radio": {"secretRef": {"name": "keys"}}})).await;
    let message = tractor.not_ready("DependencyInvalid").await;
    assert!(message.ends_with("must have type kubernetes.io/basic-auth"), "{message}");
}

#[tokio::test]
async fn a_secret_of_another_namespace_is_refused_unread() {
    let scene = Scene::start().await;
    let spec = json!({"radio": {"secretRef": {"name": "login", "namespace": "default"}}});
    let message = scene.apply("Tractor", "red", spec).await.not_ready("DependencyInvalid").await;
    assert!(message.starts_with("Secret default/login is in a namespace that this one may not refer to"), "{message}");
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn changing_the_secret_causes_exactly_one_update_and_resyncs_and_restarts_none() {
    let mut scene = Setup::resyncing().start().await;
    let tractor = scene.apply("Tractor", "red", from_secret()).await;
    let keys = format!("Secret {}/keys", scene.namespace.name());
    assert_eq!(tractor.not_ready("DependencyNotFound").await, format!("{keys} was not found"));
    scene.apply_manifest(secret("keys", json!({"other": "x"}))).await;
    assert_eq!(tractor.not_ready("DependencyInvalid").await, format!("key 'code' was not found in {keys}"));
    scene.apply_manifest(secret("keys", json!({"code": "first"}))).await;
    tractor.ready().await;
    scene.cloud.reads(10).await;
    scene.cloud.saw_writes(&["CreateTractor"]).await;

    scene.apply_manifest(secret("keys", json!({"code": "second"}))).await;
    scene.cloud.saw_writes(&["UpdateTractor ignitionCode"]).await;
    scene.cloud.reads(10).await;
    scene.manager.restart().await.unwrap();
    scene.cloud.reads(10).await;
    scene.cloud.saw_writes(&[]).await;
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["ignitionCode"], "second");
}

#[tokio::test]
async fn a_corrected_secret_ends_a_failure_and_the_refused_one_shows_nowhere() {
    let scene = Scene::start().await;
    scene.apply_manifest(secret("keys", json!({"code": "first"}))).await;
    let tractor = scene.given("Tractor", "red", from_secret()).await;
    // The hint puts the retry an hour away, so only the Secret's change can end the failure.
    let (message, retry_after) = (Some("canary-1 is too weak".into()), Some(std::time::Duration::from_hours(1)));
    let refusal = Fault { code: Some(Code::InvalidArgument), message, retry_after, ..Fault::once("UpdateTractor") };
    scene.cloud.set_faults([refusal]).unwrap();
    scene.apply_manifest(secret("keys", json!({"code": "canary-1"}))).await;
    assert_eq!(tractor.not_ready("UpdateFailed").await, "Update call failed: INVALID_ARGUMENT: <redacted> is too weak");
    scene.cloud.saw(&["GetTractor", "UpdateTractor ignitionCode INVALID_ARGUMENT"]).await;

    scene.apply_manifest(secret("keys", json!({"code": "canary-2"}))).await;
    let object = tractor.ready().await;
    scene.cloud.saw(&["GetTractor", "UpdateTractor ignitionCode", "GetTractor"]).await;
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["ignitionCode"], "canary-2");
    let events = tractor.events_until("UpdateFailed").await.concat();
    assert!([object.to_string(), events, scene.manager.log()].iter().all(|text| !text.contains("canary")));
}

#[tokio::test]
async fn a_canary_secret_shows_in_no_status_annotation_event_log_plan_or_echoed_error() {
    let scene = Setup { env: vec![("RUST_LOG", "debug".into())], ..Setup::default() }.start().await;
    scene.apply_manifest(secret("keys", json!({"code": "canary-canary"}))).await;
    let echo = |method| Fault { message: Some("canary-canary?".into()), ..fail_once(method, Code::InvalidArgument) };
    scene.cloud.set_faults([echo("GetTractor"), echo("CreateTractor")]).unwrap();
    let tractor = scene.apply("Tractor", "red", from_secret()).await;
    let mut seen = vec![tractor.ready().await.to_string()];
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["ignitionCode"], "canary-canary");

    let input = manifest("Tractor", "blue", from_secret()).to_string();
    let (url, kubeconfig) = (scene.cloud.url(), scene.cluster.kubeconfig().to_str().unwrap());
    for format in ["text", "json"] {
        let live = ["--live", "--namespaced", "--kubeconfig", kubeconfig, "-n", scene.namespace.name()];
        let args = [&["plan", "-f", "-", "-o", format, "--endpoint", &url], &live[..]].concat();
        let output = run_manager(&[("-", &input)], &args).await;
        assert_eq!(output.code, 1, "{}", output.stderr);
        seen.extend([output.stdout, output.stderr]);
    }
    tractor.remove().await;
    let events = tractor.events_until("Deleted").await.concat();
    assert!(events.contains("INVALID_ARGUMENT: <redacted>?"), "{events}");
    for text in seen.into_iter().chain([events, scene.manager.log()]) {
        // The second is how a Secret spells it.
        assert!(!text.contains("canary-canary") && !text.contains("Y2FuYXJ5LWNhbmFye"), "{text}");
    }
}

#[tokio::test]
async fn an_unreadable_field_is_sent_once_on_adoption_and_once_after_an_outside_edit() {
    let scene = Setup::resyncing().start().await;
    scene.consent().await;
    scene.cloud.put("FarmTractor", TRACTOR, json!({"ignitionCode": "theirs"})).unwrap();
    scene.apply_manifest(secret("keys", json!({"code": "ours"}))).await;
    scene.apply("Tractor", "red", from_secret()).await.ready().await;
    scene.cloud.reads(5).await;
    scene.cloud.saw_writes(&["UpdateTractor ignitionCode,labels"]).await;

    scene.cloud.edit(TRACTOR, |tractor| tractor["ignitionCode"] = "theirs".into()).unwrap();
    scene.cloud.saw_writes(&["UpdateTractor ignitionCode"]).await;
    scene.cloud.reads(5).await;
    scene.cloud.saw_writes(&[]).await;
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["ignitionCode"], "ours");
}
