//! A resource of `metadata`, `spec` and `status`.

use serde_json::{Value, json};
use tonic::Status;

use crate::life::Life;
use crate::store::{Store, next_version, require, text};

const NOON: &str = "2020-01-01T12:00:00Z";

fn trees(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let (sent, mut tree) = (&request["metadata"], request.clone());
    tree["metadata"]["created_at"] = json!(NOON);
    tree["status"] = json!({"rings": 3});
    let operation = match method {
        "TreeService/Get" => return store.get(text(&request["id"])),
        "TreeService/Create" => {
            require(sent["id"] == "" && sent["resource_version"] == "0", "the service picks the id and the version")?;
            let id = store.new_id();
            (tree["metadata"]["id"], tree["metadata"]["resource_version"]) = (json!(id), json!("1"));
            store.begin(&id, Some(tree))?
        }
        "TreeService/Update" => {
            let stored = &store.get(text(&sent["id"]))?["metadata"];
            require(sent["parent_id"] == stored["parent_id"], "a tree cannot move")?;
            tree["metadata"]["resource_version"] =
                next_version(&stored["resource_version"], &sent["resource_version"])?;
            store.begin(text(&sent["id"]), Some(tree))?
        }
        "TreeService/Delete" => store.begin(text(&request["id"]), None)?,
        "OperationService/Get" => store.poll(text(&request["id"]))?,
        _ => return Err(Status::unimplemented(method)),
    };
    let (tree, done, failure) = store.progress(&operation);
    let (time, status) = done.then(|| (NOON, json!({"code": failure.map_or(0, |_| 9), "message": failure}))).unzip();
    Ok(json!({"id": operation, "resource_id": tree, "finished_at": time, "status": status}))
}

#[tokio::test]
async fn metadata_spec_and_status() {
    let mut life = Life::start("OrchardTree", trees, "7001").await;
    let row = |height, version| {
        let metadata = json!({"parent_id": "north", "name": "Old", "resource_version": version});
        json!({"metadata": metadata, "spec": {"fruit": "pear", "height": height}})
    };
    let spec = json!({"parentId": "north", "name": "Old", "fruit": "pear", "height": 2});
    let status = life.create(spec, "Create", row(2, "1")).await;
    assert_eq!(status["externalRef"], "trees/7001");
    assert_eq!(status["observedState"], json!({"metadata": {"createdAt": NOON}, "status": {"rings": 3}}));
    life.edit(json!({"height": 5}), "Update", row(5, "2")).await;
    life.drift(json!({"metadata": {"name": "New", "resource_version": "8"}}), "Update", row(5, "9")).await;
    life.delete("Delete").await;
}

#[tokio::test]
async fn a_failed_operation_is_reported_and_tried_again() {
    Life::start("OrchardTree", trees, "").await.outlast_failures(json!({"height": 1}), json!({"height": 2})).await;
}
