//! Third parties' imports, and validation rules.

use serde_json::{Value, json};
use tonic::Status;

use crate::life::Life;
use crate::store::{Store, require, text};

fn easels(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let easel = |id: &str| {
        require((3..=6).contains(&request["legs"].as_i64().unwrap_or_default()), "it would not stand")?;
        Ok::<_, Status>(json!({"id": id, "legs": request["legs"], "paint": request["paint"]}))
    };
    match method {
        "Easels/GetEasel" => store.get(text(&request["id"])),
        "Easels/CreateEasel" => {
            let id = store.new_id();
            store.insert(&id, easel(&id)?)
        }
        "Easels/UpdateEasel" => store.replace(text(&request["id"]), easel(text(&request["id"]))?),
        "Easels/DeleteEasel" => store.remove(text(&request["id"])),
        _ => Err(Status::unimplemented(method)),
    }
}

#[tokio::test]
async fn a_common_type_and_the_rules_of_a_request() {
    let mut life = Life::start("StudioEasel", easels, "7001").await;
    let mut wobbly = life.header.clone();
    wobbly["spec"] = json!({"legs": 2});
    let refusal = life.cluster.apply_value(&wobbly).await.err().unwrap().to_string();
    assert!(refusal.contains("spec.legs in body should be greater than or equal to 3"), "{refusal}");

    let easel = |legs, red| json!({"legs": legs, "paint": {"red": red}});
    life.create(easel(3, 0.5), "CreateEasel", easel(3, 0.5)).await;
    life.edit(easel(4, 0.25), "UpdateEasel", easel(4, 0.25)).await;
    life.drift(easel(4, 0.75), "UpdateEasel", easel(4, 0.25)).await;
    life.delete("DeleteEasel").await;
}
