//! `krmgen reference`.

use std::fs;
use std::path::Path;

use krmgen_testkit::Cluster;

use crate::golden;
use crate::project::{BOOK, LIBRARY_PROTO, Project, Run, checkout, krmgen};

const BOOK_PAGE: &str = "target/reference/kinds/LibraryBook.md";

fn pages_of(project: &str) -> Project {
    let pages = Project::empty();
    Run::of(krmgen(&checkout().join(project), &["reference"]).arg(&pages.root)).exits(0);
    pages
}

#[test]
fn a_page_has_the_kind_s_facts_a_sample_and_every_field() {
    let pages = pages_of("examples/library");
    let expected = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/reference/LibraryBook.golden.md");
    if let Some(mismatch) = golden::mismatch(&expected, &pages.read("kinds/LibraryBook.md")) {
        panic!("{mismatch}");
    }
    assert!(pages.read("README.md").contains("| [LibraryShelf](kinds/LibraryShelf.md) |"));
}

#[test]
fn comments_stay_text_and_reach_the_pages_of_a_project_that_commits_none() {
    let project = Project::library();
    project.append("krmgen.yaml", "comments: false\n");
    project.replace(LIBRARY_PROTO, "// Who wrote it.", "// One | two <b>x</b> [a](b)\n  // `a_*|<c>`");
    project.ok(&["reference"]);
    let page = project.read(BOOK_PAGE);
    assert!(page.contains(r"| `author` | string | One \| two \<b\>x\</b\> \[a\](b) `a_*\|<c>` |"), "{page}");
}

#[test]
fn the_sample_is_the_minimal_fixture_or_is_made_up() {
    let project = Project::library();
    project.append(&format!("{BOOK}/fixtures/minimal/create.yaml"), "  author: ${folder}\n");
    project.ok(&["reference"]);
    let edited = project.read(BOOK_PAGE);
    fs::remove_dir_all(project.root.join(BOOK).join("fixtures")).unwrap();
    project.ok(&["reference"]);
    assert_ne!(edited, project.read(BOOK_PAGE));
    // Without its quotes it would be a number.
    assert_eq!(edited.replace("  author: \"123456789012\"\n", ""), project.read(BOOK_PAGE));
}

#[test]
fn stale_pages_go_and_pages_written_by_hand_stay() {
    let project = Project::library();
    project.write("docs/kinds/notes.md", "mine\n");
    project.ok(&["reference", "docs"]);
    fs::remove_file(project.root.join(BOOK).join("resource.yaml")).unwrap();
    let before = project.snapshot();
    project.ok(&["reference", "docs"]);
    assert_eq!(project.touched_since(&before), ["docs/README.md", "docs/kinds/LibraryBook.md"]);

    project.write("docs/README.md", "mine\n");
    assert!(project.run_untouched(&["reference", "docs"]).exits(2).stderr.contains("README.md"));
}

#[tokio::test]
async fn the_api_server_takes_every_sample() {
    let cluster = Cluster::start().await.unwrap();
    let crds = Run::of(&mut krmgen(&checkout().join("tests/shapes"), &["crds"])).exits(0).stdout;
    let crds: Vec<_> = krmgen_yaml::parse(&crds).unwrap().into_iter().map(|document| document.value).collect();
    cluster.install_crds(&crds).await.unwrap();
    let pages = pages_of("tests/shapes");
    for crd in &crds {
        let kind = crd["spec"]["names"]["kind"].as_str().unwrap();
        let page = pages.read(&format!("kinds/{kind}.md"));
        let sample = page.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
        assert!(sample.contains(&format!("kind: {kind}\n")) && !sample.contains("${"), "{sample}");
        cluster.apply(sample).await.unwrap_or_else(|error| panic!("{sample}{error}"));
    }
}
