//! Irregular kinds.

use krmgen_definition::{Absence, Definition, IdSource, Mask, SoftDelete, UpdateRoute};
use krmgen_mock::{Mock, Options, Switches, project_number};
use serde_json::{Value, json};
use tonic::Code;

use crate::apis::{animal, api, method};
use crate::client::{Client, ROUTING, start};

const PATTERN: &str = "projects/{project}/animals/{animal}";
const REX: &str = "projects/p/animals/rex";

async fn zoo(change: impl FnOnce(&mut Definition)) -> (Mock, Client) {
    let mut definition = animal(PATTERN);
    change(&mut definition);
    start(api([definition]), Options::default()).await
}

fn rex() -> Value {
    json!({"name": REX})
}

fn create(animal: &Value) -> Value {
    json!({"parent": "projects/p", "animalId": "rex", "animal": animal})
}

fn update(mask: &str, mut animal: Value) -> Value {
    animal["name"] = REX.into();
    json!({"animal": animal, "updateMask": mask})
}

#[tokio::test]
async fn a_singleton_exists_from_its_first_use() {
    let mut mascot = animal("projects/{project}/mascot");
    (mascot.methods.create, mascot.methods.delete) = (None, None);
    mascot.methods.exists_by_itself = true;
    let (_mock, client) = start(api([mascot]), Options::default()).await;
    assert_eq!(client.ok("GetAnimal", json!({"name": "projects/a/mascot"})).await["state"], "STATE_READY");
    let request = json!({"animal": {"name": "projects/b/mascot", "nickName": "Bo"}, "updateMask": "nickName"});
    assert_eq!(client.ok("UpdateAnimal", request).await["nickName"], "Bo");
}

#[tokio::test]
async fn assigned_ids_are_distinct_and_do_not_depend_on_other_creates() {
    let mut runs = Vec::new();
    for nick_names in [["a", "a", "b"], ["b", "a", "a"]] {
        let (mock, client) = zoo(|kind| kind.identity.id = IdSource::Server).await;
        for nick_name in nick_names {
            let created =
                client.ok("CreateAnimal", json!({"parent": "projects/p", "animal": {"nickName": nick_name}})).await;
            assert_eq!(created["name"].as_str(), mock.calls().pop().unwrap().name.as_deref());
        }
        runs.push(mock.names().iter().map(|name| mock.resource(name)).collect::<Vec<_>>());
    }
    assert_eq!(runs[0].len(), 3);
    assert_eq!(runs[0], runs[1]);
}

#[tokio::test]
async fn the_id_may_be_in_the_body_and_the_name_in_parts() {
    let (mock, client) = zoo(|kind| {
        kind.methods.create = Some(method("CreateAnimal", json!({"parent": "parent", "animal": "body"})));
        kind.methods.get = method("FindAnimal", json!({"project": {"variable": "project"}, "animal": "id"}));
    })
    .await;
    for name in ["tom", REX] {
        client.ok("CreateAnimal", json!({"parent": "projects/p", "animal": {"name": name}})).await;
    }
    assert_eq!(mock.names(), [REX, "projects/p/animals/tom"]);
    assert_eq!(client.ok("FindAnimal", json!({"project": "p", "animal": "rex"})).await["name"], REX);
}

#[tokio::test]
async fn a_request_that_is_the_resource_creates_it_and_then_replaces_it() {
    let (mock, client) = zoo(|kind| {
        kind.methods.create = Some(method("PutAnimal", json!({"": "body"})));
        kind.methods.update.clone_from(&kind.methods.create);
    })
    .await;
    let old = client.ok("PutAnimal", json!({"name": REX, "cage": 4, "diet": {"food": "hay", "vetCode": "x"}})).await;
    let new = client.ok("PutAnimal", json!({"name": REX, "pond": "east", "diet": {"food": "oats"}})).await;
    assert_eq!((&new["cage"], &new["pond"], &new["nickName"]), (&Value::Null, &json!("east"), &Value::Null));
    assert_eq!(new["uid"].as_str().unwrap(), old["uid"]);
    assert_eq!(mock.resource(REX).unwrap()["diet"], json!({"food": "oats", "vetCode": "x"}));
}

