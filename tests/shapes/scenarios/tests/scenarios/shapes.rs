//! Resources that lack a method, or are named in another way.

use krmgen_mock::{Code, Fault};
use serde_json::{Value, json};

use crate::scene::{BARN, Calls, Scene, Waits, fail_once};

const PASTURE: &str = "projects/acme/pastures/low";

fn stall_spec() -> Value {
    json!({"barnRef": {"external": BARN}, "bedding": "straw"})
}

#[tokio::test]
async fn a_singleton_is_created_by_an_update_and_deleted_by_releasing_it() {
    let scene = Scene::start().await;
    let settings = scene.apply("Settings", "any", json!({"farmName": "Hilltop"})).await;
    assert_eq!(settings.ready().await["status"]["externalRef"], "projects/acme/settings");
    scene.cloud.saw(&["GetSettings", "UpdateSettings title", "GetSettings"]).await;
    settings.remove().await;
    scene.cloud.saw(&[]).await;
    assert_eq!(scene.cloud.resource("projects/acme/settings").unwrap()["title"], "Hilltop");
}

#[tokio::test]
async fn the_id_can_go_in_the_body_and_with_no_update_an_edit_blocks() {
    let scene = Scene::start().await;
    let stall = scene.apply("Stall", "one", stall_spec()).await;
    stall.ready().await;
    let calls = scene.cloud.saw_writes(&["CreateStall"]).await;
    assert_eq!(calls[0].request, json!({"parent": BARN, "stall": {"stallId": "one", "bedding": "straw"}}));

    stall.edit(json!({"bedding": "sand"})).await;
    let message = stall.not_ready("UpdateFailed").await;
    assert!(message.contains("spec.bedding"), "{message}");
    stall.change(json!({"bedding": "straw"})).await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn the_request_can_be_the_resource_and_with_no_delete_it_is_released() {
    let scene = Scene::start().await;
    let feed = scene.apply("Feed", "oats", json!({"grain": "oats"})).await;
    feed.ready().await;
    let calls = scene.cloud.saw(&["GetFeed NOT_FOUND", "CreateFeed", "GetFeed"]).await;
    assert_eq!(calls[0].request, json!({"feed": "projects/acme/feeds/oats"}));
    assert_eq!(calls[1].request, json!({"name": "projects/acme/feeds/oats", "grain": "oats"}));

    feed.remove().await;
    scene.cloud.saw(&[]).await;
    feed.events_until("Deleted: Successfully deleted; the resource is kept, since the service has no method").await;
}

#[tokio::test]
async fn a_server_assigned_id_is_remembered_in_status_and_can_be_adopted() {
    let mut scene = Scene::start().await;
    let cow = scene.apply("Animal", "daisy", json!({"earTag": "T1"})).await;
    let object = cow.ready().await;
    scene.cloud.saw(&["ListAnimals", "CreateAnimal", "GetAnimal"]).await;
    assert_eq!(scene.cloud.names(), [object["status"]["externalRef"].as_str().unwrap()]);
    assert_eq!(object["spec"], json!({"earTag": "T1"}));

    scene.manager.restart().await.unwrap();
    cow.change(json!({"weight": 600})).await;
    scene.cloud.saw(&["GetAnimal", "UpdateAnimal animal.weight", "GetAnimal"]).await;
    cow.remove().await;
    scene.cloud.saw(&["GetAnimal", "DeleteAnimal"]).await;

    let adopted = scene.apply("Animal", "bella", json!({"earTag": "T2", "resourceID": "42"})).await;
    let message = adopted.not_ready("UpdateFailed").await;
    assert!(message.contains("projects/acme/animals/42 does not exist"), "{message}");
    scene.cloud.put("FarmAnimal", "projects/acme/animals/42", json!({"earTag": "T2"})).unwrap();
    adopted.ready().await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_server_assigned_id_is_found_by_a_list_when_the_reply_is_lost() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmAnimal", "projects/acme/animals/1", json!({"earTag": "other"})).unwrap();
    scene.cloud.set_faults([Fault { after_commit: true, ..fail_once("CreateAnimal", Code::Unavailable) }]).unwrap();
    let object = scene.apply("Animal", "daisy", json!({"earTag": "T1"})).await.ready().await;
    scene.cloud.saw(&["ListAnimals", "CreateAnimal UNAVAILABLE", "ListAnimals", "GetAnimal"]).await;
    assert_eq!(scene.cloud.resource(object["status"]["externalRef"].as_str().unwrap()).unwrap()["earTag"], "T1");
}

#[tokio::test]
async fn the_parent_in_the_spec_picks_among_several_patterns() {
    let scene = Scene::start().await;
    for (field, parent) in
        [("projectRef", "projects/p"), ("folderRef", "folders/1"), ("organizationRef", "organizations/2")]
    {
        let pasture = scene.apply("Pasture", "low", json!({field: {"external": parent}})).await;
        assert_eq!(pasture.ready().await["status"]["externalRef"], format!("{parent}/pastures/low"));
        assert_eq!(scene.cloud.saw_writes(&["CreatePasture"]).await[0].request["parent"], parent);
        pasture.remove().await;
        scene.cloud.saw(&["GetPasture", "DeletePasture"]).await;
    }
    let both = json!({"projectRef": {"external": "p"}, "folderRef": {"external": "folders/1"}});
    let message = scene.apply("Pasture", "low", both).await.not_ready("UpdateFailed").await;
    assert!(message.contains("spec.folderRef and spec.projectRef cannot be given together"), "{message}");
    scene.cloud.saw(&[]).await;
}

#[tokio::test]
async fn an_update_with_no_mask_sends_the_whole_resource() {
    let scene = Scene::start().await;
    scene.consent().await;
    scene.cloud.put("FarmPasture", PASTURE, json!({"grass": "rye", "hectares": 4})).unwrap();
    scene.apply("Pasture", "low", json!({"hectares": 5})).await.ready().await;
    let calls = scene.cloud.saw(&["GetPasture", "UpdatePasture", "GetPasture"]).await;
    assert_eq!(calls[1].request, json!({"pasture": {"name": PASTURE, "grass": "rye", "hectares": 5}}));
}

#[tokio::test]
async fn a_soft_deleted_resource_is_undeleted_and_its_tombstone_counts_as_deleted() {
    let scene = Scene::start().await;
    scene.given("Pasture", "low", json!({"hectares": 4})).await.remove().await;
    scene.cloud.saw(&["GetPasture", "DeletePasture"]).await;
    assert!(scene.cloud.resource(PASTURE).unwrap()["deleteTime"].is_string());

    let pasture = scene.apply("Pasture", "low", json!({"hectares": 5})).await;
    pasture.ready().await;
    scene.cloud.saw(&["GetPasture", "UndeletePasture", "GetPasture", "UpdatePasture", "GetPasture"]).await;
    assert_eq!(scene.cloud.resource(PASTURE).unwrap(), json!({"name": PASTURE, "grass": "default", "hectares": 5}));

    scene.cloud.edit(PASTURE, |pasture| pasture["deleteTime"] = "2025-02-01T00:00:00Z".into()).unwrap();
    pasture.remove().await;
    scene.cloud.saw(&["GetPasture"]).await;
}

#[tokio::test]
async fn with_no_undelete_a_tombstone_reserves_the_name() {
    let scene = Scene::start().await;
    scene.given("Stall", "one", stall_spec()).await.remove().await;
    scene.cloud.take_calls();
    let stall = scene.apply("Stall", "one", stall_spec()).await;
    let message = stall.not_ready("UpdateFailed").await;
    assert!(message.contains("its name is reserved"), "{message}");
    stall.remove().await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_request_level_spec_field_goes_in_the_create_and_never_causes_an_update() {
    let scene = Scene::start().await;
    let barn = scene.apply("Barn", "big", json!({"location": "north", "skipInspection": true})).await;
    barn.ready().await;
    let request =
        json!({"parent": "projects/acme/locations/north", "barnId": "big", "barn": {}, "skipInspection": true});
    assert_eq!(scene.cloud.saw_writes(&["CreateBarn"]).await[0].request, request);
    barn.change(json!({"skipInspection": false})).await;
    scene.cloud.saw(&["GetBarn"]).await;
}
