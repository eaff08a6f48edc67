//! The JSON Schemas that editors complete config files from.

use std::fs;

use serde_json::Value;

use crate::project::{BOOK, MESSAGES, Project};

/// The schema that the file's first line leads to.
fn schema_of(project: &Project, path: &str) -> Value {
    let text = project.read(path);
    let named = text.lines().next().unwrap().strip_prefix("# yaml-language-server: $schema=");
    let file = project.root.join(path).with_file_name(named.unwrap_or_else(|| panic!("{path}: {text}")));
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn each_scaffolded_file_names_its_schema() {
    let (project, book) = (Project::library(), format!("{BOOK}/resource.yaml"));
    for (path, key) in [("krmgen.yaml", "domain"), ("services/library/service.yaml", "endpoint"), (&book, "fields")] {
        assert!(schema_of(&project, path)["properties"][key]["description"].is_string(), "{path}");
    }
}

#[test]
fn a_file_that_matches_a_crd_names_its_schema() {
    let project = Project::started();
    project.write("shelf.yaml", &Project::library().ok(&["crds", "LibraryShelf"]).stdout);
    project.ok(&["add", MESSAGES[1], "--match-crd", "shelf.yaml"]);
    assert!(schema_of(&project, "services/library/src/shelf/resource.yaml")["properties"]["fields"].is_object());
}
