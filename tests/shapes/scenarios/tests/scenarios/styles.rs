//! APIs in the style of a Discovery document: updates with no mask, over HTTP, and operations of their own.

use krmgen_mock::{Api, Code, Fault};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, ReflectMessage, Value};
use serde_json::json;
use shapes_manager::KINDS;

use crate::scene::{Calls, Scene, Setup, Waits, farm_api};

const HEDGE: &str = "projects/acme/zones/east/hedges/long";
const SIGN: &str = "projects/acme/signs/gate";

/// The API as it is once each message has gained a string called `novelty`, and each enum a value `NOVEL`. It is
/// edited as a dynamic message, which keeps the HTTP bindings.
fn newer_api() -> Api {
    fn add(holder: &mut DynamicMessage, list: &str, member: &serde_json::Value) {
        let field = holder.descriptor().get_field_by_name(list).unwrap();
        let member = DynamicMessage::deserialize(field.kind().as_message().unwrap().clone(), member).unwrap();
        holder.get_field_mut(&field).as_list_mut().unwrap().push(Value::Message(member));
    }
    fn members<'a>(
        holder: &'a mut DynamicMessage,
        list: &str,
    ) -> impl Iterator<Item = &'a mut DynamicMessage> + use<'a> {
        holder.get_field_by_name_mut(list).unwrap().as_list_mut().unwrap().iter_mut().filter_map(Value::as_message_mut)
    }
    fn name(message: &DynamicMessage) -> String {
        message.get_field_by_name("name").unwrap().as_str().unwrap().to_owned()
    }
    fn extend(message: &mut DynamicMessage) {
        add(message, "field", &json!({"name": "novelty", "number": 99, "type": "TYPE_STRING"}));
        members(message, "enum_type").for_each(|known| add(known, "value", &json!({"name": "NOVEL", "number": 99})));
        members(message, "nested_type").filter(|nested| !name(nested).ends_with("Entry")).for_each(extend);
    }
    let set = DescriptorPool::global().get_message_by_name("google.protobuf.FileDescriptorSet").unwrap();
    let mut set = DynamicMessage::decode(set, KINDS[0].descriptors()).unwrap();
    for file in members(&mut set, "file")
        .filter(|file| name(file).ends_with("/hedge.proto") || name(file).ends_with("/sign.proto"))
    {
        members(file, "message_type").for_each(extend);
    }
    farm_api(&set.encode_to_vec())
}

async fn over_http(api: Option<Api>) -> Scene {
    Setup { api, ..Setup::default() }.with_args(&["--transport", "rest"]).start().await
}

/// Without its token, which each write changes.
fn stored(scene: &Scene, name: &str) -> serde_json::Value {
    let mut resource = scene.cloud.resource(name).unwrap();
    resource.as_object_mut().unwrap().retain(|field, _| field != "etag" && field != "fingerprint");
    resource
}

#[tokio::test]
async fn a_put_keeps_fields_and_enum_names_newer_than_the_protos_and_can_clear_a_list() {
    let scene = over_http(Some(newer_api())).await;
    scene.consent().await;
    let existing =
        json!({"material": "NOVEL", "lines": ["Eggs"], "post": {"height": 1, "novelty": "in"}, "novelty": "top"});
    scene.cloud.put("FarmSign", SIGN, existing).unwrap();
    let sign = scene.apply("Sign", "gate", json!({"lines": ["Eggs"], "post": {"height": 2}})).await;
    sign.ready().await;
    let update = scene.cloud.saw_writes(&["UpdateSign"]).await.remove(0);
    assert!(update.url.unwrap().starts_with("PUT /farm/v1/projects/acme/signs/gate"));
    let mut expected = json!({"name": "gate", "material": "NOVEL", "lines": ["Eggs"], "post": {"height": 2, "novelty": "in"}, "novelty": "top"});
    assert_eq!(stored(&scene, SIGN), expected);

    sign.change(json!({"lines": []})).await;
    scene.cloud.saw_writes(&["UpdateSign"]).await;
    expected.as_object_mut().unwrap().remove("lines");
    assert_eq!(stored(&scene, SIGN), expected);
}