#[tokio::test]
async fn masks_must_be_spelt_as_the_kind_says() {
    let camel = Mask {
        camel_case: true,
        prefix: "animal.".into(),
        descend: vec!["diet".into()],
        one_at_a_time: true,
        ..Mask::default()
    };
    let bad_for_camel = ["nickName", "animal.nick_name", "animal.diet", "animal.nickName,animal.diet.meals", ""];
    for (mask, good, bad) in [
        (Mask::default(), ["nick_name,diet", "*"], ["nickName", "diet.vetCode", "animal.diet", "diet,,tags", ""]),
        (camel, ["animal.nickName", "animal.diet.meals"], bad_for_camel),
    ] {
        let (_mock, client) = zoo(|kind| {
            kind.methods.mask = mask;
            kind.methods.update = Some(method("UpdateAnimal", json!({"animal": "body", "paths": "mask"})));
        })
        .await;
        client.ok("CreateAnimal", create(&json!({}))).await;
        for paths in good {
            assert_eq!(
                client.code("UpdateAnimal", json!({"animal": rex(), "paths": paths})).await,
                Code::Ok,
                "{paths}"
            );
        }
        for paths in bad {
            assert_eq!(client.violations("UpdateAnimal", json!({"animal": rex(), "paths": paths})).await, ["paths"]);
        }
    }
}

#[tokio::test]
async fn nested_rules_hold_where_their_parent_is_set_and_in_the_mask() {
    let (mock, client) = zoo(|_| {}).await;
    let bad = create(&json!({"diet": {}, "treats": [{"food": "figs"}, {}]}));
    assert_eq!(client.violations("CreateAnimal", bad).await, ["animal.diet.food", "animal.treats.food"]);
    mock.put("Animal", REX, json!({"tags": ["a", "b"], "diet": {"vetCode": "x"}})).unwrap();
    assert_eq!(client.code("UpdateAnimal", update("tags", json!({"tags": ["b", "a"]}))).await, Code::Ok);
    assert_eq!(client.violations("UpdateAnimal", update("diet", json!({"diet": {}}))).await, ["animal.diet.food"]);
    let changed = update("diet", json!({"diet": {"food": "hay", "vetCode": "y"}}));
    assert_eq!(client.violations("UpdateAnimal", changed).await, ["animal.diet.vet_code"]);
}

#[tokio::test]
async fn a_routed_field_changes_only_through_its_method() {
    let (mock, client) = zoo(|kind| {
        let method = method("SetDiet", json!({"name": "name", "diet": {"field": "diet"}}));
        kind.methods.routes = vec![UpdateRoute { fields: vec!["diet".into()], method, sets: None }];
    })
    .await;
    client.ok("CreateAnimal", create(&json!({"nickName": "Rex"}))).await;
    assert_eq!(client.violations("UpdateAnimal", update("diet", json!({}))).await, ["update_mask"]);
    client.ok("SetDiet", json!({"name": REX, "diet": {"food": "hay"}})).await;
    let stored = mock.resource(REX).unwrap();
    assert_eq!((&stored["diet"], &stored["nickName"]), (&json!({"food": "hay"}), &json!("Rex")));
}

#[tokio::test]
async fn a_soft_delete_leaves_a_tombstone_until_undelete() {
    let (_mock, client) = zoo(|kind| {
        let undelete = Some(method("UndeleteAnimal", json!({"name": "name"})));
        kind.methods.soft_delete =
            Some(SoftDelete { field: "state".into(), values: vec!["STATE_DELETED".into()], undelete });
    })
    .await;
    client.ok("CreateAnimal", create(&json!({}))).await;
    assert_eq!(client.code("DeleteAnimal", json!({"name": REX, "etag": "stale"})).await, Code::Aborted);
    client.ok("DeleteAnimal", rex()).await;
    assert_eq!(client.ok("GetAnimal", rex()).await["state"], "STATE_DELETED");
    assert_eq!(client.ok("ListAnimals", json!({"parent": "projects/p"})).await, json!({}));
    assert_eq!(
        client.ok("ListAnimals", json!({"parent": "projects/p", "showDeleted": true})).await["animals"][0]["name"],
        REX
    );
    assert_eq!(client.code("CreateAnimal", create(&json!({}))).await, Code::AlreadyExists);
    assert_eq!(client.code("UpdateAnimal", update("nickName", json!({}))).await, Code::FailedPrecondition);
    assert_eq!(client.code("DeleteAnimal", rex()).await, Code::NotFound);
    assert_eq!(client.ok("UndeleteAnimal", rex()).await["state"], "STATE_READY");
    assert_eq!(client.code("UndeleteAnimal", rex()).await, Code::AlreadyExists);
}

