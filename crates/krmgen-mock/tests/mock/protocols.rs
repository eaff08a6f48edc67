//! What the protos ask of a request, the styles of update, and operations of an API's own.

use krmgen_definition::Definition;
use krmgen_mock::{Code, Fault, Mock, Options};
use serde_json::Value::Null;
use serde_json::{Value, json};

use crate::apis::{api, crane, method, rack, write_crane};
use crate::client::{Client, ROUTING, start};
use crate::http_client::Http;

const NAME: &str = "projects/p/zones/z/cranes/big";
const ZONE: &str = "/yard/v2/projects/p/zones/z";

async fn yard(change: impl FnOnce(&mut Definition)) -> (Mock, Client) {
    let mut kind = crane();
    change(&mut kind);
    start(api([kind]), Options::default()).await
}

async fn update(mock: &Mock, verb: &str, body: Value) -> Value {
    mock.ok(&format!("{verb} {ZONE}/cranes/big"), body).await
}

fn stored() -> Value {
    json!({"name": "big", "colour": "red", "height": 9, "drivers": ["ann"], "notes": {"a": "1", "b": "2"}, "volts": 5,
        "settings": {"speed": 3, "lit": true}, "hook": {"metal": "iron"}, "extras": {"x": {"y": 1.5, "z": 2.5}}})
}

#[tokio::test]
async fn a_patch_with_no_mask_changes_only_what_it_holds() {
    let (mock, _) = yard(|_| {}).await;
    mock.put("Crane", NAME, stored()).unwrap();
    assert_eq!(update(&mock, "PATCH", json!({})).await, stored());
    let patch = json!({"height": 0, "drivers": [], "notes": {"a": null, "c": "3"}, "litres": 7,
        "settings": {"lit": false}, "hook": null, "extras": {"x": {"y": null}}});
    let patched = json!({"name": "big", "colour": "red", "notes": {"b": "2", "c": "3"}, "litres": 7,
        "settings": {"speed": 3}, "extras": {"x": {"z": 2.5}}});
    assert_eq!(update(&mock, "PATCH", patch).await, patched);
}

#[tokio::test]
async fn a_put_replaces_everything() {
    let (mock, _) = yard(|kind| kind.methods.update = Some(write_crane("PutCrane"))).await;
    mock.put("Crane", NAME, stored()).unwrap();
    assert_eq!(update(&mock, "PUT", json!({"height": 1})).await, json!({"name": "big", "height": 1}));
}

#[tokio::test]
async fn a_patch_replaces_everything_where_the_service_transcodes_it_and_over_grpc() {
    let (mock, _) = yard(|kind| kind.protocol.methods.clear()).await;
    mock.put("Crane", NAME, stored()).unwrap();
    assert_eq!(update(&mock, "PATCH", json!({"height": 1})).await, json!({"name": "big", "height": 1}));

    let (mock, client) = yard(|_| {}).await;
    mock.put("Crane", NAME, stored()).unwrap();
    let request = json!({"project": "p", "zone": "z", "crane": "big", "resource": {"height": 1}});
    let replaced = client.send("PatchCrane", request, &[(ROUTING, "project=p&zone=z&crane=big")]).await;
    assert_eq!(replaced.unwrap(), json!({"name": "big", "height": 1}));
}

#[tokio::test]
async fn a_setters_own_token_is_not_the_resources() {
    let (mock, _) = yard(|kind| {
        kind.etag = Some("colour".into());
        kind.protocol.methods.get_mut("yard.v2.Cranes.PatchCrane").unwrap().token = Some("hook.metal".into());
    })
    .await;
    mock.put("Crane", NAME, json!({})).unwrap();
    let read = mock.resource(NAME).unwrap();
    let error = mock.error(&format!("PATCH {ZONE}/cranes/big"), json!({"hook": {"metal": read["colour"]}})).await;
    assert!(error.starts_with("409 ABORTED: the hook.metal is stale"), "{error}");
    assert_ne!(update(&mock, "PATCH", json!({"hook": read["hook"]})).await["hook"], read["hook"]);
}

