//! `krmgen add --match-crd`, on CRDs that have descriptions, in a project that lacks the kinds they refer to.

use std::fs;

use serde_json::{Value, json};

use crate::project::{Project, checkout};

fn text(description: &str) -> Value {
    json!({"type": "string", "description": description})
}

fn object(properties: Value) -> Value {
    let mut schema = json!({"type": "object"});
    schema["properties"] = properties;
    schema
}

fn reference(external: &str) -> Value {
    object(json!({"external": text(external), "name": text("")}))
}

fn harbor() -> Project {
    let project = Project::started();
    let proto = checkout().join("crates/krmgen/tests/cli/matching/harbor.proto");
    project.write("protos/harbor.proto", &fs::read_to_string(proto).unwrap());
    let declared = "externalKinds:\n  DepotCrate: {apiVersion: depot.example.com/v3, format: \"{id}\"}\n";
    project.append("krmgen.yaml", declared);
    project
}

/// Adds the kind of `message` with this spec, and returns its settings and what was printed.
fn add(project: &Project, message: &str, spec: Value) -> (Value, String) {
    let (kind, module) = (format!("Port{message}"), message.to_lowercase());
    let schema = json!({"openAPIV3Schema": object(json!({"spec": object(spec)}))});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "spec": {
            "group": "port.example.com",
            "names": {"kind": kind, "plural": format!("port{module}s")},
            "scope": "Namespaced",
            "versions": [{"name": "v2", "served": true, "storage": true, "schema": schema}],
        },
    });
    project.write("crd.json", &crd.to_string());
    let run = project.ok(&["add", &format!("example.harbor.v1.{message}"), "--match-crd", "crd.json"]);
    let settings = project.read(&format!("services/harbor/src/{module}/resource.yaml"));
    (krmgen_yaml::parse(&settings).unwrap().remove(0).value, run.stderr)
}

#[test]
fn references_mean_kinds_that_the_project_lacks() {
    let mut supply = reference("");
    supply["properties"]["kind"] = text("Allowed values: FuelTank, FuelBarge");
    let guest = object(json!({"shipRef": reference("Stands for a PortShip object."), "person": text("")}));
    let spec = json!({
        "pierRef": reference(""),
        "liftRef": reference(""),
        "tugRef": reference("Stands for the `name` field of a `PortTug` object."),
        "pilotRef": reference("Stands for the `email` field of a `CrewPilot` object."),
        "permitRef": reference("Stands for a BorderControlPermit object, as `projects/{{p}}/permits/{{id}}`."),
        "logCrateRef": reference("Stands for a Depot Crate object."),
        "guests": {"type": "array", "items": guest},
        "supplyRef": supply,
    });
    let (settings, notes) = add(&harbor(), "Berth", spec);

    let beside = |kind: &str| json!({"kind": kind, "apiVersion": "port.example.com/v2"});
    let of = |field: &str| &settings["fields"][field]["ref"];
    assert_eq!(settings["identity"]["variables"]["pier"]["ref"], beside("PortPier"));
    assert_eq!(*of("lift"), beside("PortCrane"));
    assert_eq!((&of("tug")["kind"], &of("tug")["format"]), (&json!("PortTug"), &json!("{id}")));
    let by_email = ["status.email", "status.observedState.email"];
    assert_eq!(*of("pilot"), json!({"kind": "CrewPilot", "apiVersion": "crew.example.com/v3", "valueFrom": by_email}));
    assert_eq!(of("permit")["apiVersion"], "bordercontrol.example.com/v3");
    assert_eq!(of("permit")["format"], "//customs.example.com/{name}");
    assert_eq!(*of("log_crate"), json!({"kind": "DepotCrate", "format": "store://{id}"}));
    assert_eq!(
        *of("supply"),
        json!({"kind": "FuelTank", "otherKinds": ["FuelBarge"], "apiVersion": "fuel.example.com/v3"})
    );
    let choices = json!([{"name": "person"}, {"name": "shipRef", "ref": beside("PortShip")}]);
    assert_eq!(settings["fields"]["guests"]["choices"], choices);
    assert!(notes.contains("guessed that PortPier, which the project does not have, is served as port.example.com/v2"));
}

