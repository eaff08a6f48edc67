//! Resources that stray from the standard methods: each works, or is refused with a remedy that works.

use serde_json::{Value, json};

use crate::project::Project;

const PROTO: &str = include_str!("odd_resources/harbour.proto");

fn project() -> Project {
    let project = Project::empty();
    project.write("protos/harbour.proto", PROTO);
    project.ok(&["init", ".", "--domain", "example.com", "--proto-path", "protos"]);
    project
}

fn yaml(project: &Project, path: &str) -> Value {
    krmgen_yaml::parse(&project.read(&format!("services/harbour/src/{path}"))).unwrap().remove(0).value
}

fn identity(project: &Project, module: &str) -> Value {
    yaml(project, &format!("{module}/definition.generated.json"))["identity"].take()
}

#[test]
fn a_resource_whose_id_cannot_be_learnt_is_refused_until_config_names_the_field() {
    const CAUSE: &str = "its Create takes no id, and none of its fields is known to hold one";
    let project = project();
    let listed = project.ok(&["list"]).stdout;
    assert!(listed.lines().any(|line| line.contains("v1.Rule ") && line.ends_with(CAUSE)), "{listed}");
    let said = project.run_untouched(&["add", "example.harbour.v1.Rule"]).exits(2).stderr;
    assert!(said.contains(CAUSE) && said.contains("`identity.fields`"), "{said}");

    let file = "services/harbour/src/rule/resource.yaml";
    project.write(file, "kind: HarbourRule\nmessage: example.harbour.v1.Rule\n");
    assert!(project.run_untouched(&["generate"]).exits(2).stderr.contains(CAUSE));
    project.append(file, "identity: {id: client, fields: {priority: id}}\n");
    project.ok(&["generate"]);
    assert_eq!(identity(&project, "rule")["fields"], json!({"priority": "id"}));
}

#[test]
fn a_create_whose_reply_cannot_hold_the_id_is_refused_until_config_says_who_picks_it() {
    let project = project();
    let said = project.run_untouched(&["add", "example.harbour.v1.Buoy"]).exits(2).stderr;
    let remedy = "identity: {id: client, fields: {name: id}}";
    assert!(said.contains("the reply does not give one") && said.contains(remedy), "{said}");

    let config = format!("kind: HarbourBuoy\nmessage: example.harbour.v1.Buoy\n{remedy}\n");
    project.write("services/harbour/src/buoy/resource.yaml", &config);
    project.ok(&["generate"]);
    assert_eq!(identity(&project, "buoy")["fields"], json!({"name": "id"}));
}

#[test]
fn a_parent_that_list_cannot_do_without_is_required_unless_config_says_otherwise() {
    let project = project();
    let required = || {
        let mut crd = project.crd("HarbourFleet");
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["required"].take()
    };
    project.ok(&["add", "example.harbour.v1.Fleet"]);
    assert_eq!(required(), json!(["parent"]));
    project.append("services/harbour/src/fleet/resource.yaml", "fields: {parent: {required: false}}\n");
    assert_eq!(required(), Value::Null);
}

#[test]
fn a_delete_always_carries_the_id_even_if_its_path_does_not() {
    let project = project();
    project.ok(&["add", "example.harbour.v1.Pilot"]);
    let methods = yaml(&project, "pilot/definition.generated.json")["methods"].take();
    let pieces = json!({"port": {"variable": "port"}, "name": "id"});
    assert_eq!([&methods["get"]["request"], &methods["delete"]["request"]], [&pieces; 2]);

    project.append("services/harbour/src/pilot/resource.yaml", "methods: {delete: {request: {name: none}}}\n");
    let said = project.run_untouched(&["generate"]).exits(2).stderr;
    assert!(said.contains("no field of DeletePilot's request takes the resource's name"), "{said}");
}

#[test]
fn with_no_name_field_the_assigned_id_is_read_from_a_field_named_after_it() {
    let project = project();
    project.ok(&["add", "example.harbour.v1.Ticket"]);
    let identity = identity(&project, "ticket");
    assert_eq!([&identity["id"], &identity["fields"]], [&json!("server"), &json!({"ticket_id": "id"})]);
}

#[test]
fn a_required_name_that_create_cannot_carry_is_read_from_the_reply() {
    let project = project();
    project.ok(&["add", "example.harbour.v1.Ledger"]);
    assert_eq!(identity(&project, "ledger")["id"], "server");
}

#[test]
fn a_field_that_no_method_can_send_is_not_required() {
    let project = project();
    let config = "kind: HarbourLicence\nmessage: example.harbour.v1.Licence\nmethods: {create: false}\n";
    project.write("services/harbour/src/licence/resource.yaml", config);
    project.ok(&["generate"]);
    project.ok(&["fixtures", "HarbourLicence"]);
    assert_eq!(yaml(&project, "licence/fixtures/minimal/create.yaml")["spec"], json!({"holder": "holder"}));
    let schema = &project.crd("HarbourLicence")["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    assert_eq!(schema["properties"]["spec"]["required"], json!(["holder"]));
}

#[test]
fn a_fixture_forces_the_deletion_of_an_ancestor_only_for_a_resource_with_no_delete() {
    let project = project();
    project.ok(&["add", "--all"]);
    let annotations = |module| {
        yaml(&project, &format!("{module}/fixtures/minimal/dependencies.yaml"))["metadata"]["annotations"].take()
    };
    assert_eq!(annotations("landing"), json!({"example.com/force-destroy": "true"}));
    assert_eq!(annotations("crane"), Value::Null);
}

/// Matches a CRD of these spec fields, and returns the `resource.yaml` and the notes.
fn matched(project: &Project, message: &str, properties: &Value) -> (Value, String) {
    let spec = json!({"type": "object", "properties": properties});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let plural = format!("{}s", message.to_lowercase());
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.harbour.example.com")},
        "spec": {
            "group": "harbour.example.com", "names": {"kind": message, "plural": plural}, "scope": "Namespaced",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    project.write("crd.json", &crd.to_string());
    let run = project.ok(&["add", &format!("example.harbour.v1.{message}"), "--match-crd", "crd.json"]);
    (yaml(project, &format!("{}/resource.yaml", message.to_lowercase())), run.stderr)
}

#[test]
fn matching_takes_the_id_for_the_clients_only_on_the_word_of_the_protos() {
    let (project, text) = (project(), json!({"type": "string"}));
    let (rate, notes) = matched(&project, "Rate", &json!({"resourceID": text, "currency": text}));
    assert_eq!(rate["identity"], json!({"id": "client", "fields": {"currency": "id"}}));
    assert!(rate["extraFields"].is_null(), "spec.currency should still be sent: {rate}");
    assert!(notes.contains("guessed that the client picks the id, since the name ends in its field"), "{notes}");

    let titled = json!({"resourceID": text, "title": text});
    let (flag, notes) = matched(&project, "Flag", &titled);
    assert_eq!(flag["identity"], json!({"id": "client"}));
    assert!(notes.contains("guessed that the client picks the id, since the comment"), "{notes}");

    for message in ["Notice", "Permit"] {
        matched(&project, message, &titled);
        assert_eq!(identity(&project, &message.to_lowercase())["id"], "server", "{message}");
    }
}

#[test]
fn matching_takes_bytes_for_text_unless_the_crd_says_base64() {
    let properties = json!({"motto": {"type": "string"}, "emblem": {"type": "string", "format": "byte"}});
    let (flag, notes) = matched(&project(), "Flag", &properties);
    assert_eq!(flag["fields"], json!({"motto": {"type": "text"}}));
    assert!(notes.contains("guessed that spec.motto is text"), "{notes}");
}
