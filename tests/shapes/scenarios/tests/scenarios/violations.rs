//! The fields that a service objects to are named as the object has them.

use krmgen_mock::{Code, Fault};
use serde_json::{Value, json};

use crate::scene::{BARN, Scene, Waits, manifest};

/// `method` refuses the first of each pair, and the Ready condition must name the second.
async fn assert_named(method: &str, manifest: Value, pairs: &[(&str, &str)]) {
    let scene = Scene::start().await;
    scene.consent().await;
    scene.cloud.put("FarmBarn", BARN, json!({})).unwrap();
    let violations = pairs.iter().map(|(field, _)| ((*field).to_owned(), format!("<{field}>"))).collect();
    let refusal = Fault { code: Some(Code::InvalidArgument), message: Some("no".into()), ..Fault::on(method) };
    scene.cloud.set_faults([Fault { violations, ..refusal }]).unwrap();
    let message = scene.apply_manifest(manifest).await.not_ready("UpdateFailed").await;
    let mut pairs = pairs.to_vec();
    pairs.sort_unstable();
    let named = pairs.iter().map(|(field, path)| format!("{path}: <{field}>"));
    let verb = if method.starts_with("Create") { "Create" } else { "Update" };
    let expected: Vec<_> = [format!("{verb} call failed: INVALID_ARGUMENT: no")].into_iter().chain(named).collect();
    assert_eq!(message.split("; ").collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn a_field_is_found_however_the_service_spells_it() {
    let spec = json!({"projectRef": {"external": "acme"}, "garageDestinationRef": {"external": "town"}});
    let pairs = [
        ("tractor.engine.power", "spec.engine.power"),
        ("tractor.tank_litres", "spec.tankLitres"),
        ("Tractor.tankLitres", "spec.tankLitres"),
        ("service_interval.seconds", "spec.serviceInterval"),
        ("tractor.tools[2].width", "spec.tools[2].width"),
        ("tools.id", "spec.tools.id"),
        ("tractor.notes[\"a.b\"]", "spec.notes.a.b"),
        ("tractor.pastures[1]", "spec.pastureRefs[1]"),
        ("tractor.destination", "spec.garageDestinationRef"),
        ("tractor.labels.team", "metadata.labels.team"),
        ("tractor", "spec"),
        ("tractorId", "metadata.name"),
        ("parent", "spec.projectRef"),
        ("tractor.engine.turbo", "tractor.engine.turbo"),
        ("tractor.mileage", "tractor.mileage"),
        ("tools[", "tools["),
    ];
    assert_named("CreateTractor", manifest("Tractor", "red", spec), &pairs).await;
}

#[tokio::test]
async fn renamed_moved_and_reshaped_fields_are_followed() {
    let spec = json!({"farmName": "Acme", "gates": [{"side": "south"}, {"side": "north"}]});
    let pairs = [
        ("settings.title", "spec.farmName"),
        ("settings.webcamUrl", "spec.webcamURL"),
        ("settings.phone", "spec.contact.phone"),
        ("settings.fence.volts", "spec.fenceVolts"),
        ("settings.fence", "spec.fenceVolts"),
        ("settings.main_gate.locked", "spec.mainGate[0].locked"),
        ("settings.owners[0]", "spec.owner"),
        ("settings.gates[north].locked", "spec.gates[1].locked"),
        ("settings.extras.a.b", "spec.extras.a.b"),
        ("settings.name", "settings.name"),
        ("update_mask", "update_mask"),
    ];
    assert_named("UpdateSettings", manifest("Settings", "all", spec), &pairs).await;
}

#[tokio::test]
async fn the_fields_of_a_request_lead_to_those_that_give_them() {
    let spec = json!({"location": "north", "projectRef": {"external": "acme"}, "resourceID": "small"});
    let pairs = [
        ("barn_id", "spec.resourceID"),
        ("barn.name", "spec.resourceID"),
        ("parent", "spec.location or spec.projectRef"),
        ("skip_inspection", "spec.skipInspection"),
    ];
    assert_named("CreateBarn", manifest("Barn", "barn", spec), &pairs).await;
    let resized = manifest("Barn", "big", json!({"location": "north", "floorArea": 9}));
    assert_named("ResizeBarn", resized, &[("floor_area", "spec.floorArea")]).await;
}
