//! Long-running methods.

use std::time::Duration;

use serde_json::{Value, json};
use tonic::Code;

use crate::client::start_library;

fn shelf() -> Value {
    json!({"name": "shelves/sf"})
}

#[tokio::test]
async fn a_create_shows_as_creating_until_its_operation_finishes() {
    let (mock, client) = start_library().await;
    mock.hold_operations();
    let operation = client.create_shelf().await;
    assert_eq!(client.poll(&operation).await.unwrap()["done"], Value::Null);
    assert_eq!(client.ok("GetShelf", shelf()).await["state"], "CREATING");
    assert_eq!(client.code("DeleteShelf", shelf()).await, Code::Aborted);

    mock.release_operations();
    let response = json!({"@type": "type.googleapis.com/example.library.v1.Shelf", "name": "shelves/sf"});
    assert_eq!(client.poll(&operation).await.unwrap()["response"], response);
    assert_eq!(client.ok("GetShelf", shelf()).await["state"], "ACTIVE");
}

#[tokio::test]
async fn an_update_shows_only_once_it_has_finished() {
    let (mock, client) = start_library().await;
    mock.put("Shelf", "shelves/sf", json!({"theme": "space"})).unwrap();
    mock.hold_operations();
    client.ok("UpdateShelf", json!({"shelf": {"name": "shelves/sf", "theme": "time"}, "updateMask": "theme"})).await;
    assert_eq!(client.ok("GetShelf", shelf()).await["theme"], "space");
    mock.release_operations();
    assert_eq!(client.ok("GetShelf", shelf()).await["theme"], "time");
}

#[tokio::test]
async fn the_first_poll_finishes_an_operation() {
    let (_mock, client) = start_library().await;
    let operation = client.create_shelf().await;
    assert_eq!((&operation["name"], &operation["done"]), (&json!("shelves/sf/operations/1"), &Value::Null));
    assert_eq!(client.poll(&operation).await.unwrap()["done"], true);
    assert_eq!(client.poll(&json!({"name": "operations/none"})).await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
async fn an_operation_that_nobody_polls_finishes_by_itself() {
    let (mock, client) = start_library().await;
    client.create_shelf().await;
    let active = async {
        while mock.resource("shelves/sf").unwrap()["state"] != "ACTIVE" {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(Duration::from_mins(1), active).await.unwrap();
}

#[tokio::test]
async fn a_request_id_replays_the_first_operation() {
    let (_mock, client) = start_library().await;
    let create = |id: &str| json!({"shelfId": "sf", "shelf": {"theme": "space"}, "requestId": id});
    let finished = client.poll(&client.ok("CreateShelf", create("one")).await).await.unwrap();
    assert_eq!(client.ok("CreateShelf", create("one")).await, finished);
    assert_eq!(client.code("CreateShelf", create("two")).await, Code::AlreadyExists);
}

#[tokio::test]
async fn a_parent_with_children_is_deleted_only_by_force() {
    let (mock, client) = start_library().await;
    mock.put("Shelf", "shelves/sf", json!({})).unwrap();
    mock.put("Book", "shelves/sf2/books/emma", json!({})).unwrap();
    client.create_book("dune").await.unwrap();
    assert_eq!(client.code("DeleteShelf", shelf()).await, Code::FailedPrecondition);

    let operation = client.ok("DeleteShelf", json!({"name": "shelves/sf", "force": true})).await;
    let finished = client.poll(&operation).await.unwrap();
    assert_eq!(finished["response"]["@type"], "type.googleapis.com/google.protobuf.Empty");
    assert_eq!(mock.names(), ["shelves/sf2/books/emma"]);
}
