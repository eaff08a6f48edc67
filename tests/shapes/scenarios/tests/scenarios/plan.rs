//! What `plan` predicts, and how it says so.

use serde_json::{Value, json};

use crate::scene::{BARN, Calls, Output, Scene, TRACTOR, Waits, manifest, run_manager};

fn list(items: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

async fn plan_observed(items: &[Value], observed: &Value, format: &str) -> Output {
    let files = [("-", &*list(items)), ("observed.json", &observed.to_string())];
    run_manager(&files, &["plan", "-f", "-", "-n", "acme", "--observed", "observed.json", "-o", format]).await
}

async fn plan_against(scene: &Scene, items: &[Value], live: bool) -> Output {
    let (url, kubeconfig) = (scene.cloud.url(), scene.cluster.kubeconfig().to_str().unwrap());
    let place: &[&str] = if live {
        &["--live", "--namespaced", "--kubeconfig", kubeconfig, "-n", scene.namespace.name()]
    } else {
        &["-n", "acme"]
    };
    run_manager(&[("-", &list(items))], &[&["plan", "-f", "-", "-o", "json", "--endpoint", &url], place].concat()).await
}

fn actions(output: &Output) -> Vec<String> {
    output.changes().iter().map(|change| change["action"].as_str().unwrap().to_owned()).collect()
}

/// One tractor each to create, update, leave and block, and the resources that make it so.
fn four_tractors() -> ([Value; 4], [(&'static str, Value); 3]) {
    let manifests = [
        manifest("Tractor", "new", json!({"seats": 2, "ignitionCode": {"value": "1234"}})),
        manifest("Tractor", "red", json!({"colour": "red", "engine": {"power": 120}})),
        manifest("Tractor", "same", json!({"seats": 1})),
        manifest("Tractor", "stuck", json!({"serial": "S2"})),
    ];
    let labels = json!({"managed-by-example": "true"});
    let resources = [
        (TRACTOR, json!({"colour": "red", "engine": {"power": 90, "cylinders": 4}, "labels": labels})),
        ("projects/acme/tractors/same", json!({"seats": 1})),
        ("projects/acme/tractors/stuck", json!({"serial": "S1"})),
    ];
    (manifests, resources)
}

fn observed(resources: &[(&str, Value)]) -> Value {
    resources.iter().map(|(name, resource)| json!({"name": name, "resource": resource})).collect()
}

#[tokio::test]
async fn a_plan_only_reads_and_a_real_apply_sends_exactly_its_writes() {
    let scene = Scene::start().await;
    scene.consent().await;
    let (manifests, resources) = four_tractors();
    for (name, resource) in resources {
        scene.cloud.put("FarmTractor", name, resource).unwrap();
    }
    let output = plan_against(&scene, &manifests, false).await;
    assert_eq!((output.code, actions(&output)), (2, ["create", "update", "none", "blocked"].map(String::from).into()));
    let reads = scene.cloud.take_calls();
    assert!(reads.len() == 4 && reads.iter().all(|call| call.short_method() == "GetTractor"));

    let [creatable @ .., stuck] = manifests;
    for manifest in creatable {
        scene.apply_manifest(manifest).await.ready().await;
    }
    scene.apply_manifest(stuck).await.not_ready("UpdateFailed").await;
    let (writes, mut changes) =
        (scene.cloud.saw_writes(&["CreateTractor", "UpdateTractor engine"]).await, output.changes());
    assert_eq!(std::mem::replace(&mut changes[0]["body"]["ignitionCode"], "1234".into()), "<redacted>");
    // The plan was made for another namespace.
    changes[0]["body"]["labels"]["krmgen-object"] = scene.marker("new").into();
    assert_eq!(changes[0]["body"], writes[0].request["tractor"]);
    assert_eq!((&changes[1]["body"], &changes[1]["fields"]), (&writes[1].request["tractor"], &json!(["engine"])));
}

#[tokio::test]
async fn a_live_plan_knows_removed_fields_assigned_ids_referents_and_the_namespace() {
    let scene = Scene::start().await;
    scene.given("Pasture", "low", json!({})).await;
    scene.given("Animal", "daisy", json!({"earTag": "T1"})).await;
    let mut spec = json!({"seats": 2, "pastureRefs": [{"name": "low"}], "ignitionCode": {"value": "1234"}});
    let tractor = scene.given("Tractor", "red", spec.clone()).await;
    let before = tractor.ready().await;
    let mut manifests =
        [manifest("Tractor", "red", spec.clone()), manifest("Animal", "daisy", json!({"earTag": "T1"}))];
    assert_eq!(plan_against(&scene, &manifests, true).await.code, 0);
    assert_eq!(actions(&plan_against(&scene, &manifests, false).await), ["blocked", "create"]);

    spec.as_object_mut().unwrap().remove("seats");
    manifests[0]["spec"] = spec;
    let output = plan_against(&scene, &manifests, true).await;
    assert_eq!((output.code, actions(&output)), (1, vec!["update".into(), "none".into()]));
    assert_eq!(output.changes()[0]["diff"], json!([{"path": "spec.seats", "actual": 2, "desired": null}]));
    assert_eq!(tractor.ready().await, before);
    scene.cloud.saw_writes(&[]).await;

    scene.apply_manifest(manifests[0].clone()).await.ready().await;
    let writes = scene.cloud.saw_writes(&["UpdateTractor seats"]).await;
    let mut sent = writes[0].request["tractor"].clone();
    if let Some(code) = sent.get_mut("ignitionCode") {
        *code = "<redacted>".into();
    }
    assert_eq!(output.changes()[0]["body"], sent);
}

#[tokio::test]
async fn the_exit_code_is_0_for_nothing_1_for_changes_and_2_for_blocked() {
    let (manifests, resources) = four_tractors();
    for (manifest, code) in manifests.into_iter().zip([1, 1, 0, 2]) {
        assert_eq!(plan_observed(&[manifest], &observed(&resources), "text").await.code, code);
    }
}

#[tokio::test]
async fn the_text_form_is_a_diff_by_field_with_a_summary() {
    let (manifests, resources) = four_tractors();
    let other = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "other"}});
    let output = plan_observed(&[&manifests[..], &[other]].concat(), &observed(&resources), "text").await;
    let expected = r#"+ create FarmTractor acme/new (projects/acme/tractors/new)
+   ignitionCode: "<redacted>"
+   labels.krmgen-object: "6e5eba41c0051687a99cad2d1db63360"
+   labels.managed-by-example: "true"
+   seats: 2

~ update FarmTractor acme/red (projects/acme/tractors/red)
-   spec.engine.power: 90
+   spec.engine.power: 120

! blocked FarmTractor acme/stuck (projects/acme/tractors/stuck)
!   <stdin>:1: spec.serial: cannot be changed once the resource exists; revert it, or replace the object
-   spec.serial: "S1"
+   spec.serial: "S2"

Without --live, removed fields and server-assigned ids were not checked.
Plan: 1 to create, 1 to update, 1 unchanged, 1 blocked, 1 skipped.
"#;
    assert_eq!(output.stdout, expected);
}

