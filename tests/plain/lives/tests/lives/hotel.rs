//! APIs with no operations.

use serde_json::{Value, json};
use tonic::Status;

use crate::life::Life;
use crate::secrets::{self, SECRET};
use crate::store::{Store, patched, require, text};

fn rooms(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let sent = &request["room"];
    let room = match method {
        "Rooms/GetRoom" => store.get(text(&request["id"]))?,
        "Rooms/CreateRoom" => {
            require(sent["id"] == "", "the service picks the id")?;
            let id = store.new_id();
            store.insert(&id, json!({"id": id, "view": sent["view"], "beds": sent["beds"]}))?
        }
        "Rooms/UpdateRoom" => {
            let id = text(&sent["id"]);
            store.replace(id, patched(store.get(id)?, sent, request, &["view", "beds"])?)?
        }
        "Rooms/DeleteRoom" => return store.remove(text(&request["id"])),
        _ => return Err(Status::unimplemented(method)),
    };
    Ok(json!({"room": room}))
}

#[tokio::test]
async fn wrapped_replies() {
    let mut life = Life::start("HotelRoom", rooms, "7001").await;
    let room = |beds| json!({"view": "sea", "beds": beds});
    assert_eq!(life.create(room(1), "CreateRoom", room(1)).await["externalRef"], "rooms/7001");
    life.edit(json!({"beds": 2}), "UpdateRoom", room(2)).await;
    life.drift(json!({"view": "yard"}), "UpdateRoom", room(2)).await;
    life.delete("DeleteRoom").await;
}

fn safes(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let name = text(request.pointer("/safe/name").unwrap_or(&request["name"]));
    let safe = |password: &Value| json!({"name": name, "guest": request["safe"]["guest"], "password": password});
    match method {
        "Safes/GetSafe" => store.get(name),
        "Safes/CreateSafe" => store.insert(name, safe(&request["password"])),
        "Safes/UpdateSafe" => store.replace(name, safe(&store.get(name)?["password"])),
        "Safes/DeleteSafe" => store.remove(name),
        _ => Err(Status::unimplemented(method)),
    }
}

#[tokio::test]
async fn a_password_in_the_create_request() {
    let mut life = Life::start("HotelSafe", safes, "first").await;
    let spec = json!({"guest": "Ann", "password": secrets::reference()});
    secrets::provide_and_plan(&life, &spec, "password").await;
    let row = |guest| json!({"guest": guest, "password": SECRET});
    life.create(spec, "CreateSafe", row("Ann")).await;
    life.edit(json!({"guest": "Bo"}), "UpdateSafe", row("Bo")).await;
    life.drift(json!({"guest": "Cy"}), "UpdateSafe", row("Bo")).await;
    secrets::assert_hidden(&life).await;
    life.delete("DeleteSafe").await;
}

fn towels(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let id = if method == "Towels/CreateTowel" { store.new_id() } else { text(&request["towel_id"]).to_owned() };
    let towel = json!({"id": id, "colour": request["colour"]});
    match method {
        "Towels/ListTowels" => {
            let (page, next) = store.page(text(&request["cursor"]));
            Ok(json!({"towels": page, "next_cursor": next}))
        }
        "Towels/CreateTowel" => store.insert(&id, towel),
        "Towels/UpdateTowel" => store.replace(&id, towel),
        "Towels/DeleteTowel" => store.remove(&id),
        _ => Err(Status::unimplemented(method)),
    }
}

#[tokio::test]
async fn a_list_with_pages_and_no_get() {
    let mut life = Life::start("HotelTowel", towels, "7001").await;
    let towel = |colour| json!({"colour": colour});
    // These fill the first page, and look just like the object's.
    for id in ["1", "2", "3"] {
        life.server.store().insert(id, json!({"id": id, "colour": "red"})).unwrap();
    }
    assert_eq!(life.create(towel("red"), "CreateTowel", towel("red")).await["externalRef"], "towels/7001");
    life.edit(towel("blue"), "UpdateTowel", towel("blue")).await;
    life.drift(towel("grey"), "UpdateTowel", towel("blue")).await;
    life.delete("DeleteTowel").await;
}

fn bars(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let (path, sent) = (text(&request["path"]), &request["bar"]);
    match method {
        "Bars/GetBar" => store.get(path),
        "Bars/CreateBar" => {
            require(request["parent"] == "" && request["id"] != "", "a bar has an id, and no parent")?;
            let path = format!("bars/{}", text(&request["id"]));
            store.insert(&path, json!({"path": path, "name": sent["name"], "stools": sent["stools"]}))
        }
        "Bars/UpdateBar" => store.replace(path, patched(store.get(path)?, sent, request, &["name", "stools"])?),
        "Bars/DeleteBar" => store.remove(path),
        _ => Err(Status::unimplemented(method)),
    }
}

#[tokio::test]
async fn a_path_and_a_display_name() {
    let mut life = Life::start("HotelBar", bars, "bars/first").await;
    let bar = |name| json!({"name": name, "stools": 8});
    assert_eq!(life.create(bar("The Anchor"), "CreateBar", bar("The Anchor")).await["externalRef"], "bars/first");
    life.edit(json!({"name": "The Crown"}), "UpdateBar", bar("The Crown")).await;
    life.drift(json!({"name": "Closed"}), "UpdateBar", bar("The Crown")).await;
    life.delete("DeleteBar").await;
}

/// JSON has a 64-bit number as a string.
fn bookings(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let sent = &request["booking"];
    match method {
        "Bookings/GetBooking" => store.get(text(&request["id"])),
        "Bookings/CreateBooking" => {
            require(sent["id"] == "0", "the service picks the id")?;
            let id = store.new_id();
            store.insert(&id, json!({"id": id, "nights": sent["nights"]}))
        }
        "Bookings/UpdateBooking" => store.replace(text(&sent["id"]), sent.clone()),
        "Bookings/DeleteBooking" => store.remove(text(&request["id"])),
        _ => Err(Status::unimplemented(method)),
    }
}

#[tokio::test]
async fn a_numeric_id() {
    let mut life = Life::start("HotelBooking", bookings, "7001").await;
    let booking = |nights| json!({"nights": nights});
    assert_eq!(life.create(booking(2), "CreateBooking", booking(2)).await["externalRef"], "bookings/7001");
    life.edit(booking(3), "UpdateBooking", booking(3)).await;
    life.drift(booking(9), "UpdateBooking", booking(3)).await;
    life.delete("DeleteBooking").await;
}
