//! An id beside an operation with states, and a version to echo.

use serde_json::{Value, json};
use tonic::Status;

use crate::life::Life;
use crate::store::{Store, next_version, text};

fn stations(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let id = if method == "Radio/CreateStation" { store.new_id() } else { text(&request["station_id"]).to_owned() };
    let station = |version| Some(json!({"id": id, "resource_version": version, "spec": request["spec"]}));
    let version = |store: &Store| next_version(&store.get(&id)?["resource_version"], &request["resource_version"]);
    let operation = match method {
        "Radio/GetStation" => return Ok(json!({"station": store.get(&id)?})),
        "Radio/CreateStation" => store.begin(&id, station(json!("1")))?,
        "Radio/UpdateStation" => store.begin(&id, station(version(store)?))?,
        "Radio/DeleteStation" => version(store).and_then(|_| store.begin(&id, None))?,
        "Radio/GetAsyncOperation" => store.poll(text(&request["async_operation_id"]))?,
        _ => return Err(Status::unimplemented(method)),
    };
    let (_, done, failure) = store.progress(&operation);
    let state = match failure {
        Some(_) => "STATE_FAILED",
        None if done => "STATE_FULFILLED",
        _ if method == "Radio/GetAsyncOperation" => "STATE_IN_PROGRESS",
        _ => "STATE_PENDING",
    };
    // Only the reply to a create has a field for the station's id.
    Ok(json!({"station_id": id, "async_operation": {"id": operation, "state": state, "failure_reason": failure}}))
}

#[tokio::test]
async fn an_id_beside_an_operation_and_a_version_to_echo() {
    let mut life = Life::start("RadioStation", stations, "7001").await;
    let row = |genre, version| json!({"resource_version": version, "spec": {"genre": genre, "kilohertz": 198}});
    let status = life.create(json!({"genre": "talk", "kilohertz": 198}), "CreateStation", row("talk", "1")).await;
    assert_eq!(status["externalRef"], "stations/7001");
    life.edit(json!({"genre": "jazz"}), "UpdateStation", row("jazz", "2")).await;
    life.drift(json!({"resource_version": "8", "spec": {"kilohertz": 1}}), "UpdateStation", row("jazz", "9")).await;
    life.delete("DeleteStation").await;
}

#[tokio::test]
async fn a_failed_operation_is_reported_and_tried_again() {
    Life::start("RadioStation", stations, "")
        .await
        .outlast_failures(json!({"genre": "talk"}), json!({"genre": "jazz"}))
        .await;
}
