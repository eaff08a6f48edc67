//! Storing what components declare, on the owner.

use serde_json::json;

use crate::stage::{INVENTORY, Stage};

#[tokio::test]
async fn a_child_is_in_the_inventory_before_it_is_applied() {
    let mut stage = Stage::new("entered").await;
    let mut pass = stage.pass().await;
    pass.run(&stage.with_maps("Ready", &["a"]).build().unwrap()).await;
    // The operator dies before it finishes the pass.
    drop(pass);
    assert_eq!(stage.take_writes(), [INVENTORY, "PATCH configmaps/a"]);
    let child = json!({"apiVersion": "v1", "kind": "ConfigMap", "plural": "configmaps", "namespace": "entered",
        "name": "a", "components": ["Ready"]});
    let inventory = json!({"ownerUid": stage.owner.metadata.uid, "components": ["Ready"], "children": [child]});
    assert_eq!(stage.inventory().await, inventory);

    stage.restart();
    stage.run(stage.with_maps("Ready", &["b"])).await;
    assert_eq!(stage.maps().await, ["b"]);
}

#[tokio::test]
async fn children_from_before_the_inventory_enter_it_at_the_first_pass() {
    let mut stage = Stage::new("upgraded").await;
    stage.run(stage.with_maps("Ready", &["a", "b", "dropped-before"])).await;
    stage.set_inventory(None).await;
    stage.restart();
    stage.run(stage.with_maps("Ready", &["a", "b"])).await;
    stage.run(stage.with_maps("Ready", &["a"])).await;
    assert_eq!(stage.maps().await, ["a", "dropped-before"]);
}

#[tokio::test]
async fn a_missing_verb_is_an_error_that_names_it_and_loses_nothing() {
    let mut stage = Stage::new("verbs").await;
    stage.restart_with_verbs(&["get"], &["get", "create", "patch"]).await;
    let said = stage.says(stage.with_maps("Ready", &["a", "b"])).await;
    assert!(said.starts_with("Error: App verbs/app: cannot write its inventory, which takes `patch` on it"), "{said}");
    assert_eq!(stage.maps().await, [""; 0]);

    stage.restart_with_verbs(&["get", "patch"], &["get", "create", "patch"]).await;
    stage.run(stage.with_maps("Ready", &["a", "b"])).await;
    let failure = stage.run_all([stage.with_maps("Ready", &["a"])]).await.unwrap_err();
    let start = "ConfigMap verbs/b: it is no longer declared, and pruning it takes `get` and `delete` on configmaps";
    assert!(failure.starts_with(start), "{failure}");
    let condition = stage.condition().await;
    assert_eq!([&condition["reason"], &condition["status"], &condition["message"]], ["Error", "False", &failure]);

    stage.restart_with_verbs(&["get", "patch"], &["get", "create", "patch", "delete"]).await;
    stage.run(stage.with_maps("Ready", &["a"])).await;
    assert_eq!(stage.maps().await, ["a"]);
}

#[tokio::test]
async fn a_damaged_inventory_is_an_error_until_it_is_removed() {
    let stage = Stage::new("damaged").await;
    stage.set_inventory(Some("[1")).await;
    let said = stage.says(stage.with_maps("Ready", &["a"])).await;
    assert!(said.contains("its annotation owner.example.com/inventory is no inventory"), "{said}");
    assert_eq!(stage.take_writes(), ["PATCH apps/app/status"]);
    stage.set_inventory(None).await;
    stage.run(stage.with_maps("Ready", &["a"])).await;
    assert_eq!(stage.maps().await, ["a"]);
}

#[tokio::test]
async fn a_write_outlasts_an_edit_of_the_owner_but_does_not_overwrite_another_inventory() {
    let stage = Stage::new("raced").await;
    let (mut first, mut second) = (stage.pass().await, stage.pass().await);
    stage.handle(&stage.owner).await.patch(&json!({"metadata": {"labels": {"edited": "yes"}}})).await.unwrap();
    assert!(first.run(&stage.with_maps("Ready", &["a"]).build().unwrap()).await.reason.is_converged());
    let lost = second.run(&stage.with_maps("Ready", &["b"]).build().unwrap()).await.message;
    assert!(lost.contains("it changed while its inventory was being written"), "{lost}");
    assert_eq!(stage.maps().await, ["a"]);
    assert_eq!(stage.inventory().await["children"][0]["name"], "a");
}
