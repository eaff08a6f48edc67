//! How the end of a slow operation is noticed, where the service has a Wait method and where it only declares one.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use krmgen_mock::{Call, Code, Fault, Gate, Moment};
use serde_json::{Value, json};
use tokio::sync::Notify;
use trials::{Kind, Stage};

fn is_wait(call: &Call) -> bool {
    call.short_method().starts_with("Wait")
}

#[derive(Default)]
struct WaitArrived(Notify);

impl Gate for WaitArrived {
    fn pass<'a>(&'a self, call: &'a Call, _: Moment) -> BoxFuture<'a, ()> {
        if is_wait(call) {
            self.0.notify_one();
        }
        async {}.boxed()
    }
}

/// The method that waited for a create, and those that followed it.
async fn calls_from_the_wait_on(kind: &str, spec: Value) -> Vec<String> {
    let (kind, arrived) = (Kind::named(kind).unwrap(), Arc::new(WaitArrived::default()));
    let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
    stage.cloud.hold_operations();
    stage.cloud.set_gate(arrived.clone());
    let _manager = stage.manager().unwrap().start().unwrap();
    let object = stage.cluster.apply_value(&kind.manifest("default", "slow", &spec)).await.unwrap();
    object.wait_for_condition("Ready", "False").await.unwrap();
    tokio::time::timeout(std::time::Duration::from_mins(1), arrived.0.notified()).await.unwrap();
    stage.cloud.take_calls();
    stage.cloud.release_operations();
    object.wait_for_condition("Ready", "True").await.unwrap();
    let calls = stage.cloud.take_calls();
    assert!(calls.iter().all(|call| call.code == Code::Ok));
    calls.iter().map(|call| call.method.rsplit('.').take(2).collect::<Vec<_>>().join(" of ")).collect()
}

#[tokio::test]
async fn a_wait_takes_the_place_of_polls_in_each_collection_and_on_each_transport() {
    let (standard, global, regional) = tokio::join!(
        calls_from_the_wait_on("CertificateManagerDNSAuthorization", json!({"domain": "example.com"})),
        calls_from_the_wait_on("ComputeAddress", json!({"location": "global"})),
        calls_from_the_wait_on("ComputeAddress", json!({"location": "us-east1"})),
    );
    assert_eq!(standard[..2], ["WaitOperation of Operations", "GetOperation of Operations"]);
    assert_eq!(global[..2], ["Wait of GlobalOperations", "Get of GlobalOperations"]);
    assert_eq!(regional[..2], ["Wait of RegionOperations", "Get of RegionOperations"]);
}

#[tokio::test]
async fn a_service_that_refuses_to_wait_is_asked_once_and_then_polled() {
    let kind = Kind::named("CertificateManagerDNSAuthorization").unwrap();
    let stage = Stage::start(std::slice::from_ref(&kind)).await.unwrap();
    stage.cloud.hold_operations();
    stage.cloud.set_faults([Fault { code: Some(Code::Unimplemented), ..Fault::on("WaitOperation") }]).unwrap();
    let _manager = stage.manager().unwrap().start().unwrap();
    let manifest = kind.manifest("default", "slow", &json!({"domain": "example.com"}));
    let object = stage.cluster.apply_value(&manifest).await.unwrap();
    let since_the_wait = |calls: &[Call]| calls.iter().skip_while(|call| !is_wait(call)).count();
    let calls = stage.cloud.wait_for(|calls| since_the_wait(calls) > 3).await.unwrap();
    assert_eq!(calls.iter().filter(|call| is_wait(call)).count(), 1);
    assert_eq!(trials::condition(&object.get().await.unwrap().unwrap(), "Ready")["reason"], "Updating");
    stage.cloud.release_operations();
    object.wait_for_condition("Ready", "True").await.unwrap();
}
