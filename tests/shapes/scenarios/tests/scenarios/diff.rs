//! What counts as a difference, and what an update leaves alone.

use krmgen_mock::{Code, Fault, project_number};
use serde_json::{Value, json};

use crate::scene::{BARN, Calls, Scene, Setup, TRACTOR, Waits, fail_once};

#[tokio::test]
async fn defaults_reordered_sets_and_project_numbers_cause_no_write_in_100_resyncs_and_a_restart() {
    let mut setup = Setup::resyncing();
    (setup.mock.switches.reorder_lists, setup.mock.switches.project_numbers) = (true, true);
    let mut scene = setup.start().await;
    let spec = json!({
        "tags": ["a", "b", "c"],
        "engine": {"cylinders": 4},
        "tools": [{"id": "plough", "depth": 3}, {"id": "harrow"}],
        "serviceInterval": "3600.000s",
        "barnRef": {"external": BARN},
        "ignitionCode": {"value": "1234"},
    });
    let tractor = scene.given("Tractor", "red", spec).await;
    let settled = tractor.ready().await;
    let stored = scene.cloud.resource(TRACTOR).unwrap();
    assert_eq!([&stored["seats"], &stored["engine"]["power"], &stored["tools"][0]["width"]], [1, 1, 1]);

    scene.cloud.reads(100).await;
    scene.manager.restart().await.unwrap();
    scene.cloud.reads(10).await;
    scene.cloud.saw_writes(&[]).await;
    assert_eq!(tractor.ready().await, settled, "a quiet resync writes nothing to the API server either");

    tractor.change(json!({"seats": 2})).await;
    let calls = scene.cloud.saw_writes(&["UpdateTractor seats"]).await;
    let by_number = BARN.replace("acme", &project_number("acme"));
    assert_eq!(calls[0].request["tractor"]["barn"], by_number, "the service did answer with numbers");
}

#[tokio::test]
async fn a_difference_that_survives_its_update_is_named_and_backed_off() {
    let scene = Setup::resyncing().start().await;
    let tractor = scene.given("Tractor", "red", json!({"colour": "red", "seats": 2})).await;
    scene.cloud.set_faults([Fault { ignore: vec!["colour".into()], ..Fault::on("UpdateTractor") }]).unwrap();
    tractor.edit(json!({"colour": "green"})).await;
    let message = tractor.not_ready("UpdateFailed").await;
    assert!(message.contains("spec.colour still differs"), "{message}");
    scene.cloud.reads(20).await;
    scene.cloud.saw_writes(&["UpdateTractor colour"]).await;

    scene.cloud.edit(TRACTOR, |tractor| tractor["seats"] = 5.into()).unwrap();
    scene.cloud.saw_writes(&["UpdateTractor seats"]).await;
}

#[tokio::test]
async fn the_services_spelling_of_a_write_is_remembered_across_a_restart_until_the_spec_changes() {
    let mut scene = Setup::resyncing().start().await;
    let respell =
        |method: &str, fields: Value| Fault { rewrite: serde_json::from_value(fields).unwrap(), ..Fault::once(method) };
    let created = json!({"serial": "projects/42/frames/a", "colour": "red-2.1.7"});
    let faults = [respell("CreateTractor", created), respell("UpdateTractor", json!({"tags": ["farm", "new"]}))];
    scene.cloud.set_faults(faults).unwrap();
    let spec = json!({"serial": "projects/works/frames/a", "colour": "red-2.1"});
    let tractor = scene.apply("Tractor", "red", spec).await;
    tractor.ready().await;
    tractor.change(json!({"tags": ["new"]})).await;
    tractor.events_until("NotApplied: spec.tags was reordered, added to or made more exact by the service").await;

    scene.manager.restart().await.unwrap();
    scene.cloud.reads(10).await;
    scene.cloud.saw_writes(&["CreateTractor", "UpdateTractor tags"]).await;
    tractor.change(json!({"colour": "red-2"})).await;
    scene.cloud.saw_writes(&["UpdateTractor colour"]).await;
}

