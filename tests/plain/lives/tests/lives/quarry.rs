//! An id that only an operation's metadata holds.

use serde_json::{Value, json};
use tonic::Status;

use crate::life::Life;
use crate::store::{Store, patched, text};

fn pits(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let id = text(&request["pit_id"]);
    let operation = match method {
        "PitService/Get" => return store.get(id),
        "PitService/Create" => {
            let id = store.new_id();
            store.begin(&id, Some(json!({"id": id, "stone": request["stone"], "depth": request["depth"]})))?
        }
        "PitService/Update" => store.begin(id, Some(patched(store.get(id)?, request, request, &["depth"])?))?,
        "PitService/Delete" => store.begin(id, None)?,
        "OperationService/Get" => store.poll(text(&request["operation_id"]))?,
        _ => return Err(Status::unimplemented(method)),
    };
    let (pit, done, failure) = store.progress(&operation);
    let metadata = json!({"@type": "type.googleapis.com/quarry.v1.CreatePitMetadata", "pit_id": pit});
    let (metadata, error) =
        (store.creates(&operation).then_some(metadata), failure.map(|it| json!({"code": 9, "message": it})));
    Ok(json!({"id": operation, "done": done, "metadata": metadata, "error": error}))
}

#[tokio::test]
async fn an_id_in_the_metadata_of_an_operation() {
    let mut life = Life::start("QuarryPit", pits, "7001").await;
    let pit = |depth| json!({"stone": "slate", "depth": depth});
    assert_eq!(life.create(pit(10), "Create", pit(10)).await["externalRef"], "pits/7001");
    life.edit(json!({"depth": 20}), "Update", pit(20)).await;
    life.drift(json!({"depth": 1}), "Update", pit(20)).await;
    life.delete("Delete").await;
}

#[tokio::test]
async fn a_failed_operation_is_reported_and_tried_again() {
    Life::start("QuarryPit", pits, "").await.outlast_failures(json!({"depth": 1}), json!({"depth": 2})).await;
}