#[tokio::test]
async fn a_definition_cannot_fill_a_field_that_the_request_lacks() {
    let mut kind = crane();
    kind.methods.get = write_crane("GetCrane");
    let error = Mock::start(api([kind]), Options::default()).await.err().unwrap();
    assert!(error.to_string().contains("lack yard.v2.CraneRequest.resource"), "{error}");
}

#[tokio::test]
async fn a_token_may_be_a_number_inside_a_message() {
    let (mock, _) = yard(|kind| kind.etag = Some("settings.version".into())).await;
    mock.put("Crane", NAME, json!({})).unwrap();
    let patch = json!({"settings": {"version": "1", "speed": 2}});
    assert_eq!(update(&mock, "PATCH", patch.clone()).await["settings"], json!({"version": "2", "speed": 2}));
    let error = mock.error(&format!("PATCH {ZONE}/cranes/big"), patch).await;
    assert!(error.starts_with("409 ABORTED: the settings.version is stale"), "{error}");
}

#[tokio::test]
async fn required_fields_are_those_of_the_protos_at_any_depth() {
    let (mock, _) = yard(|_| {}).await;
    let create = format!("POST {ZONE}/cranes");
    let error = mock.error(&create, json!({"name": "big", "hook": {"tonnes": 1}})).await;
    assert_eq!(error, "400 INVALID_ARGUMENT: resource.hook.metal: a value is required");
    let error = mock.error(&format!("{create}?permit.urgent=true"), json!({"name": "big"})).await;
    assert_eq!(error, "400 INVALID_ARGUMENT: permit.issuer: a value is required");

    mock.ok(&format!("{create}?permit.issuer=me&permit.state=2&permit.days=1&permit.days=4"), json!({"name": "big"}))
        .await;
    assert_eq!(mock.calls()[2].request["permit"], json!({"issuer": "me", "state": "PENDING", "days": [1, 4]}));
}

#[tokio::test]
async fn config_can_say_that_the_protos_are_wrong_to_require_a_field() {
    let rules = serde_json::from_value(json!({"hook.metal": {"wronglyRequired": true}})).unwrap();
    let (mock, _) = yard(|kind| kind.rules = rules).await;
    mock.ok(&format!("POST {ZONE}/cranes"), json!({"name": "big", "hook": {"tonnes": 1}})).await;
    assert_eq!(mock.names(), [NAME]);
}

#[tokio::test]
async fn a_request_over_grpc_must_fit_a_url_template_whatever_the_definition_says() {
    let mut wrong = rack();
    wrong.identity.forms[0].pattern = "racks/{rack}".parse().unwrap();
    let (mock, client) = start(api([wrong]), Options::default()).await;
    mock.put("Rack", "racks/steel", json!({})).unwrap();
    let status = client.send("GetRack", json!({"name": "racks/steel"}), &[(ROUTING, "name=racks/steel")]).await;
    assert_eq!(status.unwrap_err().message(), "name: the request must fit /v1/{name=shelves/*}");
}

#[tokio::test]
async fn a_resource_with_no_create_is_not_made_up_unless_it_exists_by_itself() {
    for (exists_by_itself, status) in [(false, 404), (true, 200)] {
        let (mock, _) =
            yard(|kind| (kind.methods.create, kind.methods.exists_by_itself) = (None, exists_by_itself)).await;
        assert_eq!(mock.http(&format!("GET {ZONE}/cranes/big"), Null).await.status, status);
        assert_eq!(mock.http(&format!("PATCH {ZONE}/cranes/small"), json!({})).await.status, status);
    }
}

