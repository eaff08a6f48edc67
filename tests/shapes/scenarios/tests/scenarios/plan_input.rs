//! How `plan` reads manifests.

use serde_json::json;

use crate::scene::{Output, manifest, run_manager};

const HEAD: &str = "apiVersion: farm.example.com/v1alpha1\nkind: FarmTractor\nmetadata:\n  name: red\n";

async fn plan(text: &str) -> Output {
    let files = [("in.yaml", text), ("observed.json", "[]")];
    run_manager(&files, &["plan", "-f", "in.yaml", "--observed", "observed.json"]).await
}

#[tokio::test]
async fn a_manifest_means_the_same_however_it_is_saved() {
    let plain = format!("{HEAD}spec:\n  colour: red\n  engine:\n    power: 4\n    cylinders: 4\n");
    let expected = plan(&plain).await;
    assert_eq!(expected.code, 1, "{}", expected.stderr);
    for text in [
        format!("\u{feff}{plain}"),
        plain.replace('\n', "\r\n"),
        format!("# first\n---\n---\n{}---\n# last\n", plain.replace('\n', " # why\n")),
        format!("{HEAD}spec:\n  colour: red\n  engine:\n    power: &four 4\n    <<: {{cylinders: *four}}\n"),
        format!("{:#}", manifest("Tractor", "red", json!({"colour": "red", "engine": {"power": 4, "cylinders": 4}}))),
    ] {
        assert_eq!(plan(&text).await.stdout, expected.stdout, "{text:?}");
    }
}

#[tokio::test]
async fn a_folder_gives_its_yaml_and_json_files() {
    let blue = manifest("Tractor", "blue", json!({})).to_string();
    let files = [("a.yml", HEAD), ("b.json", &blue), ("observed.txt", "[]")];
    let changes = run_manager(&files, &["plan", "-f", ".", "--observed", "observed.txt", "-o", "json"]).await.changes();
    assert_eq!(changes.iter().map(|change| &change["name"]).collect::<Vec<_>>(), ["red", "blue"]);
}

#[tokio::test]
async fn every_unknown_field_and_wrong_type_is_named_with_its_path_and_line() {
    let spec = "spec:\n  color: red\n  seats: two\n  tools:\n    - id: a\n    - width: [1]\n";
    let output = plan(&format!("{HEAD}{spec}")).await;
    assert_eq!(output.code, 2);
    for mistake in [
        "in.yaml:6: spec.color: unknown field; did you mean `colour`?",
        "in.yaml:7: spec.seats: must be a whole number",
        "in.yaml:10: spec.tools[1].width: must be a whole number",
    ] {
        assert!(output.stdout.contains(mistake), "{}", output.stdout);
    }
}

#[tokio::test]
async fn a_mistyped_kind_is_blocked() {
    for kind in ["farmtractor", "FarmTractor.", "' FarmTractor '", "\u{ff26}armTractor"] {
        let output = plan(&HEAD.replace("FarmTractor", kind)).await;
        assert_eq!(output.code, 2, "{kind}");
        assert!(output.stdout.contains("in.yaml:2: there is no kind"), "{}", output.stdout);
    }
}

#[tokio::test]
async fn a_kind_of_our_domain_that_is_not_built_in_is_named_and_fails_unless_waived() {
    let text = HEAD.replace("FarmTractor", "FarmTrailer");
    let output = plan(&text).await;
    assert!(output.code == 2 && output.stdout.starts_with("! skipped FarmTrailer red\n"), "{}", output.stdout);
    let (files, args) =
        ([("-", &*text), ("none", "[]")], ["plan", "-f", "-", "--observed", "none", "--skip-unknown-kinds"]);
    assert_eq!(run_manager(&files, &args).await.code, 0);
    assert_eq!(plan(&text.replace("example.com", "example.org")).await.code, 0);
}

#[tokio::test]
async fn an_empty_file_of_resources_is_refused() {
    let output = run_manager(&[("-", HEAD), ("none", "\n")], &["plan", "-f", "-", "--observed", "none"]).await;
    assert_eq!(
        (output.code, &*output.stderr),
        (2, "error: none: is empty; to say that no resource exists, write []\n")
    );
}

#[tokio::test]
async fn what_the_crd_would_refuse_is_blocked_at_its_line() {
    let output = plan(&format!("{HEAD}spec:\n  plate: small\n")).await;
    assert!(
        output.stdout.contains("in.yaml:6: spec.plate: the value does not match \"^[A-Z0-9]+$\""),
        "{}",
        output.stdout
    );
    assert_eq!((output.code, plan(&format!("{HEAD}spec:\n  plate: BIG1\n")).await.code), (2, 1));
}

#[tokio::test]
async fn broken_input_and_input_over_a_limit_is_refused_with_the_cause() {
    let doubling = (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]", level - 1));
    for (text, cause) in [
        (format!("{HEAD}spec:\n  colour: [red\n"), "in.yaml:6: "),
        (format!("{HEAD}spec:\n  seats: 1\n  seats: 2\n"), "in.yaml:7: duplicate"),
        ("name: red\n".to_owned(), "in.yaml:1: not a Kubernetes object"),
        (String::new(), "holds no object"),
        (" ".repeat(krmgen_yaml::MAX_BYTES + 1), "limit of 16 MiB"),
        ("[".repeat(100) + &"]".repeat(100), "limit of 64 levels"),
        (format!("a: &a 1\nb: [{}]\n", "*a, ".repeat(10_001)), "limit of 10000 aliases"),
        (format!("a0: &a0 x\n{}\n", doubling.collect::<Vec<_>>().join("\n")), "aliases repeat more than the limit"),
    ] {
        let output = plan(&text).await;
        assert_eq!((output.code, output.stdout.as_str()), (2, ""), "{cause}");
        assert!(output.stderr.contains(cause), "{cause}: {}", output.stderr);
    }
}
