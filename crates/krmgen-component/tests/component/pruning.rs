//! Deleting the children that are no longer declared, and sparing all others.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ConfigMap;
use krmgen_component::{Guard, ObjectType, Static, Untyped, WhenAbsent, Workload};
use serde_json::{Value, json};

use crate::scaffolded::store;
use crate::stage::{INVENTORY, Stage, component, config_map, deployment, named};
use crate::store::Store;

struct AnyKind;
impl Static for AnyKind {
    type Object = Untyped;
}

#[tokio::test]
async fn dropped_children_go_last_first_after_a_restart_even_of_a_kind_that_is_not_mentioned() {
    let mut stage = Stage::new("dropped").await;
    let store = Store::new(stage.namespace);
    stage.run(stage.with_maps("Ready", &["a", "b"]).resource(store::Wrapper::wrap(store.clone()))).await;
    stage.restart();
    stage.take_writes();

    stage.run(stage.with_maps("Ready", &["a"])).await;
    let writes =
        ["PATCH configmaps/a", "DELETE stores/data", "DELETE configmaps/b", INVENTORY, "PATCH apps/app/status"];
    assert_eq!(stage.take_writes(), writes);
    assert_eq!(stage.maps().await, ["a"]);
    assert_eq!(stage.get(&store).await, None);
    stage.run(stage.with_maps("Ready", &["a"])).await;
    assert_eq!(stage.take_writes(), [""; 0]);
}

#[tokio::test]
async fn only_a_run_that_converges_prunes() {
    let stage = Stage::new("unconverged").await;
    let ns = stage.namespace;
    stage.run(stage.with_maps("Ready", &["a", "old"])).await;
    let kept = || stage.with_maps("Ready", &["a"]);
    let shut = ConfigMap::wrap(config_map(ns, "shut")).guard((), |()| Guard::Blocked(String::new()));
    for (reason, builder) in [
        ("Blocked", kept().resource(shut)),
        ("Error", stage.with_maps("Ready", &["a", "NOT-A-NAME"])),
        ("Error", stage.with_maps("Ready", &["a", ""])),
        ("Suspended", kept().suspended(true)),
        ("Creating", kept().resource(Deployment::wrap(deployment(ns)))),
    ] {
        assert_eq!(stage.run_all([builder]).await.is_err(), reason == "Error");
        assert_eq!(stage.condition().await["reason"], reason);
        assert_eq!(stage.maps().await, ["a", "old"], "{reason}");
    }
    stage.run(kept()).await;
    assert_eq!(stage.maps().await, ["a"]);
}

#[tokio::test]
async fn a_child_that_moves_to_another_component_stays() {
    let stage = Stage::new("moved").await;
    let (first, second) = (|names| stage.with_maps("First", names), |names| stage.with_maps("Second", names));
    stage.run_all([first(&["a", "b", "c"]), second(&["z"])]).await.unwrap();

    // To a later one, to an earlier one, and to one that applies nothing.
    stage.run_all([first(&["b", "c"]), second(&["z", "a"])]).await.unwrap();
    stage.run_all([first(&["b", "c", "z"]), second(&["a"])]).await.unwrap();
    stage.run_all([first(&["c", "z"]), second(&["a", "b"]).suspended(true)]).await.unwrap();

    // To one that has never run, and is skipped.
    let mut pass = stage.pass().await;
    pass.run(&first(&["z"]).build().unwrap()).await;
    pass.skip(&second(&["a", "b"]).build().unwrap());
    pass.skip(&stage.with_maps("Third", &["c"]).build().unwrap());
    pass.finish().await.unwrap();
    assert!(!stage.take_writes().iter().any(|write| write.starts_with("DELETE")));

    // They are now their new components' to prune.
    stage.run_all([first(&["z"]), second(&["a"]), stage.with_maps("Third", &[])]).await.unwrap();
    assert_eq!(stage.maps().await, ["a", "z"]);
    assert_eq!(stage.inventory().await["components"], json!(["First", "Second"]));
}

#[tokio::test]
async fn nothing_is_pruned_while_another_component_has_not_said_what_it_declares() {
    let mut stage = Stage::new("silent").await;
    stage.run_all([stage.with_maps("First", &["a", "b"]), stage.with_maps("Second", &["z"])]).await.unwrap();
    stage.restart();
    let first = || stage.with_maps("First", &["a"]);

    stage.run_all([first()]).await.unwrap();
    let waiting =
        "Every resource has converged; ConfigMap silent/b is not pruned until a pass also runs or skips Second";
    assert_eq!(stage.condition().await["message"], waiting);
    let with_rejected = [first(), stage.with_maps("Second", &["z"]), stage.with_maps("New", &["b", ""])];
    stage.run_all(with_rejected).await.unwrap_err();
    assert_eq!(stage.maps().await, ["a", "b", "z"]);

    let mut pass = stage.pass().await;
    pass.run(&first().build().unwrap()).await;
    pass.skip(&stage.with_maps("Second", &[]).build().unwrap());
    pass.finish().await.unwrap();
    assert_eq!(stage.maps().await, ["a", "z"]);
}