#[tokio::test]
async fn the_json_form_has_the_fields_the_leaves_and_the_body() {
    let (manifests, resources) = four_tractors();
    let output = plan_observed(&manifests[1..2], &observed(&resources), "json").await;
    let (engine, labels) = (json!({"power": 120, "cylinders": 4}), json!({"managed-by-example": "true"}));
    let expected = json!({
        "kind": "FarmTractor", "namespace": "acme", "name": "red", "action": "update", "resourceName": TRACTOR,
        "fields": ["engine"],
        "diff": [{"path": "spec.engine.power", "actual": 90, "desired": 120}],
        "body": {"name": TRACTOR, "colour": "red", "engine": engine, "labels": labels},
    });
    assert_eq!(output.changes(), [expected]);
}

#[tokio::test]
async fn referents_and_secrets_are_found_among_the_documents() {
    let spec = json!({
        "barnRef": {"name": "big"},
        "garageRef": {"name": "town"},
        "ignitionCode": {"valueFrom": {"secretKeyRef": {"name": "keys", "key": "code"}}},
    });
    let status = json!({"selfLink": "garages/g1"});
    let documents = [
        manifest("Tractor", "red", spec),
        manifest("Barn", "big", json!({"location": "north"})),
        json!({"apiVersion": "town.example.org/v1", "kind": "Garage", "metadata": {"name": "town"}, "status": status}),
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "keys"}, "stringData": {"code": "canary"}}),
    ];
    let output = plan_observed(&documents, &json!([]), "json").await;
    assert_eq!(actions(&output), ["create", "create", "skipped", "skipped"]);
    let body = &output.changes()[1]["body"];
    assert_eq!([&body["barn"], &body["garage"], &body["ignitionCode"]], [BARN, "garages/g1", "<redacted>"]);
    assert!(!output.stdout.contains("canary"));
}

#[tokio::test]
async fn kinds_lists_what_is_built_in() {
    let names = run_manager(&[], &["kinds", "-o", "name"]).await;
    assert_eq!(
        names.stdout,
        "FarmAnimal\nFarmBarn\nFarmBreed\nFarmCurfew\nFarmEgg\nFarmFeed\nFarmHand\nFarmHarvest\nFarmHedge\nFarmMeter\n\
         FarmPasture\nFarmPermit\nFarmPlot\nFarmRecipe\nFarmSettings\nFarmSign\nFarmSilo\nFarmStall\nFarmTractor\n\
         FarmUtility\nFarmVisit\nFarmWell\nIAMAuditConfig\nIAMPartialPolicy\nIAMPolicy\nIAMPolicyMember\n\
         VillageBooking\nVillageHall\nVillageKey\nVillageNotice\nVillageWarden\n"
    );
    let table = run_manager(&[], &["kinds"]).await.stdout;
    assert!(
        table.starts_with("KIND              APIVERSION\nFarmAnimal        farm.example.com/v1alpha1\n"),
        "{table}"
    );
}
