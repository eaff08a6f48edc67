//! Failed reads, panics, bad names and a stopped manager harm nothing else.

use krmgen_mock::{Code, Fault};
use serde_json::json;

use crate::scene::{Calls, Scene, Setup, TRACTOR, Waits, manifest};

#[tokio::test]
async fn a_failed_read_is_never_taken_for_absence() {
    let scene = Setup::default().with_args(&["--call-timeout", "3s"]).start().await;
    let codes = [Code::InvalidArgument, Code::PermissionDenied, Code::ResourceExhausted, Code::Internal];
    for (number, code) in codes.map(Some).into_iter().chain([None]).enumerate() {
        let old = scene.given("Tractor", &format!("old{number}"), json!({})).await;
        scene.cloud.set_faults([Fault { code, hang: code.is_none(), ..Fault::on("GetTractor") }]).unwrap();
        let new = scene.apply("Tractor", &format!("new{number}"), json!({})).await;
        old.delete().await.unwrap();
        let named = code.unwrap_or(Code::DeadlineExceeded).as_str();
        for message in [new.not_ready("UpdateFailed").await, old.not_ready("DeleteFailed").await] {
            assert!(message.contains(named), "{message}");
        }
        scene.cloud.saw_writes(&[]).await;

        scene.cloud.set_faults([]).unwrap();
        old.wait_until_gone().await.unwrap();
        new.ready().await;
        assert_eq!(scene.cloud.names().len(), number + 1);
    }
}

#[tokio::test]
async fn a_panic_in_a_hook_fails_one_object_and_shows_none_of_its_values() {
    let scene = Setup::default().with_args(&["--workers", "1"]).start().await;
    let spec = json!({"grain": "nettles", "supplier": "canary"});
    let bad = scene.apply("Feed", "bad", spec.clone()).await;
    let message = bad.not_ready("UpdateFailed").await;
    assert!(message.contains("panicked"), "{message}");
    scene.apply("Feed", "oats", json!({})).await.ready().await;
    let log = scene.manager.log();
    assert!(log.contains("feed/hooks.rs:") && !log.contains("canary"), "{log}");

    let manifests = [manifest("Feed", "bad", spec), manifest("Feed", "hay", json!({}))];
    assert_eq!(scene.predict(&manifests, &[]).await, ["a hook or a mapper panicked", "create"]);
    bad.change(json!({"grain": "barley"})).await;
}

#[tokio::test]
async fn a_location_or_id_that_could_redirect_a_call_is_refused_before_any() {
    let scene = Scene::start().await;
    let values = ["a/b", "..", "*", "a\nb", "//a@b#/projects/acme/locations/north/barns/big"];
    let specs = values.map(|bad| [json!({"location": bad}), json!({"location": "north", "resourceID": bad})]);
    let named =
        specs.into_iter().flatten().zip(0..).map(|(spec, number)| manifest("Barn", &format!("b{number}"), spec));
    let manifests: Vec<_> = named.collect();
    for (manifest, predicted) in manifests.iter().zip(scene.predict(&manifests, &[]).await) {
        let barn = scene.apply_manifest(manifest.clone()).await;
        for message in [predicted, barn.not_ready("UpdateFailed").await] {
            let causes = ["cannot be the", "does not have the form", "must not hold"];
            assert!(causes.iter().any(|cause| message.contains(cause)), "{message}");
        }
        barn.remove().await;
    }
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn with_the_manager_stopped_apply_works_and_the_crd_alone_rejects_an_invalid_spec() {
    let mut scene = Scene::start().await;
    scene.manager.kill().await.unwrap();
    let mut invalid = manifest("Tractor", "red", json!({"plate": "lower case"}));
    invalid["metadata"]["namespace"] = scene.namespace.name().into();
    let error = scene.cluster.apply_value(&invalid).await.err().unwrap().to_string();
    assert!(error.contains("spec.plate in body should match"), "{error}");

    let tractor = scene.apply("Tractor", "red", json!({"plate": "AB1"})).await;
    scene.apply("Tractor", "blue", json!({})).await.remove().await;
    scene.manager.restart().await.unwrap();
    tractor.ready().await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
}
