//! A service that is slow, hung or out of quota holds up only its own project's objects, and fails none of them.

use std::time::Duration;

use krmgen_mock::{Code, Fault, RateLimit};
use serde_json::json;

use crate::scene::{Calls, Endpoint, Scene, Setup, Waits};

const NONE: RateLimit = RateLimit { calls: 0, per: Duration::from_secs(1) };

fn in_acme(fault: Fault) -> Fault {
    Fault { name: Some("projects/acme/*".into()), ..fault }
}

#[tokio::test]
async fn a_quota_that_the_manager_is_not_told_of_shows_as_no_error() {
    for (transport, retry_after) in [("grpc", None), ("rest", Some(Duration::from_secs(1)))] {
        let scene = Setup::default().with_args(&["--transport", transport]).start().await;
        let rate_limit = Some(RateLimit { calls: 10, per: Duration::from_secs(1) });
        // However slowly the objects arrive, one create and one read are refused.
        let refuse = |method| Fault { rate_limit: Some(NONE), retry_after, ..Fault::once(method) };
        let faults = [refuse("CreatePlot"), refuse("GetPlot"), Fault { rate_limit, retry_after, ..Fault::default() }];
        scene.cloud.set_faults(faults).unwrap();
        let mut plots = Vec::new();
        for number in 0..8 {
            plots.push(scene.apply("Plot", &format!("p{number}"), json!({})).await);
        }
        for plot in &plots {
            plot.ready().await;
            let events = plot.events_until("UpToDate").await;
            assert!(events.iter().all(|event| !event.contains("Failed")), "{transport}: {events:?}");
        }
        let calls = scene.cloud.take_calls();
        assert!(calls.iter().any(|call| call.write && call.code == Code::ResourceExhausted), "{transport}");
        assert_eq!(calls.iter().filter(|call| call.write && call.code == Code::Ok).count(), plots.len());
    }
}

#[tokio::test]
async fn an_object_says_that_it_waits_for_quota_and_a_settled_one_stays_ready() {
    let scene = Setup::resyncing().start().await;
    let old = scene.given("Tractor", "old", json!({})).await;
    let before = old.ready().await;
    scene.cloud.set_faults([Fault { rate_limit: Some(NONE), ..Fault::default() }]).unwrap();
    scene.cloud.wait_for(|calls| calls.iter().filter(|call| call.faulted).count() > 3).await.unwrap();
    let new = scene.apply("Tractor", "new", json!({})).await;
    assert_eq!(new.not_ready("Updating").await, "Waiting for the service's quota of calls");
    scene.cloud.set_faults([]).unwrap();
    new.ready().await;
    assert_eq!(old.ready().await, before);
}

#[tokio::test]
async fn a_lack_of_room_shows_at_once() {
    let scene = Scene::start().await;
    let (code, reason) = (Some(Code::ResourceExhausted), Some("QUOTA_EXCEEDED".into()));
    let hang = Fault { hang: true, ..Fault::on("CreateTractor") };
    scene.cloud.set_faults([Fault { code, reason, ..Fault::once("CreateTractor") }, hang]).unwrap();
    assert!(scene.apply("Tractor", "red", json!({})).await.not_ready("UpdateFailed").await.contains("EXHAUSTED"));
}

#[tokio::test]
async fn calls_that_hang_keep_no_other_project_waiting_and_the_metrics_name_the_limit() {
    let args = ["--listen", "127.0.0.1:0", "--api-requests", "1", "--calls-at-once", "2", "--call-timeout", "1h"];
    let mut scene = Setup::default().with_args(&args).start().await;
    let endpoint = Endpoint::of(&mut scene.manager).await;
    scene.cloud.set_faults([in_acme(Fault { hang: true, ..Fault::default() })]).unwrap();
    let mut stuck = Vec::new();
    for number in 0..5 {
        stuck.push(scene.apply("Tractor", &format!("t{number}"), json!({})).await);
    }
    endpoint.until("/metrics", 200, r#"krmgen_held_back{limit="service",service=""} 3"#).await;
    scene.apply("Pasture", "low", json!({"projectRef": {"external": "other"}})).await.ready().await;
    scene
        .cloud
        .saw(&[
            "GetTractor DEADLINE_EXCEEDED",
            "GetTractor DEADLINE_EXCEEDED",
            "GetPasture NOT_FOUND",
            "CreatePasture",
            "GetPasture",
        ])
        .await;

    // An edit that needs no call does not wait in line.
    stuck[4].annotate("mode", Some("pause")).await;
    endpoint.until("/metrics", 200, r#"krmgen_held_back{limit="service",service=""} 2"#).await;
}

#[tokio::test]
async fn far_more_objects_wait_for_slow_calls_at_once_than_a_connection_or_the_api_server_takes() {
    const OBJECTS: usize = 210;
    let args = ["--calls-at-once", "256", "--call-timeout", "1h"];
    let scene = Setup::default().with_args(&args).start().await;
    scene.cloud.set_faults([Fault { hang: true, ..Fault::on("GetPlot") }]).unwrap();
    for number in 0..OBJECTS {
        scene.apply("Plot", &format!("p{number}"), json!({})).await;
    }
    scene.cloud.wait_for(|calls| calls.len() == OBJECTS).await.unwrap();
    scene.apply("Tractor", "red", json!({})).await.ready().await;
}
