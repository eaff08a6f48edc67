//! `krmgen import`, and what the other commands make of its protos.

use serde_json::{Value, json};

use crate::project::Project;

const DOCUMENT: &str = "library.json";
const PROTO: &str = "apis/library/v1/library.proto";
const SHELF: &str = "services/library/src/shelf";

fn project() -> Project {
    let project = Project::empty();
    project.write(DOCUMENT, include_str!("../../../krmgen-import/tests/library.json"));
    project.ok(&["import", DOCUMENT, "--out", "apis"]);
    project.ok(&["init", ".", "--domain", "example.com", "--proto-path", "apis"]);
    project
}

#[test]
fn an_imported_api_is_managed_over_rest_with_no_config() {
    let project = project();
    let listed: Value = serde_json::from_str(&project.ok(&["list", "-o", "json"]).stdout).unwrap();
    let brief = |it: &Value| json!([it["message"], it["manageable"], it["id"], it["longRunning"], it["patterns"]]);
    let books = ["projects/{project}/books/{book}", "folders/{folder}/books/{book}"];
    assert_eq!(
        listed["resources"].as_array().unwrap().iter().map(brief).collect::<Vec<_>>(),
        [
            json!(["library.v1.Book", true, "client", true, books]),
            json!(["library.v1.Shelf", true, "client", false, ["shelves/{shelf}"]])
        ]
    );

    project.ok(&["add", "--all"]);
    let shelf: Value = serde_json::from_str(&project.read(&format!("{SHELF}/definition.generated.json"))).unwrap();
    assert_eq!([&shelf["protocol"]["transport"], &shelf["endpoint"]["host"]], ["rest", "library.example.com"]);
    assert_eq!(shelf["protocol"]["methods"]["library.v1.ShelvesService.UpdateShelf"]["update"], "mergePatch");
    assert_eq!(shelf["identity"]["fields"], json!({"name": "id"}));
    assert_eq!(shelf["methods"]["list"]["request"], json!({"page_size": "pageSize", "page_token": "pageToken"}));
}

#[test]
fn a_matched_crd_may_give_the_id_in_the_field_that_holds_it() {
    let (source, project) = (project(), project());
    source.ok(&["add", "library.v1.Shelf"]);
    source.append(&format!("{SHELF}/resource.yaml"), "identity: {idField: name}\nfields: {name: {}}\n");
    project.write("crd.yaml", &source.ok(&["crds"]).stdout);
    project.ok(&["add", "library.v1.Shelf", "--match-crd", "crd.yaml"]);
    let settings = project.read(&format!("{SHELF}/resource.yaml"));
    assert!(settings.contains("idField: name") && !settings.contains("ignored"), "{settings}");
}

#[test]
fn a_second_import_rewrites_only_its_own_file_and_only_if_that_changes() {
    let project = project();
    assert_eq!(project.run_untouched(&["import", DOCUMENT]).exits(0).stderr, format!("imported ./{PROTO}\n"));
    project.ok(&["import", DOCUMENT, "--only", "shelves.get,shelves.insert"]);
    assert_eq!(project.read(PROTO).matches("  rpc ").count(), 2);

    project.write(PROTO, "syntax = \"proto3\";\n");
    let said = project.run_untouched(&["import", DOCUMENT]).exits(2).stderr;
    assert!(said.contains("this file is not an imported one"), "{said}");
}

#[test]
fn what_cannot_be_expressed_stops_the_import_until_it_may_be_left_out() {
    let project = project();
    project.replace(DOCUMENT, r#""insert": {"#, r#""insert": {"supportsMediaUpload": true, "#);
    let said = project.run_untouched(&["import", DOCUMENT]).exits(2).stderr;
    assert!(said.contains("`shelves.insert` uploads media") && said.contains("--skip-unsupported"), "{said}");
    let said = project.ok(&["import", DOCUMENT, "--skip-unsupported"]).stderr;
    assert!(said.starts_with("warning: left out: `shelves.insert` uploads media\n"), "{said}");
    assert!(!project.read(PROTO).contains("CreateShelf"));
}

#[test]
fn bad_input_gets_its_cause_and_changes_nothing() {
    let project = project();
    let refused = |text: &str, flags: &[&str], cause: &str| {
        project.write("bad.json", text);
        let said = project.run_untouched(&[&["import", "bad.json"], flags].concat()).exits(2).stderr;
        assert!(said.contains(cause) && said.contains("help: "), "{said}");
    };
    let good = project.read(DOCUMENT);
    refused("{\n\"openapi\": \"3.0.0\"}", &[], "not a Discovery document: missing field `name` at line 2");
    refused(&good.replace("https://library.example.com/", "library"), &[], "is not a URL with a host");
    refused(&good.replace(r#""revision""#, r#""features": ["dataWrapper"], "revision""#), &[], "`data` member");
    refused(&good, &["--package", "../up"], "`../up` is not a name for a proto package");
    refused(&good, &["--only", "shelfs"], "did you mean `shelves`?");
}

#[test]
fn values_must_be_those_of_a_flag_or_an_enum() {
    let project = project();
    project.ok(&["add", "library.v1.Shelf"]);
    let generate = |fields: &str| {
        let settings = format!("kind: LibraryShelf\nmessage: library.v1.Shelf\nfields: {{{fields}}}\n");
        project.write(&format!("{SHELF}/resource.yaml"), &settings);
        project.run(&["generate", "--accept-breaking"])
    };
    for (fields, cause) in [
        ("theme: {values: {A: b}}", "`values` needs a flag or an enum"),
        ("wood: {values: {HARD: oaks}}", "`wood` has no value `oaks`"),
        ("wood: {type: boolean, values: {HARD: oak}}", "the keys of `values` are not of the field's `type`"),
    ] {
        let said = generate(fields).exits(2).stderr;
        assert!(said.contains(cause), "{said}");
    }
    generate("open: {values: {OPEN: true, SHUT: false}}, wood: {name: hard, type: boolean, values: {true: oak, false: pine}}").exits(0);
    let spec = &project.crd("LibraryShelf")["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    assert_eq!([&spec["properties"]["open"]["type"], &spec["properties"]["hard"]["type"]], ["string", "boolean"]);
}
