//! What the API server makes of a generated CRD.

use krmgen_testkit::Object;
use serde_json::{Value, json};

use crate::scene::{Calls, Scene, Waits, manifest, run_manager};

/// What kubectl prints on both streams.
fn kubectl(scene: &Scene, args: &str) -> String {
    let output = scene.cluster.kubectl().args(["-n", scene.namespace.name()]).args(args.split(' ')).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{text}");
    text
}

async fn spec_of(object: &Object) -> Value {
    object.get().await.unwrap().unwrap()["spec"].take()
}

#[tokio::test]
async fn each_check_takes_a_good_value_and_refuses_a_bad_one() {
    let scene = Scene::start().await;
    let silo = scene.given("Silo", "tall", json!({})).await;
    let (north, south) = (json!({"side": "north"}), json!({"side": "south"}));
    let hatch = |key: &str, value: Value| json!([{"side": "north", "crank": "brass", key: value}]);
    let config_map = json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "b"}});
    let cases = [
        ("fill", json!(0.1), json!(0), "should be greater than 0"),
        ("fill", json!(0.9), json!(1), "should be less than 1"),
        ("tonnes", json!(15), json!(16), "should be a multiple of 5"),
        ("grain", json!("RYE"), json!("RICE"), "Unsupported value"),
        ("paint", json!("green"), json!("pink"), "Unsupported value"),
        ("inspectTime", json!("2035-01-01T00:00:00Z"), json!("soon"), "must be of type date-time"),
        ("seal", json!("b25l"), json!("!"), "must be of type byte"),
        ("sensorId", json!("11111111-1111-4111-8111-111111111111"), json!("1"), "must be of type uuid"),
        ("sensorAddress", json!("192.0.2.1"), json!("192.0.2"), "must be of type ipv"),
        ("sensorAddress", json!("2001:db8::1"), json!("::g"), "must be of type ipv"),
        ("gateway", json!("192.0.2.1"), json!("2001:db8::1"), "must be of type ipv4"),
        ("keeper", json!("ann@example.com"), json!("ann.example.com"), "must be of type email"),
        ("keeper", json!("ann@example.com"), json!("ann@example.org"), "should match"),
        ("keeper", json!("ann@example.com"), json!("a@example.com"), "at least 15 chars"),
        ("keeper", json!("ann@example.com"), json!("annabelle@example.com"), "Too long"),
        ("crops", json!(["a", "b"]), json!(["a", "a"]), "Duplicate value"),
        ("crops", json!(["a", "b"]), json!(["a"]), "at least 2 items"),
        ("marks", json!({"a": "1"}), json!({"a": "1", "b": "2"}), "at most 1"),
        ("hatches", json!([north, south]), json!([north, north]), "Duplicate value"),
        ("hatches", json!([north]), json!([{"width": 1}]), "side: Required value"),
        ("hatches", hatch("width", json!(1)), hatch("motorWatts", json!(1)), "one and only one"),
        ("hatches", hatch("opening", json!({"low": 2})), hatch("opening", json!({"low": 2, "high": 1})), "above high"),
        ("temperature", json!({"high": 1}), json!({"low": 2}), "temperature.low: Forbidden: must not be above high"),
        ("temperature", json!({"high": 100}), json!({"high": 101}), "less than or equal to 100"),
        ("humidity", json!({"low": 1, "high": 100}), json!({"high": 101}), "less than or equal to 100"),
        ("humidity", json!({"low": 1, "high": 10}), json!({"high": 9}), "greater than or equal to 10"),
        ("humidity", json!({"low": 1}), json!({"low": 11}), "must not be above high"),
        ("humidity", json!({"low": 1}), json!({"low": null}), "needs a low"),
        ("monitor", config_map, json!({"kind": null}), "monitor.kind: Required value"),
        ("footing", json!({"depth": 1, "note": "kept"}), json!({"depth": "deep"}), "must be of type integer"),
    ];
    for (field, good, bad, cause) in cases {
        silo.edit(json!({field: good})).await;
        let refusal = silo.refused(json!({field: bad})).await;
        assert!(refusal.contains(cause), "{field}: {refusal}");
    }
    silo.edit(json!({"fanWatts": 500})).await;
    assert!(silo.refused(json!({"burner": "gas"})).await.contains("give at most one of fanWatts, burner"));
    silo.change(json!({"burner": "gas", "fanWatts": null})).await;

    assert_eq!(spec_of(&silo).await["footing"], json!({"depth": 1, "note": "kept"}));
    assert_eq!(scene.cloud.resource("projects/acme/silos/tall").unwrap()["footing"], json!({"depth": 1}));
}