#[tokio::test]
async fn adopting_with_a_matching_or_minimal_spec_sends_no_write() {
    let scene = Scene::start().await;
    let existing = json!({"colour": "red", "seats": 3, "insured": true, "serial": "S1", "engine": {"power": 90}});
    for (name, spec) in [("matching", existing.clone()), ("minimal", json!({}))] {
        scene.cloud.put("FarmTractor", &format!("projects/acme/tractors/{name}"), existing.clone()).unwrap();
        scene.apply("Tractor", name, spec).await.ready().await;
        scene.cloud.saw(&["GetTractor"]).await;
    }
}

#[tokio::test]
async fn editing_one_field_keeps_its_siblings_also_in_keyed_lists_and_beside_service_keys() {
    let scene = Scene::start().await;
    scene.consent().await;
    let existing = json!({
        "colour": "red",
        "engine": {"power": 90, "cylinders": 4},
        "tools": [{"id": "harrow", "width": 5}, {"id": "plough", "width": 2, "depth": 1}],
        "notes": {"farm-audit": "passed", "old": "x"},
    });
    scene.cloud.put("FarmTractor", TRACTOR, existing).unwrap();
    let tools = json!([{"id": "plough", "depth": 3}, {"id": "harrow"}]);
    let spec = json!({"engine": {"power": 120}, "tools": tools, "notes": {"new": "y"}});
    scene.apply("Tractor", "red", spec).await.ready().await;
    scene.cloud.saw(&["GetTractor", "UpdateTractor engine,notes,tools,labels", "GetTractor"]).await;

    let stored = scene.cloud.resource(TRACTOR).unwrap();
    assert_eq!(stored["colour"], "red");
    assert_eq!(stored["engine"], json!({"power": 120, "cylinders": 4}));
    assert_eq!(stored["tools"], json!([{"id": "plough", "width": 2, "depth": 3}, {"id": "harrow", "width": 5}]));
    assert_eq!(stored["notes"], json!({"farm-audit": "passed", "new": "y"}));
}

#[tokio::test]
async fn explicit_zero_values_clear_and_a_oneof_arm_clears_the_other() {
    let scene = Scene::start().await;
    let mut spec = json!({
        "colour": "red", "seats": 2, "insured": true, "tags": ["a"], "notes": {"k": "v"}, "engine": {"power": 90},
        "tankLitres": 80,
    });
    let tractor = scene.given("Tractor", "red", spec).await;
    spec = json!({"colour": "", "seats": 0, "insured": false, "tags": [], "batteryCells": 12, "tankLitres": null});
    (spec["notes"], spec["engine"]) = (json!({"k": null}), json!({"power": null}));
    let object = tractor.change(spec).await;
    assert_eq!([&object["spec"]["notes"], &object["spec"]["engine"]], [&json!({}); 2]);
    let update = "UpdateTractor batteryCells,colour,engine,insured,notes,seats,tags";
    scene.cloud.saw(&["GetTractor", update, "GetTractor"]).await;

    let stored = scene.cloud.resource(TRACTOR).unwrap();
    for cleared in ["colour", "seats", "insured", "tags", "notes", "tankLitres"] {
        assert_eq!(stored.get(cleared), None, "{cleared}");
    }
    assert_eq!((&stored["engine"], &stored["batteryCells"]), (&json!({}), &json!(12)));
}

#[tokio::test]
async fn a_removed_field_is_reset_once_or_kept_and_either_is_reported() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({"seats": 2, "plate": "AB1", "insured": true})).await;
    tractor.change(json!({"seats": null, "plate": null})).await;
    scene.cloud.saw(&["GetTractor", "UpdateTractor seats", "GetTractor"]).await;
    let stored = scene.cloud.resource(TRACTOR).unwrap();
    assert_eq!((stored.get("seats"), &stored["plate"]), (None, &json!("AB1")));
    tractor.events_until("Updating: Update in progress: spec.seats").await;
    tractor.events_until("NotApplied: spec.plate was removed, and keeps its value").await;

    scene.cloud.edit(TRACTOR, |tractor| tractor["seats"] = 7.into()).unwrap();
    tractor.annotate("reconcile-cookie", Some("1")).await;
    scene.cloud.saw(&["GetTractor"]).await;

    scene.cloud.set_faults([fail_once("UpdateTractor", Code::InvalidArgument)]).unwrap();
    tractor.change(json!({"insured": null})).await;
    scene.cloud.saw_writes(&["UpdateTractor insured INVALID_ARGUMENT"]).await;
    tractor.events_until("NotApplied: spec.insured was removed, and keeps its value").await;
}