#[tokio::test]
async fn an_operation_of_the_apis_own_is_polled_in_its_zone() {
    let (mock, _) = yard(|_| {}).await;
    let task = mock.ok(&format!("POST {ZONE}/cranes"), json!({"name": "big"})).await;
    let name = task["name"].as_str().unwrap();
    assert!(name.starts_with("operation-") && task["state"] == "PENDING", "{task}");
    assert_eq!(mock.http(&format!("GET /yard/v2/projects/p/zones/other/tasks/{name}"), Null).await.status, 404);
    let done = json!({"name": name, "state": "DONE", "targetLink": format!("https://yard.example.com/v1/{NAME}")});
    assert_eq!(mock.get(&format!("{ZONE}/tasks/{name}")).await, done);
    assert_eq!(mock.calls()[2].name.as_deref(), Some(NAME));
}

#[tokio::test]
async fn it_tells_of_a_failure_wherever_its_type_has_a_place() {
    let (mock, _) = yard(|_| {}).await;
    let fault =
        Fault { operation_code: Some(Code::ResourceExhausted), message: Some("full".into()), ..Fault::default() };
    mock.set_faults([fault]).unwrap();
    let task = mock.ok(&format!("POST {ZONE}/cranes"), json!({"name": "big"})).await;
    let failed = mock.get(&format!("{ZONE}/tasks/{}", task["name"].as_str().unwrap())).await;
    assert_eq!(failed["error"], json!({"errors": [{"code": "RESOURCE_EXHAUSTED", "message": "full"}]}));
    assert_eq!((&failed["httpCode"], &failed["status"]), (&json!(429), &json!({"code": 8, "message": "full"})));
    assert_eq!((&failed["state"], mock.names().len()), (&json!("DONE"), 0));
}

#[tokio::test]
async fn a_reply_may_hold_it_in_a_field_or_hold_only_its_name() {
    let (mock, _) = yard(|kind| {
        kind.methods.create.as_mut().unwrap().name = "yard.v2.Cranes.OrderCrane".into();
        kind.protocol.operation.as_mut().unwrap().poll.name = "yard.v2.Cranes.WatchTask".into();
    })
    .await;
    let receipt = mock.ok(&format!("POST {ZONE}/cranes:order"), json!({"name": "big"})).await;
    let task = &mock.get(&format!("{ZONE}/tasks/{}:watch", receipt["taskId"].as_str().unwrap())).await["task"];
    assert_eq!((&task["name"], &task["state"]), (&receipt["taskId"], &json!("DONE")));
}

#[tokio::test]
async fn a_bare_name_is_polled_under_its_location() {
    let (mock, client) = yard(|kind| {
        let rules = kind.protocol.operation.as_mut().unwrap();
        rules.poll = method("GetNamedTask", json!({"name": "operation"}));
        rules.name_form = Some("projects/{project}/locations/{zone}/tasks/{task}".parse().unwrap());
    })
    .await;
    let task = mock.ok(&format!("POST {ZONE}/cranes"), json!({"name": "big"})).await;
    let bare = task["name"].as_str().unwrap();
    let poll = async |name: String| client.call("GetNamedTask", json!({ "name": name })).await.map_err(|e| e.code());
    assert_eq!(poll(bare.to_owned()).await, Err(tonic::Code::InvalidArgument));
    assert_eq!(poll(format!("projects/p/locations/other/tasks/{bare}")).await, Err(tonic::Code::NotFound));
    assert_eq!(poll(format!("projects/p/locations/z/tasks/{bare}")).await.unwrap()["state"], "DONE");
}

#[tokio::test]
async fn a_standard_operation_is_served_under_its_apis_version() {
    let (mock, _) =
        yard(|kind| (kind.methods.create, kind.protocol.operation) = (Some(write_crane("RaiseCrane")), None)).await;
    let operation = mock.ok(&format!("POST {ZONE}/cranes:raise"), json!({"crane": "big", "resource": {}})).await;
    assert_eq!(mock.get(&format!("/yard/v2/{}", operation["name"].as_str().unwrap())).await["done"], true);
}
