//! Flattened requests, and an operation that holds the id.

use serde_json::{Value, json};
use tonic::Status;

use crate::life::Life;
use crate::store::{Store, patched, require, text};

fn routes(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let id = text(&request["route_id"]);
    let task = match method {
        "RouteService/Get" => return store.get(id),
        "RouteService/Create" => {
            require(request["company_id"] == "blue-line", "no such company")?;
            let (id, mut route) = (store.new_id(), request.clone());
            route["id"] = json!(id);
            store.begin(&id, Some(route))?
        }
        "RouteService/Update" => {
            store.begin(id, Some(patched(store.get(id)?, request, request, &["name", "crossings"])?))?
        }
        "RouteService/Delete" => store.begin(id, None)?,
        "TaskService/Get" => store.poll(text(&request["task_id"]))?,
        _ => return Err(Status::unimplemented(method)),
    };
    let (route, done, failure) = store.progress(&task);
    Ok(json!({"id": task, "done": done, "route_id": route, "error": failure}))
}

#[tokio::test]
async fn flattened_requests_and_an_operation_that_holds_the_id() {
    let mut life = Life::start("FerryRoute", routes, "7001").await;
    let row = |crossings| json!({"company_id": "blue-line", "name": "Isles", "crossings": crossings});
    let status =
        life.create(json!({"companyId": "blue-line", "name": "Isles", "crossings": 4}), "Create", row(4)).await;
    assert_eq!(status["externalRef"], "routes/7001");
    life.edit(json!({"crossings": 6}), "Update", row(6)).await;
    life.drift(json!({"name": "Other"}), "Update", row(6)).await;
    life.edit(json!({"crossings": null}), "Update", row(0)).await;
    life.delete("Delete").await;
}

#[tokio::test]
async fn a_failed_operation_is_reported_and_tried_again() {
    Life::start("FerryRoute", routes, "")
        .await
        .outlast_failures(json!({"companyId": "blue-line", "crossings": 4}), json!({"crossings": 5}))
        .await;
}