#[tokio::test]
async fn a_merge_patch_keeps_fields_and_enum_names_newer_than_the_protos() {
    let scene = over_http(Some(newer_api())).await;
    scene.consent().await;
    let existing = json!({"shrub": "NOVEL", "trim": {"height": 1, "novelty": "in"}, "novelty": "top"});
    scene.cloud.put("FarmHedge", HEDGE, existing).unwrap();
    scene.apply("Hedge", "long", json!({"zone": "east", "trim": {"height": 2}})).await.ready().await;
    let update = scene.cloud.saw_writes(&["Patch"]).await.remove(0);
    assert!(update.url.unwrap().starts_with("PATCH /farm/v1/projects/acme/zones/east/hedges/long"));
    let expected = json!({"name": "long", "shrub": "NOVEL", "trim": {"height": 2, "novelty": "in"}, "novelty": "top"});
    assert_eq!(stored(&scene, HEDGE), expected);
}

#[tokio::test]
async fn a_merge_patch_clears_a_list_a_key_a_number_and_a_message() {
    let scene = over_http(None).await;
    let spec = json!({"zone": "east", "shrub": "HOLLY", "length": 9, "birds": ["wren"], "notes": {"a": "1", "b": "2"},
        "trim": {"height": 1, "width": 2}});
    let hedge = scene.given("Hedge", "long", spec).await;
    hedge.change(json!({"length": 0, "birds": [], "notes": {"a": null}, "trim": {"width": 0}})).await;
    scene.cloud.saw_writes(&["Patch"]).await;
    let expected = json!({"name": "long", "shrub": "HOLLY", "notes": {"b": "2"}, "trim": {"height": 1}});
    assert_eq!(stored(&scene, HEDGE), expected);

    hedge.change(json!({"notes": null, "trim": null})).await;
    scene.cloud.saw_writes(&["Patch"]).await;
    assert_eq!(stored(&scene, HEDGE), json!({"name": "long", "shrub": "HOLLY"}));
}

#[tokio::test]
async fn a_patch_carries_the_fingerprint_of_the_last_read() {
    let scene = over_http(None).await;
    let hedge = scene.given("Hedge", "long", json!({"zone": "east", "length": 1})).await;
    scene.cloud.edit(HEDGE, |hedge| hedge["birds"] = json!(["wren"])).unwrap();
    let fingerprint = scene.cloud.resource(HEDGE).unwrap()["fingerprint"].take();
    hedge.change(json!({"length": 2})).await;
    let patch = scene.cloud.saw_writes(&["Patch"]).await.remove(0);
    assert!(fingerprint.is_string());
    assert_eq!(patch.request["hedgeResource"]["fingerprint"], fingerprint);
}

#[tokio::test]
async fn an_operation_of_the_apis_own_is_polled_in_its_zone_to_its_end_and_its_errors_are_told() {
    let scene = over_http(None).await;
    let failure = Fault {
        operation_code: Some(Code::FailedPrecondition),
        message: Some("the ground is frozen".into()),
        operation_polls: Some(1),
        ..Fault::on("Insert")
    };
    scene.cloud.set_faults([failure]).unwrap();
    let hedge = scene.apply("Hedge", "long", json!({"zone": "east"})).await;
    let is_told =
        |object: &serde_json::Value| object["status"]["conditions"].to_string().contains("the ground is frozen");
    hedge.wait_for("the operation's error", is_told).await.unwrap();
    let calls = scene.cloud.calls();
    let polls: Vec<_> = calls.iter().filter(|call| call.short_method() == "GetChore").collect();
    assert!(polls.len() >= 2, "{calls:#?}");
    for poll in polls {
        assert!(poll.url.as_ref().unwrap().starts_with("GET /farm/v1/projects/acme/zones/east/chores/operation-"));
    }

    scene.cloud.set_faults([]).unwrap();
    hedge.change(json!({"length": 2})).await;
    assert_eq!(scene.cloud.names(), [HEDGE]);
}
