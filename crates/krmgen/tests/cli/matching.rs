//! `krmgen add --match-crd`, on a CRD of our own that differs from its proto in each of the usual ways.

use std::fs;

use crate::golden;
use crate::project::{BOOK, MESSAGES, Project, checkout};

const CASE: &str = "crates/krmgen/tests/cli/matching";
const DEPOT: &str = "services/depot/src/crate_store";

fn with_depot() -> Project {
    let project = Project::started();
    for (from, to) in [("depot.proto", "protos/depot.proto"), ("crd.yaml", "crd.yaml")] {
        project.write(to, &fs::read_to_string(checkout().join(CASE).join(from)).unwrap());
    }
    project.append("krmgen.yaml", "externalKinds:\n  NetRoute: {apiVersion: net.example.com/v1, refNames: [route]}\n");
    project
}

#[test]
fn the_settings_and_the_notes_are_as_recorded() {
    let project = with_depot();
    let run = project.ok(&["add", "example.depot.v1.CrateStore", "--match-crd", "crd.yaml"]);
    let notes: Vec<_> = run.stderr.lines().filter(|line| line.starts_with("note:")).collect();
    let outcome = format!("{}---\n{}\n", project.read(&format!("{DEPOT}/resource.yaml")), notes.join("\n"));
    assert_eq!(golden::mismatch(&checkout().join(CASE).join("outcome.golden.txt"), &outcome), None);

    let changes = project.ok(&["crd-diff", "crd.yaml", &format!("{DEPOT}/schema.lock")]).stdout;
    assert!(changes.contains("spec.capacity is added") && !changes.contains("breaking"), "{changes}");
}

#[test]
fn a_crd_of_our_own_needs_no_settings() {
    let source = Project::library();
    let project = Project::started();
    project.write("book.yaml", &source.ok(&["crds", "LibraryBook"]).stdout);
    project.write("shelf.yaml", &source.ok(&["crds", "LibraryShelf"]).stdout);
    project.ok(&["add", MESSAGES[0], MESSAGES[1], "--match-crd", "book.yaml", "--match-crd", "shelf.yaml"]);
    for file in ["resource.yaml", "schema.lock"].map(|file| format!("{BOOK}/{file}")) {
        assert_eq!(project.read(&file), source.read(&file));
    }
}

#[test]
fn a_crd_that_does_not_fit_and_a_file_that_is_no_crd_change_nothing() {
    let project = with_depot();
    project.write("pod.yaml", "apiVersion: v1\nkind: Pod\n");
    let before = project.snapshot();
    for (file, cause) in [
        ("crd.yaml", "crd.yaml: this CRD does not fit example.library.v1.Book"),
        ("pod.yaml", "pod.yaml:1: is not a CustomResourceDefinition"),
        ("absent.yaml", "absent.yaml: cannot be read"),
    ] {
        let run = project.run(&["add", MESSAGES[0], "--match-crd", file]).exits(2);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
        assert!(project.snapshot() == before, "{file} changed the project");
    }
}
