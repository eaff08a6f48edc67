//! What many objects cost: calls and writes, drift checks by List, restarts and shards.

use krmgen_mock::{Call, Code, Fault, Mock};
use krmgen_testkit::{Manager, Object};
use serde_json::{Value, json};

use crate::scene::{Calls, MANAGER, Scene, Setup, Waits, condition, manifest};

const PLOTS: usize = 12;

fn plot(number: usize) -> String {
    format!("projects/acme/plots/p{number}")
}

/// Settled objects under one parent, and a manager that has just started with these arguments.
async fn settled(args: &[&str]) -> (Scene, Vec<Object>) {
    let mut scene = Scene::start().await;
    let mut plots = Vec::new();
    for number in 0..PLOTS {
        plots.push(scene.apply("Plot", &format!("p{number}"), json!({"crop": "oats"})).await);
    }
    for plot in &plots {
        plot.ready().await;
    }
    scene.manager.stop().await.unwrap();
    scene.cloud.take_calls();
    scene.manager = start(&scene, args);
    (scene, plots)
}

fn start(scene: &Scene, args: &[&str]) -> Manager {
    let command = Manager::command(MANAGER, scene.cluster, &scene.cloud.url()).env("RUST_LOG", "krmgen_runtime=debug");
    command.args(["--namespace", scene.namespace.name()]).args(args).start().unwrap()
}

async fn versions(objects: &[Object]) -> Vec<Value> {
    let mut versions = Vec::new();
    for object in objects {
        versions.push(object.get().await.unwrap().unwrap()["metadata"]["resourceVersion"].take());
    }
    versions
}

/// The calls from now until there have been so many Lists.
async fn rounds(cloud: &Mock, count: usize) -> Vec<Call> {
    cloud
        .wait_for(|calls| calls.iter().filter(|call| call.short_method() == "ListPlots").count() >= count)
        .await
        .unwrap();
    cloud.take_calls()
}

fn others(calls: &[Call]) -> Vec<String> {
    let others = calls.iter().filter(|call| call.short_method() != "ListPlots");
    let mut lines: Vec<_> =
        others.map(|call| format!("{} {}", call.short_method(), call.name.as_deref().unwrap())).collect();
    lines.sort();
    lines
}

#[tokio::test]
async fn a_drift_pass_is_one_list_writes_nothing_and_wakes_only_what_differs() {
    let (mut scene, plots) = settled(&["--resync", "300ms"]).await;
    scene.manager.wait_for_log(&format!("count={PLOTS} doubtful=0")).await.unwrap();
    scene.cloud.take_calls();
    let before = versions(&plots).await;
    assert_eq!(others(&rounds(&scene.cloud, 3).await), [""; 0]);
    assert_eq!(versions(&plots).await, before);

    scene.cloud.edit(&plot(1), |plot| plot["crop"] = "weeds".into()).unwrap();
    scene.cloud.remove(&plot(2)).unwrap();
    scene.cloud.edit(&plot(3), |plot| plot["bushels"] = 40.into()).unwrap();
    plots[3].wait_for("its yield", |plot| plot["status"]["observedState"]["bushels"] == 40).await.unwrap();
    scene.cloud.wait_for(|calls| others(calls).len() >= 7).await.unwrap();
    let call = |method: &str, number| format!("{method}Plot {}", plot(number));
    let expected = [("Create", 2), ("Get", 1), ("Get", 1), ("Get", 2), ("Get", 2), ("Get", 3), ("Update", 1)];
    assert_eq!(others(&scene.cloud.take_calls()), expected.map(|(method, number)| call(method, number)));
    assert_eq!(versions(&plots[4..]).await, before[4..]);
}

#[tokio::test]
async fn absence_from_a_list_proves_nothing_and_a_list_that_is_denied_gives_way_to_gets() {
    let (mut scene, plots) = settled(&["--resync", "300ms"]).await;
    let before = versions(&plots).await;
    for fault in [
        Fault { code: Some(Code::PermissionDenied), ..Fault::on("ListPlots") },
        Fault { page_size: Some(1), empty_pages: true, ..Fault::on("ListPlots") },
    ] {
        scene.cloud.set_faults([fault]).unwrap();
        scene.manager.restart().await.unwrap();
        scene.cloud.take_calls();
        let gets = |calls: &[Call]| calls.iter().filter(|call| call.name == Some(plot(9))).count();
        let calls = scene.cloud.wait_for(|calls| gets(calls) >= 3).await.unwrap();
        assert!(calls.iter().all(|call| !call.write));
    }
    assert_eq!(versions(&plots).await, before);
}

#[tokio::test]
async fn an_empty_value_is_checked_by_a_get_now_and_then_since_a_list_may_hide_its_field() {
    let (scene, plots) = settled(&["--resync", "300ms"]).await;
    plots[0].change(json!({"crop": ""})).await;
    scene.cloud.take_calls();
    let mut gets = others(&rounds(&scene.cloud, 8).await);
    gets.dedup();
    assert_eq!(gets, [format!("GetPlot {}", plot(0))]);
}