#[test]
fn a_kind_that_is_declared_later_takes_the_place_of_the_guess() {
    let project = harbor();
    add(&project, "Berth", json!({"pierRef": reference(""), "tug": text("")}));
    let definition = || project.read("services/harbor/src/berth/definition.generated.json");
    assert!(definition().contains("portpiers") && !definition().contains("quay.example.com"));
    project.append("krmgen.yaml", "  PortPier: {apiVersion: quay.example.com/v9}\n");
    project.ok(&["generate"]);
    assert!(definition().contains("quay.example.com"));
}

#[test]
fn an_api_version_needs_a_kind_and_the_right_form() {
    let project = harbor();
    add(&project, "Berth", json!({"pierRef": reference(""), "tug": text("")}));
    for (reference, cause) in [
        ("{apiVersion: port.example.com/v2}", "`apiVersion` is given for no kind"),
        ("{kind: PortTug, apiVersion: Port/V2}", "its apiVersion or plural is not valid"),
    ] {
        let settings =
            format!("kind: PortBerth\nmessage: example.harbor.v1.Berth\nfields: {{tug: {{ref: {reference}}}}}\n");
        project.write("services/harbor/src/berth/resource.yaml", &settings);
        let run = project.run(&["generate"]).exits(2);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn descriptions_place_fields_and_only_harmless_ones_are_ignored() {
    let flag = |description: &str| json!({"type": "boolean", "description": description});
    let spec = json!({
        "pierRef": reference(""),
        "resourceID": text("Used for creation."),
        "tug": text(""),
        "pilot": text(""),
        "channel": text(""),
        "chart": text(""),
        "seal": text("In Base64."),
        "deny": {"type": "array", "items": text("")},
        "depth": {"type": "integer", "description": "The deepest keel, measured below the waterline, that may moor."},
        "forceDelete": flag(""),
        "description": text(""),
        "rank": text("Output only. Its place in the queue."),
        "ignoreShips": flag("Lets it be deleted while ships lie there."),
        "skipDelete": flag("Keeps it when the object is deleted."),
        "deletionPolicy": text("\"FORCE\" or \"ABANDON\"."),
    });
    let (settings, _) = add(&harbor(), "Berth", spec);

    assert_eq!(settings["identity"]["id"], "client");
    assert_eq!(settings["fields"]["draught"], json!({"name": "depth"}));
    assert_eq!(settings["fields"]["denied"], json!({"name": "deny"}));
    assert_eq!(settings["fields"]["channel"], json!({"readsAs": {"auto": ["*"]}}));
    assert_eq!(settings["fields"]["chart"], json!({"resourceName": true}));
    assert_eq!(settings["fields"].get("seal"), None);
    let force = json!({"forceWhen": {"spec": "forceDelete", "equals": true}});
    assert_eq!(settings["methods"]["delete"]["request"]["force"], force);
    let those = |key: &str| -> Vec<_> {
        let extras = settings["extraFields"].as_object().unwrap().iter();
        extras.filter(|(_, extra)| extra.get(key).is_some()).map(|(path, _)| path.as_str()).collect()
    };
    assert_eq!(those("ignored"), ["spec.description", "spec.ignoreShips", "spec.rank"]);
    assert_eq!(those("unsupported"), ["spec.deletionPolicy", "spec.skipDelete"]);
}

#[test]
fn an_id_that_may_only_adopt_stays_the_servers() {
    let spec = json!({"pierRef": reference(""), "resourceID": text("Its name."), "tug": text("")});
    assert_eq!(add(&harbor(), "Berth", spec).0["identity"].get("id"), None);
}

#[test]
fn the_only_one_of_its_kind_has_a_fixed_id() {
    let (settings, _) = add(&harbor(), "Office", json!({"motto": text("")}));
    assert_eq!(settings["identity"]["patterns"], json!(["projects/{project}/offices/main"]));
}

#[test]
fn what_can_only_be_updated_exists_by_itself_if_it_has_a_crd() {
    let project = harbor();
    project.run(&["add", "example.harbor.v1.Tide"]).exits(2);
    let pier = text("Such as `projects/{p}/locations/{l}/piers/{pier}`.");
    let (settings, _) = add(&project, "Tide", json!({"pier": pier, "height": {"type": "integer"}}));
    assert_eq!(settings["methods"], json!({"create": false}));
    assert_eq!(settings["identity"]["variables"]["pier"]["whole"], true);
}
