//! Resource names, with methods that stray from the standard ones.

use serde_json::{Value, json};
use tonic::Status;

use crate::life::Life;
use crate::secrets::{self, SECRET};
use crate::store::{Store, patched, require, text};

fn members(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let sent = &request["member"];
    let member = match method {
        "Members/GetMember" => store.get(text(&request["name"]))?,
        "Members/CreateMember" => {
            require(request["member_id"] != "", "the client picks the id")?;
            let name = format!("members/{}", text(&request["member_id"]));
            store.insert(&name, json!({"name": name, "coach": sent["coach"], "door_code": request["door_code"]}))?
        }
        "Members/UpdateMember" => {
            let name = text(&sent["name"]);
            store.replace(name, patched(store.get(name)?, sent, request, &["coach"])?)?
        }
        "Members/DeleteMember" => return store.remove(text(&request["name"])),
        _ => return Err(Status::unimplemented(method)),
    };
    Ok(json!({"member": member}))
}

#[tokio::test]
async fn wrapped_replies_and_a_secret_among_the_options() {
    let mut life = Life::start("GymMember", members, "members/first").await;
    let spec = json!({"coach": "Ann", "doorCode": secrets::reference()});
    secrets::provide_and_plan(&life, &spec, "doorCode").await;
    let row = |coach| json!({"coach": coach, "door_code": SECRET});
    life.create(spec, "CreateMember", row("Ann")).await;
    life.edit(json!({"coach": "Bo"}), "UpdateMember", row("Bo")).await;
    life.drift(json!({"coach": "Cy"}), "UpdateMember", row("Bo")).await;
    secrets::assert_hidden(&life).await;
    life.delete("DeleteMember").await;
}

fn mats(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let sent = &request["mat"];
    match method {
        "Mats/ListMats" => {
            let (page, next) = store.page(text(&request["page_token"]));
            Ok(json!({"mats": page, "next_page_token": next}))
        }
        "Mats/CreateMat" => {
            let name = format!("mats/{}", text(&request["mat_id"]));
            store.insert(&name, json!({"name": name, "width": sent["width"]}))
        }
        "Mats/UpdateMat" => {
            let name = text(&sent["name"]);
            store.replace(name, patched(store.get(name)?, sent, request, &["width"])?)
        }
        "Mats/DeleteMat" => store.remove(text(&request["name"])),
        _ => Err(Status::unimplemented(method)),
    }
}

#[tokio::test]
async fn a_list_with_pages_and_no_get() {
    let mut life = Life::start("GymMat", mats, "mats/first").await;
    for name in ["mats/a", "mats/b", "mats/c"] {
        life.server.store().insert(name, json!({"name": name})).unwrap();
    }
    let mat = |width| json!({"width": width});
    life.create(mat(60), "CreateMat", mat(60)).await;
    life.edit(mat(80), "UpdateMat", mat(80)).await;
    life.drift(mat(1), "UpdateMat", mat(80)).await;
    life.delete("DeleteMat").await;
}