#[tokio::test]
async fn after_a_restart_settled_objects_wait_and_edited_ones_do_not() {
    let (mut scene, plots) = settled(&["--resync", "100000h"]).await;
    scene.manager.wait_for_log("watching FarmPlot").await.unwrap();
    scene.manager.stop().await.unwrap();
    plots[0].edit(json!({"crop": "rye"})).await;
    // A label raises no generation, and shows only in the time of the write, which is to the second.
    let written_later = |plot: &Value| {
        let writes = plot["metadata"]["managedFields"].as_array().unwrap().iter();
        let is_label = |write: &&Value| write["fieldsV1"]["f:metadata"]["f:labels"].is_object();
        let (label, rest): (Vec<_>, Vec<_>) = writes.partition(is_label);
        rest.iter().all(|write| write["time"].as_str() < label[0]["time"].as_str())
    };
    for attempt in 0.. {
        plots[1].patch(&json!({"metadata": {"labels": {"team": format!("t{attempt}")}}})).await.unwrap();
        if written_later(&plots[1].get().await.unwrap().unwrap()) {
            break;
        }
    }
    scene.manager.restart().await.unwrap();
    scene.cloud.wait_for(|calls| calls.len() >= 6).await.unwrap();
    scene.apply("Pasture", "last", json!({})).await.ready().await;
    let mut touched: Vec<_> = scene.cloud.take_calls().into_iter().filter_map(|call| call.name).collect();
    touched.sort();
    touched.dedup();
    assert_eq!(touched, ["projects/acme/pastures/last".to_owned(), plot(0), plot(1)]);
}

#[tokio::test]
async fn a_create_takes_two_writes_to_the_object_and_more_only_where_it_has_more_to_remember() {
    let scene = Scene::start().await;
    let unreadable = json!({"ignitionCode": {"value": "a"}});
    let (quick, slow) =
        (("Barn", "one", json!({"location": "north"}), 2), ("Barn", "slow", json!({"location": "north"}), 3));
    let pending = Fault { name: Some("*/slow".into()), operation_polls: Some(2), ..Fault::on("CreateBarn") };
    scene.cloud.set_faults([pending]).unwrap();
    // The service names an egg, so both copies of the record tell of its create, before the call and after it.
    let egg = ("Egg", "one", json!({}), 4);
    for (kind, name, spec, expected) in
        [("Plot", "one", json!({}), 2), quick, slow, ("Tractor", "one", unreadable, 3), egg]
    {
        let (plural, namespace) = (format!("farm{}s", kind.to_lowercase()), scene.namespace.name());
        let version = scene.namespace.get().await.unwrap().unwrap()["metadata"]["resourceVersion"].take();
        let object = scene.given(kind, name, spec).await;
        object.events_until("UpToDate").await;
        let url = format!(
            "/apis/farm.example.com/v1alpha1/namespaces/{namespace}/{plural}?watch=true&timeoutSeconds=1&resourceVersion={}\
             &fieldSelector=metadata.name={name}",
            version.as_str().unwrap()
        );
        let history =
            tokio::process::Command::from(scene.cluster.kubectl()).args(["get", "--raw", &url]).output().await;
        let history = String::from_utf8(history.unwrap().stdout).unwrap();
        assert_eq!(history.matches(r#"{"type":"MODIFIED""#).count(), expected, "{kind}: {history}");
    }
}

#[tokio::test]
async fn each_object_has_one_shard_and_a_resource_one_owner_across_them() {
    let mut scene = Setup::default().with_args(&["--selector", "half=a", "--leader-elect"]).start().await;
    let mut other = start(&scene, &["--selector", "half!=a", "--leader-elect", "--threads", "2"]);
    let labelled = |name: &str, id: &str, half: &str| {
        let mut plot = manifest("Plot", name, json!({"resourceID": id}));
        plot["metadata"]["labels"] = json!({"half": half});
        plot
    };
    let first = scene.apply_manifest(labelled("first", "p1", "a")).await;
    first.ready().await;
    let second = scene.apply_manifest(labelled("second", "p2", "b")).await;
    second.ready().await;
    assert_eq!(scene.cloud.take_calls().len(), 6);

    let rival = scene.apply_manifest(labelled("rival", "p1", "b")).await;
    assert!(rival.not_ready("ManagementConflict").await.contains("/first;"));
    scene.manager.kill().await.unwrap();
    first.edit(json!({"crop": "rye"})).await;
    second.change(json!({"crop": "oats"})).await;
    rival.remove().await;
    scene.cloud.saw(&["GetPlot", "UpdatePlot crop", "GetPlot"]).await;

    first.patch(&json!({"metadata": {"labels": {"half": "b"}}})).await.unwrap();
    assert_eq!(condition(&first.ready().await, "Ready")["reason"], "UpToDate");
    other.ensure_running().unwrap();
}
