//! The hooks of `services/farm/src/feed/hooks.rs`.

use krmgen_mock::{Api, Code, Fault};
use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{FieldDescriptorProto, FileDescriptorSet};
use serde_json::json;
use shapes_manager::KINDS;

use crate::scene::{Calls, Scene, Setup, Waits, fail_once, farm_api};

const FEED: &str = "projects/acme/feeds/oats";

/// The API as it is once each of its messages, nested ones too, has gained a string called `novelty`.
fn newer_api() -> Api {
    let mut novelty = FieldDescriptorProto { name: Some("novelty".into()), number: Some(99), ..Default::default() };
    novelty.set_type(Type::String);
    novelty.set_label(Label::Optional);
    let mut set = FileDescriptorSet::decode(KINDS[0].descriptors()).unwrap();
    let files = set.file.iter_mut().filter(|file| file.package() == "example.farm.v1");
    for message in files.flat_map(|file| &mut file.message_type) {
        message.field.push(novelty.clone());
        let nested = message.nested_type.iter_mut().filter(|nested| !nested.name().ends_with("Entry"));
        nested.for_each(|nested| nested.field.push(novelty.clone()));
    }
    farm_api(&set.encode_to_vec())
}

#[tokio::test]
async fn after_read_and_normalize_hide_differences_of_spelling() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmFeed", FEED, json!({"grain": "oats", "supplier": "Mill (verified)"})).unwrap();
    scene.apply("Feed", "oats", json!({"grain": "OATS", "supplier": "Mill"})).await.ready().await;
    scene.cloud.saw(&["GetFeed"]).await;
}

#[tokio::test]
async fn a_guard_blocks_a_write_and_send_edits_one() {
    let scene = Scene::start().await;
    let feed = scene.given("Feed", "oats", json!({"siloTonnes": 10})).await;
    feed.edit(json!({"siloTonnes": 5})).await;
    assert_eq!(feed.not_ready("UpdateFailed").await, "Update call failed: spec.siloTonnes cannot shrink below 10");
    feed.change(json!({"siloTonnes": 20})).await;
    assert_eq!(scene.cloud.saw_writes(&["UpdateFeed siloTonnes"]).await[0].request["reason"], "declared");
}

#[tokio::test]
async fn classify_turns_an_error_into_an_absence() {
    let scene = Scene::start().await;
    let absence = Fault { message: Some("no such feed".into()), ..fail_once("GetFeed", Code::InvalidArgument) };
    scene.cloud.set_faults([fail_once("GetFeed", Code::InvalidArgument), absence]).unwrap();
    scene.apply("Feed", "oats", json!({})).await.ready().await;
    scene.cloud.saw(&["GetFeed INVALID_ARGUMENT", "GetFeed INVALID_ARGUMENT", "CreateFeed", "GetFeed"]).await;
}

#[tokio::test]
async fn fields_newer_than_the_protos_survive_an_update_with_hooks_or_without() {
    let scene = Setup { api: Some(newer_api()), ..Setup::default() }.start().await;
    scene.consent().await;
    let existing = json!({"supplier": "Mill (verified)", "ration": {"grams": 1, "novelty": "in"}, "novelty": "top"});
    scene.cloud.put("FarmFeed", FEED, existing).unwrap();
    scene.apply("Feed", "oats", json!({"ration": {"grams": 2}})).await.ready().await;
    let request = &scene.cloud.saw_writes(&["UpdateFeed ration"]).await[0].request;
    let feed = json!({"name": FEED, "supplier": "Mill", "ration": {"grams": 2, "novelty": "in"}, "novelty": "top"});
    assert_eq!(*request, json!({"feed": feed, "updateMask": "ration", "reason": "declared"}));

    // With no mask, whatever is not sent back is lost.
    let name = "projects/acme/pastures/low";
    scene.cloud.put("FarmPasture", name, json!({"novelty": "top"})).unwrap();
    scene.apply("Pasture", "low", json!({"hectares": 5})).await.ready().await;
    assert_eq!(scene.cloud.resource(name).unwrap(), json!({"name": name, "hectares": 5, "novelty": "top"}));
}