#[test]
fn a_messages_rules_come_before_those_of_its_field() {
    let crd = krmgen_yaml::parse(include_str!("../../../services/farm/src/silo/crd.generated.yaml")).unwrap();
    let root = &crd[0].value["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    let rules = root["properties"]["spec"]["properties"]["humidity"]["x-kubernetes-validations"].as_array().unwrap();
    assert_eq!(
        rules.iter().map(|rule| &rule["message"]).collect::<Vec<_>>(),
        ["must not be above high", "needs a low"]
    );
}

#[tokio::test]
async fn what_cannot_change_is_refused_once_the_resource_exists_but_status_and_deletion_are_not() {
    let scene = Scene::start().await;
    let spec = json!({"footing": {"loop": "steel"}, "height": 9, "projectRef": {"external": "acme"}});
    let silo = scene.given("Silo", "tall", spec).await;
    for (edit, path) in [
        (json!({"footing": {"loop": "iron"}}), "footing.loop"),
        (json!({"footing": null}), "footing.loop"),
        (json!({"projectRef": {"external": "other"}}), "projectRef"),
        (json!({"resourceID": "other"}), "resourceID"),
    ] {
        let refusal = silo.refused(edit).await;
        assert!(refusal.contains(&format!("spec.{path}: Forbidden: cannot be changed")), "{refusal}");
    }
    assert!(silo.refused(json!({"height": 8})).await.contains("can only grow"));
    silo.change(json!({"resourceID": "tall", "footing": {"depth": 2}})).await;
    silo.change(json!({"resourceID": null, "height": 10})).await;
    silo.remove().await;

    let named = scene.given("Silo", "short", json!({"resourceID": "stub"})).await;
    assert!(named.refused(json!({"resourceID": null})).await.contains("spec.resourceID"));
    assert!(named.refused(json!({"footing": {"loop": "iron"}})).await.contains("spec.footing.loop"));
}

#[tokio::test]
async fn an_id_that_the_service_picked_can_be_spelt_out_but_not_changed() {
    let scene = Scene::start().await;
    let cow = scene.given("Animal", "daisy", json!({"earTag": "T1"})).await;
    let name = cow.ready().await["status"]["externalRef"].take();
    assert!(cow.refused(json!({"resourceID": "other"})).await.contains("spec.resourceID"));
    cow.change(json!({"resourceID": name.as_str().unwrap().rsplit('/').next()})).await;
}

#[tokio::test]
async fn plan_fills_in_defaults_as_the_api_server_does() {
    let scene = Scene::start().await;
    let spec =
        json!({"projectRef": {"external": "acme"}, "hatches": [{"side": "north"}, {"side": "east", "width": 5}]});
    let silo = scene.apply("Silo", "tall", spec.clone()).await;
    silo.ready().await;
    let sent = scene.cloud.saw_writes(&["CreateSilo"]).await.remove(0).request["silo"].take();
    assert_eq!((&sent["paint"], &sent["hatches"][0]["width"]), (&json!("grey"), &json!(60)));

    let files = [("in.json", &*manifest("Silo", "tall", spec).to_string()), ("observed.json", "[]")];
    let plan = run_manager(&files, &["plan", "-f", "in.json", "--observed", "observed.json", "-o", "json"]).await;
    let body = &plan.changes()[0]["body"];
    assert_eq!((&body["paint"], &body["hatches"]), (&sent["paint"], &sent["hatches"]));
}

#[tokio::test]
async fn kubectl_scales_and_prints_columns_descriptions_and_warnings() {
    let scene = Scene::start().await;
    let silo = scene.given("Silo", "tall", json!({"bins": 2, "selector": "a=b", "hatches": [{"side": "north"}]})).await;
    kubectl(&scene, "scale farmsilo tall --replicas 7");
    assert_eq!(scene.cloud.saw_writes(&["UpdateSilo bins"]).await[0].request["silo"]["bins"], 7);
    silo.ready().await;
    let scale: Value = serde_json::from_str(&kubectl(&scene, "get farmsilo tall --subresource scale -o json")).unwrap();
    assert_eq!(scale["status"], json!({"replicas": 7, "selector": "a=b"}));

    let last_columns = |args: &str, count: usize| -> Vec<String> {
        let table = kubectl(&scene, args);
        table.lines().flat_map(|line| line.split_whitespace().rev().take(count)).map(str::to_owned).collect()
    };
    assert_eq!(last_columns("get farmsilos", 1), ["BINS", "7"]);
    assert!(!kubectl(&scene, "get farmsilos").contains("NORTH"));
    assert_eq!(last_columns("get farmsilos -o wide", 2), ["BINS", "NORTH", "7", "60"]);

    assert!(kubectl(&scene, "get farmsilos.v1alpha0.farm.example.com").contains("Warning: use v1alpha1 for silos"));
    for (subject, texts) in [
        ("farmsilos", ["A tower for grain.", "https://example.com/silos"]),
        ("farmsilos.spec.paint", ["The colour of its walls.", "https://example.com/paints"]),
        ("farmsilos.spec", ["How many bins it is divided into.", "One of: OATS, RYE."]),
    ] {
        let explained = kubectl(&scene, &format!("explain {subject}"));
        assert!(texts.iter().all(|text| explained.contains(text)), "{explained}");
    }
}
