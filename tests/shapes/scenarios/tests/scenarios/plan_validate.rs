//! `plan --validate` asks the service, and never writes.

use krmgen_mock::{Call, Code, Fault, Mock, Options};
use serde_json::{Value, json};

use crate::scene::{BARN, Calls, Output, TRACTOR, fail_once, farm_mock, manifest, run_manager};

const FEED: &str = "projects/acme/feeds/oats";

/// Also asserts that every write was only to be validated, and that no resource has changed.
async fn validate(cloud: &Mock, items: &[Value], writes: &[&str]) -> (Output, Vec<Call>) {
    let state = || cloud.names().iter().map(|name| cloud.resource(name)).collect::<Vec<_>>();
    let (before, list) = (state(), json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string());
    let args = ["plan", "-f", "-", "-n", "acme", "-o", "json", "--validate", "--endpoint", &cloud.url()];
    let output = run_manager(&[("-", &list)], &args).await;
    let calls = cloud.saw_writes(writes).await;
    assert!(calls.iter().all(|call| call.request["validateOnly"] == true));
    assert_eq!(state(), before);
    (output, calls)
}

#[tokio::test]
async fn a_create_and_an_update_are_validated_and_what_is_unchanged_is_not() {
    let cloud = farm_mock(Options::default()).await;
    cloud.put("FarmTractor", TRACTOR, json!({"seats": 1})).unwrap();
    let cases = [
        ("new", 2, &["CreateTractor"][..], 1, json!(true)),
        ("red", 2, &["UpdateTractor seats,labels"], 1, json!(true)),
        ("red", 1, &[], 0, Value::Null),
    ];
    for (name, seats, writes, code, validated) in cases {
        let (output, _) = validate(&cloud, &[manifest("Tractor", name, json!({"seats": seats}))], writes).await;
        assert_eq!((output.code, &output.changes()[0]["validated"]), (code, &validated));
    }
}

#[tokio::test]
async fn a_refusal_blocks_with_the_services_reason_in_spec_paths_and_without_secrets() {
    let cloud = farm_mock(Options::default()).await;
    let violations = [("tractor.ignition_code".to_owned(), "hush is too short".to_owned())].into();
    let refusal = Fault { violations, message: Some("no".into()), ..fail_once("CreateTractor", Code::InvalidArgument) };
    cloud.set_faults([refusal, fail_once("CreateTractor", Code::Unavailable)]).unwrap();
    let tractor = [manifest("Tractor", "red", json!({"ignitionCode": {"value": "hush"}}))];

    let (output, _) = validate(&cloud, &tractor, &["CreateTractor INVALID_ARGUMENT"]).await;
    let reason = "the service refuses it: INVALID_ARGUMENT: no; spec.ignitionCode: <redacted> is too short";
    assert_eq!((output.code, &output.changes()[0]["reason"]), (2, &json!(reason)));
    let (output, _) = validate(&cloud, &tractor, &["CreateTractor UNAVAILABLE"]).await;
    assert!(output.changes()[0]["reason"].as_str().unwrap().starts_with("cannot validate it: UNAVAILABLE"));
}

#[tokio::test]
async fn each_call_of_an_update_is_validated_unless_its_method_cannot_be() {
    let cloud = farm_mock(Options::default()).await;
    cloud.put("FarmBarn", BARN, json!({})).unwrap();
    let spec = json!({"location": "north", "displayName": "Big", "floorArea": 9, "roof": {"pitchDegrees": 30}});
    let items = [manifest("Barn", "big", spec), manifest("Silo", "tall", json!({}))];
    let (output, _) = validate(&cloud, &items, &["UpdateBarn displayName", "UpdateBarn roof.pitchDegrees"]).await;
    for (change, method) in output.changes().iter().zip(["ResizeBarn", "CreateSilo"]) {
        let warnings = json!([format!("not validated: {method} has no validate_only")]);
        assert_eq!((output.code, &change["validated"], &change["warnings"]), (1, &json!(false), &warnings));
    }
}

#[tokio::test]
async fn a_hook_that_edits_or_replaces_the_call_cannot_make_it_a_write() {
    let cloud = farm_mock(Options::default()).await;
    cloud.put("FarmFeed", FEED, json!({})).unwrap();
    let feed = |grain| [manifest("Feed", "oats", json!({"grain": grain}))];
    let (_, calls) = validate(&cloud, &feed("rye"), &["UpdateFeed grain"]).await;
    assert_eq!(calls[0].request["reason"], "declared");

    let (output, _) = validate(&cloud, &feed("silage"), &[]).await;
    let warnings = json!(["not validated: a hook calls CreateFeed, which may write"]);
    assert_eq!((output.code, &output.changes()[0]["warnings"]), (1, &warnings));
}

#[tokio::test]
async fn a_missing_referent_blocks_unless_the_same_plan_creates_it() {
    let cloud = farm_mock(Options::default()).await;
    cloud.set_faults([Fault { code: Some(Code::NotFound), ..Fault::on("CreateTractor") }]).unwrap();
    let pasture = "projects/acme/pastures/low";
    let tractor = manifest("Tractor", "red", json!({"pastureRefs": [{"external": pasture}]}));
    let items = [tractor, manifest("Pasture", "low", json!({}))];
    assert_eq!(validate(&cloud, &items[..1], &["CreateTractor NOT_FOUND"]).await.0.code, 2);
    let (output, _) = validate(&cloud, &items, &["CreateTractor NOT_FOUND"]).await;
    let warnings = json!([format!("not validated: it needs {pasture}, which does not exist yet")]);
    assert_eq!((output.code, &output.changes()[0]["warnings"]), (1, &warnings));
}
