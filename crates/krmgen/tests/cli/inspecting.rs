//! `list` and `crds`.

use serde_json::{Value, json};

use crate::project::{BOOK, MESSAGES, Project};

const READ_ONLY: &str = r#"syntax = "proto3";
package example.catalogue.v1;
service Catalogue { rpc GetEntry(Entry) returns (Entry); }
message Entry { string name = 1; }
"#;

fn project() -> Project {
    let project = Project::started();
    project.write("protos/catalogue.proto", READ_ONLY);
    project.ok(&["add", MESSAGES[1]]);
    project
}

#[test]
fn list_says_whether_and_how_each_resource_can_be_managed() {
    assert_eq!(
        project().run_untouched(&["list"]).exits(0).stdout,
        "\
MESSAGE                     KIND          METHODS                        ID      MANAGEABLE
example.catalogue.v1.Entry  -             Get                            -       no: it has neither a Create nor an Update method
example.library.v1.Book     -             Get,List,Create,Update,Delete  client  yes
example.library.v1.Shelf    LibraryShelf  Get,List,Create,Update,Delete  client  yes, long-running
"
    );
}

#[test]
fn list_takes_the_start_of_a_package_and_gives_json() {
    let listed: Value = serde_json::from_str(&project().ok(&["list", "example.library", "-o", "json"]).stdout).unwrap();
    let [book, shelf] = listed["resources"].as_array().unwrap().as_slice() else { panic!("{listed}") };
    assert_eq!([&book["message"], &book["kind"]], [&json!(MESSAGES[0]), &Value::Null]);
    let expected = json!({
        "message": MESSAGES[1], "kind": "LibraryShelf", "manageable": true, "reason": null, "id": "client",
        "patterns": ["shelves/{shelf}"], "methods": ["Get", "List", "Create", "Update", "Delete"], "longRunning": true,
        "openQuestion": false,
    });
    assert_eq!(*shelf, expected);
}

#[test]
fn crds_prints_all_kinds_or_those_named() {
    let project = Project::library();
    let names = |arguments: &[&str]| {
        let documents = krmgen_yaml::parse(&project.run_untouched(arguments).exits(0).stdout).unwrap();
        documents.iter().map(|crd| crd.value["metadata"]["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(names(&["crds"]), ["librarybooks.library.example.com", "libraryshelves.library.example.com"]);
    assert_eq!(names(&["crds", "libraryshelf"]), ["libraryshelves.library.example.com"]);
    let on_disk = krmgen_yaml::parse(&project.read(&format!("{BOOK}/crd.generated.yaml"))).unwrap();
    assert_eq!(project.crd("LibraryBook"), on_disk[0].value);
}

#[test]
fn with_comments_off_only_crds_shows_them() {
    const COMMENT: &str = "The title on the spine.";
    let project = Project::library();
    let holders = || {
        let files = project.snapshot().into_iter().filter(|(path, _)| path.starts_with("services/"));
        files.filter(|(_, file)| String::from_utf8_lossy(&file.bytes).contains(COMMENT)).count()
    };
    assert!(holders() > 0);
    project.append("krmgen.yaml", "comments: false\n");
    project.ok(&["generate"]);
    assert_eq!(holders(), 0);
    assert!(project.ok(&["crds"]).stdout.contains(COMMENT));
}
