//! Other verbs.

use serde_json::{Value, json};
use tonic::Status;

use crate::life::Life;
use crate::store::{Store, mask, require, text};

fn users(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    require(request["school_id"] == "arts", "no such school")?;
    let name = text(&request["user_name"]);
    match method {
        "Campus/DescribeUser" => store.get(name),
        "Campus/RegisterUser" => {
            let spec = &request["user_spec"];
            let mut user = json!({"school_id": "arts", "name": spec["name"], "shell": spec["shell"]});
            user["disk"] = spec["disk_spec"].clone();
            user["disk"]["device"] = json!("sda");
            store.insert(text(&spec["name"]), user).and(Ok(json!({})))
        }
        "Campus/PatchUser" => {
            let mut user = store.get(name)?;
            for path in mask(request, &["shell", "diskSpec", "diskSpec.gigabytes", "diskSpec.image"])? {
                if path == "shell" {
                    user["shell"] = request["shell"].clone();
                }
                for field in ["gigabytes", "image"].into_iter().filter(|it| path == "diskSpec" || path.ends_with(it)) {
                    user["disk"][field] = request["disk_spec"][field].clone();
                }
            }
            store.replace(name, user).and(Ok(json!({})))
        }
        "Campus/RemoveUser" => store.remove(name),
        _ => Err(Status::unimplemented(method)),
    }
}

#[tokio::test]
async fn a_parent_and_a_name_in_a_wrapper_and_a_field_in_two_types() {
    let mut life = Life::start("CampusUser", users, "first").await;
    let row = |shell, size, image| json!({"shell": shell, "disk": {"gigabytes": size, "image": image}});
    let disk = json!({"gigabytes": 5, "image": "blank"});
    let spec = json!({"schoolRef": {"external": "arts"}, "shell": "sh", "diskSpec": disk});
    let status = life.create(spec, "RegisterUser", row("sh", 5, "blank")).await;
    assert_eq!(status["externalRef"], "schools/arts/users/first");
    assert_eq!(status["observedState"]["disk"]["device"], "sda");
    life.edit(json!({"shell": "zsh", "diskSpec": {"gigabytes": 9}}), "PatchUser", row("zsh", 9, "blank")).await;
    life.edit(json!({"diskSpec": {"image": "tools"}}), "PatchUser", row("zsh", 9, "tools")).await;
    life.drift(json!({"disk": {"gigabytes": 1}}), "PatchUser", row("zsh", 9, "tools")).await;
    life.delete("RemoveUser").await;
}

fn quotas(store: &mut Store, method: &str, request: &Value) -> Result<Value, Status> {
    let key = text(&request["key"]);
    match method {
        "Campus/GetQuota" => store.get(key),
        "Campus/SetQuota" => store.put(key, request.clone()).and(Ok(json!({}))),
        "Campus/RemoveQuota" => store.remove(key),
        _ => Err(Status::unimplemented(method)),
    }
}

#[tokio::test]
async fn one_method_that_creates_and_updates() {
    let mut life = Life::start("CampusQuota", quotas, "first").await;
    life.create(json!({"pages": 100}), "SetQuota", json!({"pages": 100})).await;
    life.edit(json!({"pages": 200}), "SetQuota", json!({"pages": 200})).await;
    life.drift(json!({"pages": 1}), "SetQuota", json!({"pages": 200})).await;
    life.delete("RemoveQuota").await;
}
