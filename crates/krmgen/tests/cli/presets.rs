//! Defaults, presets and a kind's own settings, laid over each other.

use serde_json::json;

use crate::project::{BOOK, Project};

#[test]
fn later_layers_win_and_lists_accumulate() {
    let project = Project::library();
    project.append(
        "krmgen.yaml",
        "defaults:
  crd: {group: project, version: v1alpha1, categories: [project]}
presets:
  base:
    crd: {categories: [base], plural: volumes}
    fields: {author: {name: writer, validate: {minLength: 1, maxLength: 10}}}
  strict:
    presets: [base]
    crd: {categories: [strict, project]}
    fields: {author: {validate: {maxLength: 20}}}
",
    );
    project.write("services/library/service.yaml", "defaults:\n  crd: {group: service, categories: [service]}\n");
    project.append(&format!("{BOOK}/resource.yaml"), "presets: [strict, base]\ncrd: {plural: tomes}\n");

    let book = &project.crd("LibraryBook")["spec"];
    assert_eq!(book["group"], "service.example.com");
    assert_eq!(book["names"]["plural"], "tomes");
    assert_eq!(book["names"]["categories"], json!(["project", "service", "base", "strict"]));
    let writer = &book["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["writer"];
    assert_eq!([&writer["minLength"], &writer["maxLength"]], [1, 20]);
    assert_eq!(project.crd("LibraryShelf")["spec"]["names"]["categories"], json!(["project", "service"]));
}

#[test]
fn a_shared_field_setting_applies_to_the_kinds_that_have_the_field() {
    let project = Project::library();
    let shelf = project.crd("LibraryShelf");
    project.append("krmgen.yaml", "defaults:\n  fields: {isbn: {name: edition}}\n");
    assert!(project.ok(&["crds", "LibraryBook"]).stdout.contains(" edition:\n"));
    assert_eq!(project.crd("LibraryShelf"), shelf);
}