#[tokio::test]
async fn what_is_read_only_or_never_pruned_stays() {
    let stage = Stage::new("spared").await;
    let map = |name| ConfigMap::wrap(config_map(stage.namespace, name));
    let read = |name| map(name).read_only(WhenAbsent::Block);
    stage
        .run(stage.with_maps("Ready", &["dropped", "read", "read-by-other"]).resource(map("kept").never_pruned()))
        .await;
    let other = stage.with_maps("Other", &[]).resource(read("read-by-other"));
    stage.run_all([component().resource(read("read")), other]).await.unwrap();
    stage.run_all([component(), stage.with_maps("Other", &[])]).await.unwrap();
    assert_eq!(stage.maps().await, ["kept", "read", "read-by-other"]);
    assert_eq!(stage.inventory().await["children"], json!([]));
}

#[tokio::test]
async fn what_the_owner_does_not_control_or_never_applied_stays() {
    let stage = Stage::new("released").await;
    let map = |name| config_map(stage.namespace, name);
    let shut = ConfigMap::wrap(map("unapplied")).guard((), |()| Guard::Blocked(String::new()));
    stage.run(stage.with_maps("Ready", &["given", "orphan", "ours", "replaced"]).resource(shut)).await;
    let refer = async |name, references: &Value| {
        stage.handle(&map(name)).await.patch(&json!({"metadata": {"ownerReferences": references}})).await.unwrap();
    };
    let mut references = stage.get(&map("ours")).await.unwrap()["metadata"]["ownerReferences"].take();
    stage.create(&map("unapplied")).await;
    refer("unapplied", &references).await;
    references[0]["uid"] = "another".into();
    refer("given", &references).await;
    refer("orphan", &Value::Null).await;
    stage.handle(&map("replaced")).await.delete().await.unwrap();
    stage.create(&map("replaced")).await;

    stage.run(component()).await;
    assert_eq!(stage.maps().await, ["given", "orphan", "replaced", "unapplied"]);
    assert_eq!(stage.inventory().await["children"], json!([]));
}

#[tokio::test]
async fn a_pass_from_an_outdated_spec_prunes_nothing() {
    let mut stage = Stage::new("outdated").await;
    stage.run(stage.with_maps("Ready", &["a"])).await;
    let mut pass = stage.pass().await;
    pass.run(&component().build().unwrap()).await;
    stage.handle(&stage.owner).await.patch(&json!({"spec": {"size": 2}})).await.unwrap();
    pass.finish().await.unwrap();
    // The stage's copy of the owner is now behind, as a watch's can be.
    stage.run(component()).await;
    assert_eq!(stage.maps().await, ["a"]);

    stage.owner.metadata.generation = Some(2);
    stage.run(component()).await;
    assert_eq!(stage.maps().await, [""; 0]);
}

#[tokio::test]
async fn a_child_with_a_finalizer_is_deleted_once_and_reported_until_it_is_gone() {
    let stage = Stage::new("finalized").await;
    stage.run(stage.with_maps("Ready", &["a"])).await;
    let child = stage.handle(&config_map(stage.namespace, "a")).await;
    child.patch(&json!({"metadata": {"finalizers": ["example.com/hold"]}})).await.unwrap();
    stage.take_writes();
    for _ in 0..2 {
        stage.run_all([component()]).await.unwrap();
    }
    assert_eq!(stage.take_writes(), ["DELETE configmaps/a", "PATCH apps/app/status"]);
    assert_eq!(
        stage.condition().await["message"],
        "Every resource has converged; ConfigMap finalized/a is being pruned"
    );
    child.patch(&json!({"metadata": {"finalizers": null}})).await.unwrap();
    assert_eq!(stage.says(component()).await, "Healthy: Every resource has converged");
}

#[tokio::test]
async fn a_cluster_scoped_child_is_pruned_by_its_annotation() {
    let stage = Stage::new("unscoped").await;
    let [ours, given] = ["unscoped-ours", "unscoped-given"].map(|name| {
        let mut role =
            Untyped::new(ObjectType::cluster_scoped("rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles"));
        role.metadata.name = Some(name.to_owned());
        role
    });
    stage.run(component().resource(AnyKind::wrap(ours.clone())).resource(AnyKind::wrap(given.clone()))).await;
    let handover = json!({"metadata": {"annotations": {"owner.example.com/owner": "App unscoped/rival"}}});
    stage.handle(&given).await.patch(&handover).await.unwrap();
    stage.run(component()).await;
    assert_eq!(stage.get(&ours).await, None);
    assert!(stage.get(&given).await.is_some());
}

#[tokio::test]
async fn another_version_is_the_same_child_and_one_that_is_no_longer_served_hides_nothing() {
    let stage = Stage::new("versions").await;
    let shelf = |version: &str, name| {
        let mut shelf =
            Untyped::new(ObjectType::namespaced(&format!("vendor.example.com/{version}"), "Shelf", "shelves"));
        shelf.metadata = named(stage.namespace, name);
        shelf
    };
    let with = |version| component().resource(AnyKind::wrap(shelf(version, "a")));
    stage.run(with("v1")).await;
    stage.run(with("v2")).await;
    assert!(stage.get(&shelf("v1", "a")).await.is_some());

    let mut inventory = stage.inventory().await;
    inventory["children"][0]["apiVersion"] = "vendor.example.com/v1beta1".into();
    stage.set_inventory(Some(&inventory.to_string())).await;
    stage.run(component()).await;
    assert_eq!(stage.get(&shelf("v1", "a")).await, None);
}
