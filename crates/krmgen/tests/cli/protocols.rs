//! What the model works out about each method: how it travels, how it ends, and which token guards it.

use serde_json::{Value, json};

use crate::project::Project;

const BALE: &str = "services/depot/src/bale/resource.yaml";

fn project() -> Project {
    let project = Project::empty();
    project.write("protos/depot.proto", include_str!("protocols/depot.proto"));
    project.ok(&["init", ".", "--domain", "example.com", "--proto-path", "protos"]);
    project
}

fn definition(project: &Project, module: &str) -> Value {
    serde_json::from_str(&project.read(&format!("services/depot/src/{module}/definition.generated.json"))).unwrap()
}

fn rpc<'a>(definition: &'a Value, method: &str) -> &'a Value {
    &definition["protocol"]["methods"][format!("example.depot.v1.Depot.{method}")]
}

#[test]
fn an_apis_own_operation_merge_patch_and_fingerprint_are_inferred() {
    let project = project();
    project.ok(&["add", "example.depot.v1.Bale"]);
    let definition = definition(&project, "bale");
    let poll = json!({"site": {"variable": "site"}, "operation": "operation"});
    let operation = json!({
        "message": "example.depot.v1.Operation", "poll": {"name": "example.depot.v1.Depot.GetOperation", "request": poll},
        "name": "name", "state": "status", "done": ["DONE"], "failed": ["ABORTED"],
        "error": {"details": "error.errors"}, "target": "target_link",
    });
    assert_eq!(definition["protocol"]["operation"], operation);
    let update = rpc(&definition, "UpdateBale");
    let http = json!([{"verb": "PATCH", "path": "/depot/v1/{bale.name=sites/*/bales/*}", "body": {"field": "bale"}}]);
    assert_eq!([&update["http"], &update["completion"]], [&http, &json!({"operation": ""})]);
    assert_eq!([&update["update"], &update["token"]], ["mergePatch", "fingerprint"]);
    let schema = &project.crd("DepotBale")["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    assert_eq!(schema["properties"]["spec"]["properties"]["fingerprint"], Value::Null);
}

#[test]
fn an_operation_that_cannot_be_followed_is_refused_until_config_says_how() {
    let project = project();
    let said = project.run_untouched(&["add", "example.depot.v1.Pallet"]).exits(2).stderr;
    assert!(said.contains("its writes return an operation") && said.contains("`methods.poll`"), "{said}");

    let file = "services/depot/src/pallet/resource.yaml";
    project.write(file, "kind: DepotPallet\nmessage: example.depot.v1.Pallet\nmethods:\n  poll: Track\n  operation:\n");
    for (setting, missing) in [("state: phase", "done"), ("done: [over]", "error")] {
        project.append(file, &format!("    {setting}\n"));
        let said = project.run_untouched(&["generate"]).exits(2).stderr;
        assert!(said.contains(&format!("set `methods.operation.{missing}`")), "{said}");
    }
    project.append(file, "    error: trouble\n");
    project.ok(&["generate"]);
    let definition = definition(&project, "pallet");
    assert_eq!(definition["protocol"]["operation"]["poll"]["request"], json!({"job_id": "operation"}));
    assert_eq!(rpc(&definition, "CreatePallet")["completion"], json!({"operation": "job_id"}));
    assert_eq!(rpc(&definition, "DeletePallet")["completion"], Value::Null);
    let update = rpc(&definition, "UpdatePallet");
    assert_eq!([&update["update"], &update["token"]], [&json!("replace"), &Value::Null]);

    project.write("services/depot/service.yaml", "transport: rest\n");
    let said = project.run_untouched(&["generate"]).exits(2).stderr;
    assert!(said.contains("Depot.Track has no HTTP binding"), "{said}");
}

#[test]
fn a_resource_whose_create_is_not_understood_is_refused_until_config_names_it() {
    const CAUSE: &str = "it can be deleted, but no method is known to create it";
    let project = project();
    let listed = project.ok(&["list"]).stdout;
    assert!(listed.lines().any(|line| line.contains("v1.Gate ") && line.ends_with(CAUSE)), "{listed}");
    assert!(project.run_untouched(&["add", "example.depot.v1.Gate"]).exits(2).stderr.contains(CAUSE));

    let file = "services/depot/src/gate/resource.yaml";
    project.write(file, "kind: DepotGate\nmessage: example.depot.v1.Gate\n");
    assert!(project.run_untouched(&["generate"]).exits(2).stderr.contains(CAUSE));
    project.append(file, "methods: {create: {name: Erect}}\n");
    project.ok(&["generate"]);
    assert_eq!(definition(&project, "gate")["methods"]["existsByItself"], Value::Null);
}

#[test]
fn a_host_may_use_only_the_variables_of_the_kinds_name() {
    let project = project();
    project.ok(&["add", "example.depot.v1.Bale"]);
    project.append("services/depot/service.yaml", "regionalEndpoint: '{region}-depot.example.com'\n");
    let said = project.run_untouched(&["generate"]).exits(2).stderr;
    assert!(said.contains("needs a `region`, and the resource's name has none"), "{said}");
    project.append(BALE, "regionalEndpoint: '{site}-depot.example.com'\n");
    project.ok(&["generate"]);
    assert_eq!(definition(&project, "bale")["endpoint"]["regional"], "{site}-depot.example.com");
}

#[test]
fn collections_that_differ_in_scope_are_one_kind_and_their_setters_are_routes() {
    let project = Project::empty();
    project.write("protos/fleets.proto", include_str!("protocols/fleets.proto"));
    project.ok(&["init", ".", "--domain", "example.com", "--proto-path", "protos"]);
    project.ok(&["add", "example.fleets.v1.Fleet"]);
    let file = "services/fleets/src/fleet/definition.generated.json";
    let read = || serde_json::from_str::<Value>(&project.read(file)).unwrap();
    let definition = read();
    let (identity, methods) = (&definition["identity"], &definition["methods"]);
    assert_eq!([&identity["id"], &identity["locationField"]], ["client", "location"]);
    assert_eq!(identity["fields"].get("fleet"), None);
    let short = |method: &Value| method["name"].as_str().unwrap().trim_start_matches("example.fleets.v1.").to_owned();
    assert_eq!([&methods["create"], &methods["update"]].map(short), ["RegionFleets.Insert", "RegionFleets.Patch"]);

    let routes = methods["routes"].as_array().unwrap().iter();
    let routes: Vec<_> = routes.map(|route| format!("{} {}", short(&route["method"]), route["fields"][0])).collect();
    let expected = [r#"SetEscortFlag "escort_flag""#, r#"RemoveShips "ships""#, r#"AddShips "ships""#];
    assert_eq!(routes, expected.map(|route| format!("RegionFleets.{route}")));
    let global =
        |method: &str| short(&methods["collections"][0]["methods"][format!("example.fleets.v1.RegionFleets.{method}")]);
    assert_eq!(["Insert", "AddShips"].map(global), ["GlobalFleets.Insert", "GlobalFleets.Patch"]);

    let only = "identity: {patterns: [\"projects/{project}/global/fleets/{fleet}\"]}\n";
    project.append("services/fleets/src/fleet/resource.yaml", only);
    project.ok(&["generate", "--accept-breaking"]);
    let methods = &read()["methods"];
    assert_eq!((short(&methods["create"]).as_str(), methods.get("collections")), ("GlobalFleets.Insert", None));
}