#[tokio::test]
async fn absence_has_the_code_that_the_kind_names() {
    let absence = Absence { code: krmgen_mock::Code::PermissionDenied, message: Some("or it is gone".into()) };
    let (_mock, client) = zoo(|kind| kind.methods.absent = vec![absence]).await;
    for method in ["GetAnimal", "DeleteAnimal"] {
        let status = client.call(method, rex()).await.unwrap_err();
        assert_eq!(
            (status.code(), status.message()),
            (Code::PermissionDenied, "projects/p/animals/rex: or it is gone")
        );
    }
}

#[tokio::test]
async fn validate_only_and_allow_missing_are_obeyed() {
    let (mock, client) = zoo(|_| {}).await;
    let trial = json!({"parent": "projects/p", "animalId": "rex", "animal": {}, "validateOnly": true});
    assert_eq!(client.ok("CreateAnimal", trial).await["name"], REX);
    client.ok("DeleteAnimal", json!({"name": REX, "allowMissing": true})).await;
    assert!(mock.names().is_empty());
    client.ok("UpdateAnimal", json!({"animal": rex(), "allowMissing": true})).await;
    assert_eq!(mock.names(), [REX]);
}

#[tokio::test]
async fn kinds_that_share_methods_are_told_apart_by_name() {
    let mut wild = animal("folders/{folder}/animals/{animal}");
    wild.identity.id = IdSource::Server;
    let (_mock, client) = start(api([animal(PATTERN), wild]), Options::default()).await;
    assert_eq!(client.code("CreateAnimal", json!({"parent": "projects/p", "animal": {}})).await, Code::InvalidArgument);
    let created = client.ok("CreateAnimal", json!({"parent": "folders/f", "animal": {}})).await;
    assert_eq!(client.ok("ListAnimals", json!({"parent": "folders/f"})).await, json!({"animals": [created]}));
}

#[tokio::test]
async fn operations_may_have_a_poll_method_of_their_own() {
    let (_mock, client) = zoo(|kind| {
        kind.methods.create =
            Some(method("OrderAnimal", json!({"parent": "parent", "animal_id": "id", "animal": "body"})));
        kind.protocol.operation.get_or_insert_default().poll.name = "zoo.v1.Zoo.GetOrder".into();
    })
    .await;
    let operation = client.ok("OrderAnimal", create(&json!({}))).await;
    assert_eq!(client.ok("GetOrder", json!({"name": operation["name"]})).await["response"]["name"], REX);
}

#[tokio::test]
async fn explicit_routing_replaces_the_http_path() {
    let (mock, client) = zoo(|kind| kind.methods.get = method("GetRoutedAnimal", json!({"name": "name"}))).await;
    mock.put("Animal", REX, json!({})).unwrap();
    for (header, accepted) in [
        ("animal=rex&home=projects%2Fp", true),
        ("home=projects/p", false),
        ("animal=rex&home=projects/p/animals/rex", false),
        ("name=projects/p/animals/rex", false),
    ] {
        assert_eq!(client.send("GetRoutedAnimal", rex(), &[(ROUTING, header)]).await.is_ok(), accepted, "{header}");
    }
}

#[tokio::test]
async fn project_numbers_are_answered_and_accepted() {
    let switches = Switches { project_numbers: true, ..Switches::default() };
    let (mock, client) = start(api([animal(PATTERN)]), Options { switches, ..Options::default() }).await;
    let numbered = |id: &str| json!(format!("projects/{}/animals/{id}", project_number("p")));
    let created = client.ok("CreateAnimal", create(&json!({"friend": "projects/p/animals/tom"}))).await;
    assert_eq!((&created["name"], &created["friend"]), (&numbered("rex"), &numbered("tom")));
    client
        .ok(
            "UpdateAnimal",
            json!({"animal": {"name": numbered("rex"), "friend": numbered("bo")}, "updateMask": "friend"}),
        )
        .await;
    assert_eq!(mock.resource(REX).unwrap()["friend"], "projects/p/animals/bo");
}
