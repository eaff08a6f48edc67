//! The options that let a CRD differ from its proto.

use serde_json::json;

use crate::scene::{Calls, Scene, Setup, Waits, manifest};

const SETTINGS: &str = "projects/acme/settings";

#[tokio::test]
async fn a_spec_in_its_own_shape_reaches_the_proto_and_then_compares_equal() {
    let mut setup = Setup::resyncing();
    setup.mock.switches.reorder_lists = true;
    let scene = setup.start().await;
    scene.cloud.put("FarmSettings", SETTINGS, json!({"debugInfo": "x", "licence": "L1", "rating": "A"})).unwrap();
    let spec = json!({
        "farmName": "Hilltop",
        "webcamURL": "https://cam.example.com",
        "contact": {"phone": "555"},
        "budget": "9007199254740993",
        "luckyNumbers": ["7", "13"],
        "motto": "Grow",
        "organic": true,
        "mainGate": [{"locked": true}],
        "owner": "Ann",
        "gates": [{"side": "north", "locked": true}, {"side": "east"}],
        "prices": [{"product": "milk", "cents": 90}],
        "fenceVolts": 12,
        "spareFence": {"volts": 6},
        "extras": {"any": ["thing", true]},
        "milkingTime": "05:30",
        "crops": ["rye", "oats"],
        "licence": "L1",
        "vetPin": "0000",
    });
    let object = scene.apply("Settings", "any", spec).await.ready().await;
    assert_eq!(object["status"]["observedState"], json!({"rating": "A", "signText": "Hilltop"}));
    let expected = json!({
        "name": SETTINGS,
        "title": "Hilltop",
        "webcamUrl": "https://cam.example.com",
        "phone": "555",
        "budget": "9007199254740993",
        "luckyNumbers": [7, 13],
        "motto": "R3Jvdw==",
        "organic": {},
        "mainGate": {"locked": true},
        "owners": ["Ann"],
        "gates": {"north": {"locked": true}, "east": {}},
        "prices": {"milk": 90},
        "fence": {"volts": 12},
        "spareFence": {"volts": 6},
        "extras": {"any": ["thing", true]},
        "debugInfo": "x",
        "milkingTime": 330,
        "crops": ["rye", "oats"],
        "licence": "L1",
        "rating": "A",
        "vetPin": "0000",
    });
    assert_eq!(scene.cloud.resource(SETTINGS).unwrap(), expected);
    scene.cloud.reads(5).await;
    let update = "UpdateSettings budget,crops,extras,fence,gates,luckyNumbers,mainGate,milkingTime,motto,organic,\
                  owners,phone,prices,spareFence,title,vetPin,webcamUrl";
    scene.cloud.saw_writes(&[update]).await;
}

#[tokio::test]
async fn events_and_conditions_use_the_specs_names() {
    let spec = json!({"farmName": "Hilltop", "contact": {"phone": "1"}, "fenceVolts": 6, "organic": true});
    let scene = Scene::start().await;
    let refusal = scene.given("Settings", "any", spec.clone()).await.refused(json!({"licence": "L2"})).await;
    assert!(refusal.contains("spec.licence: Forbidden: cannot be changed"), "{refusal}");

    let scene = Scene::without_rules().await;
    let settings = scene.given("Settings", "any", spec).await;
    settings.change(json!({"farmName": "Valley", "contact": {"phone": "2"}, "fenceVolts": 9, "organic": false})).await;
    scene.cloud.saw(&["GetSettings", "UpdateSettings fence,organic,phone,title", "GetSettings"]).await;
    assert_eq!(scene.cloud.resource(SETTINGS).unwrap().get("organic"), None);
    settings.change(json!({"legacyMode": true})).await;
    let events = settings.events_until("NotApplied: spec.legacyMode is ignored: the service no longer has modes").await;
    assert_eq!(
        events[2],
        "Updating: Update in progress: spec.farmName, spec.contact.phone, spec.fenceVolts, spec.organic"
    );

    for (field, value, cause) in [
        ("licence", json!("L2"), "cannot be changed"),
        ("moat", json!(true), "is not supported: the API cannot dig one"),
        ("milkingTime", json!("dawn"), "must be a time such as 05:30"),
    ] {
        settings.edit(json!({field: value})).await;
        let message = settings.not_ready("UpdateFailed").await;
        assert!(message.contains(&format!("spec.{field}: {cause}")), "{message}");
        settings.change(json!({field: null})).await;
    }
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn the_api_server_refuses_what_the_options_rule_out() {
    let scene = Scene::start().await;
    for (kind, spec, cause) in [
        ("Tractor", json!({"plate": "lower case"}), "spec.plate in body should match"),
        ("Settings", json!({}), "spec.farmName: Required value"),
        ("Settings", json!({"farmName": "x", "debugInfo": "x"}), ".spec.debugInfo: field not declared"),
    ] {
        let mut manifest = manifest(kind, "bad", spec);
        manifest["metadata"]["namespace"] = scene.namespace.name().into();
        let error = scene.cluster.apply_value(&manifest).await.err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
