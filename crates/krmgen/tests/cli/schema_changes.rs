//! `crd-diff`, and the refusal of a breaking change.

use crate::project::{BOOK, LIBRARY_PROTO, Project};

#[test]
fn crd_diff_compares_crds_and_locks_and_exits_with_1_on_a_breaking_change() {
    let (project, lock) = (Project::library(), format!("{BOOK}/schema.lock"));
    project.write("old.yaml", &project.ok(&["crds", "LibraryBook"]).stdout);
    assert_eq!(project.ok(&["crd-diff", "old.yaml", &lock]).stdout, "");

    project.replace(LIBRARY_PROTO, "string author = 3;", "string author = 3;\n  string editor = 30;");
    project.ok(&["generate"]);
    let added = project.ok(&["crd-diff", "old.yaml", &lock]).stdout;
    assert_eq!(added, "compatible  LibraryBook: spec.editor is added (v1alpha1)\n");
    let removed = project.run(&["crd-diff", &lock, "old.yaml"]).exits(1).stdout;
    assert_eq!(removed, "breaking    LibraryBook: spec.editor is removed (v1alpha1)\n");
}

#[test]
fn crd_diff_pairs_the_crds_of_streams_and_lists_by_name() {
    let project = Project::library();
    project.write("both.yaml", &project.ok(&["crds"]).stdout);
    project.write("one.json", &serde_json::json!({"kind": "List", "items": [project.crd("LibraryShelf")]}).to_string());
    assert_eq!(project.ok(&["crd-diff", "one.json", "both.yaml"]).stdout, "compatible  LibraryBook is added\n");
    let removed = project.run(&["crd-diff", "both.yaml", "one.json"]).exits(1).stdout;
    assert_eq!(removed, "breaking    LibraryBook is removed\n");
}

#[test]
fn a_breaking_change_is_refused_until_it_is_accepted() {
    let project = Project::library();
    project.replace(LIBRARY_PROTO, "string author = 3;", "int64 author = 3;");
    let refusal = project.run_untouched(&["generate"]).exits(2).stderr;
    assert!(refusal.contains("spec.author changes from string to integer"), "{refusal}");
    project.ok(&["generate", "--accept-breaking"]);
    assert!(project.read(&format!("{BOOK}/schema.lock")).contains("  spec.author integer"));
    project.ok(&["generate", "--check"]);
}