#[tokio::test]
async fn a_field_that_the_service_grows_is_left_alone_if_omitted_or_unmanaged() {
    let scene = Setup::resyncing().start().await;
    let unmanaged = json!({"example.com/unmanaged": "spec.engine.power"});
    let tractor = scene.apply_annotated("Tractor", "red", unmanaged, json!({"engine": {"power": 90}})).await;
    tractor.ready().await;
    let calls = scene.cloud.saw_writes(&["CreateTractor"]).await;
    assert_eq!(calls[0].request["tractor"]["engine"], json!({"power": 90}));

    let grow =
        |tractor: &mut serde_json::Value| (tractor["seats"], tractor["engine"]["power"]) = (9.into(), 200.into());
    scene.cloud.edit(TRACTOR, grow).unwrap();
    scene.cloud.reads(5).await;
    scene.cloud.saw_writes(&[]).await;

    tractor.change(json!({"engine": {"cylinders": 6}})).await;
    scene.cloud.saw_writes(&["UpdateTractor engine"]).await;
    let stored = scene.cloud.resource(TRACTOR).unwrap();
    assert_eq!((&stored["seats"], &stored["engine"]), (&json!(9), &json!({"power": 200, "cylinders": 6})));
}

#[tokio::test]
async fn an_edit_to_a_field_that_a_comment_calls_immutable_is_refused_or_blocks_until_reverted() {
    let scene = Scene::start().await;
    let tractor = scene.given("Tractor", "red", json!({"serial": "S1"})).await;
    assert!(tractor.refused(json!({"serial": "S2"})).await.contains("spec.serial: Forbidden: cannot be changed"));
    assert!(tractor.refused(json!({"resourceID": "other"})).await.contains("spec.resourceID: Forbidden"));

    let scene = Scene::without_rules().await;
    let tractor = scene.given("Tractor", "red", json!({"serial": "S1"})).await;
    tractor.edit(json!({"serial": "S2"})).await;
    let message = tractor.not_ready("UpdateFailed").await;
    assert!(message.contains("spec.serial: cannot be changed"), "{message}");
    tractor.change(json!({"serial": "S1"})).await;

    tractor.edit(json!({"resourceID": "other"})).await;
    let message = tractor.not_ready("UpdateFailed").await;
    assert!(message.contains("a resource cannot move"), "{message}");
    tractor.change(json!({"resourceID": null})).await;
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn an_object_that_was_never_created_can_be_corrected_in_its_immutable_fields() {
    let scene = Scene::start().await;
    let refusal = Fault { name: Some("*/bad".into()), code: Some(Code::InvalidArgument), ..Fault::on("CreateTractor") };
    scene.cloud.set_faults([refusal]).unwrap();
    let tractor = scene.apply("Tractor", "red", json!({"serial": "S1", "resourceID": "bad"})).await;
    tractor.not_ready("UpdateFailed").await;
    tractor.change(json!({"serial": "S2", "resourceID": "red"})).await;
    assert_eq!(scene.cloud.names(), [TRACTOR]);
    assert_eq!(scene.cloud.resource(TRACTOR).unwrap()["serial"], "S2");
}

#[tokio::test]
async fn a_field_that_a_comment_calls_output_only_is_in_status_alone() {
    let scene = Scene::start().await;
    scene.cloud.put("FarmTractor", TRACTOR, json!({"mileage": 1200})).unwrap();
    let tractor = scene.given("Tractor", "red", json!({})).await;
    let object = tractor.change(json!({"mileage": 5})).await;
    assert_eq!((&object["spec"], &object["status"]["observedState"]["mileage"]), (&json!({}), &json!(1200)));
    scene.cloud.saw(&[]).await;
}
