//! Workspaces of buf.

use std::os::unix::fs::PermissionsExt;
use std::{env, fs};

use crate::loading::{INIT, KILN, kiln, listed};
use crate::project::{Project, Run, krmgen};

/// Two modules in `protos`, of which one imports from the other and has a folder of drafts.
fn workspace(configs: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    project.write("protos/api/pottery/v1/kiln.proto", &kiln(&["glaze/v1/kiln"], "glaze.v1.Kiln twin = 2;"));
    project.write("protos/api/drafts/wheel.proto", "not yet");
    project.write("protos/common/glaze/v1/kiln.proto", &kiln(&[], "").replace("pottery", "glaze"));
    project.write("protos/tools/sample.proto", "in no module");
    for (path, text) in configs {
        project.write(&format!("protos/{path}"), text);
    }
    project
}

const V2: &str =
    "version: v2\nlint: {use: [STANDARD]}\nmodules:\n- {path: api, excludes: [api/drafts]}\n- path: common\n";

#[test]
fn each_form_of_workspace_gives_its_modules_without_their_excludes() {
    let included = V2.replace("excludes: [api/drafts]", "includes: [api/pottery]");
    let windows = format!("\u{feff}{}", V2.replace('\n', "\r\n"));
    let v1 = [
        ("buf.work.yaml", "version: v1\ndirectories: [api, common]\n"),
        ("api/buf.yaml", "version: v1\nbuild:\n  excludes: [drafts]\n"),
    ];
    for configs in [&[("buf.yaml", V2)][..], &[("buf.yaml", &included)], &[("buf.yaml", &windows)], &v1] {
        let project = workspace(configs);
        project.ok(&INIT);
        assert_eq!(listed(&project), (vec!["glaze.v1.Kiln".to_owned(), KILN.to_owned()], String::new()));

        // One module alone still imports from the other.
        project.replace("krmgen.yaml", "[\"protos\"]", "[protos/api]");
        assert_eq!(listed(&project), (vec![KILN.to_owned()], String::new()));
    }
}

#[test]
fn init_within_a_workspace_needs_no_path() {
    let project = workspace(&[("buf.yaml", V2)]);
    Run::of(&mut krmgen(&project.root.join("protos"), &["init", "..", "--domain", "example.com"])).exits(0);
    assert_eq!(listed(&project).0.len(), 2);
}

#[test]
fn a_config_that_cannot_be_followed_is_named() {
    for (config, cause) in [
        (V2.replace("v2", "v3"), "version `v3`"),
        (V2.replace("common", "absent"), "`absent` is no folder"),
        (V2.replace("excludes", "exclude"), "did you mean `excludes`"),
        ("modules: [".to_owned(), "valid YAML"),
    ] {
        let refusal = workspace(&[("buf.yaml", &config)]).run_untouched(&INIT).exits(2).stderr;
        assert!(refusal.contains("protos/buf.yaml") && refusal.contains(cause), "{refusal}");
    }
}

/// In place of buf, which would call its registry. It exports one module, and logs each call.
const STAND_IN: &str = r#"#!/bin/sh
echo "$*" >> "$0.log"
[ "$*" = "export registry.example.com/potters/clay:c0ffee --output $4" ] || { echo "no such module" >&2; exit 1; }
mkdir -p "$4/clay/v1"
echo 'syntax = "proto3"; package clay.v1; message Clay { string color = 1; }' > "$4/clay/v1/clay.proto"
"#;

#[test]
fn a_dependency_is_exported_by_buf_once_and_only_if_it_is_needed() {
    let project = Project::empty();
    project.write("bin/buf", STAND_IN);
    fs::set_permissions(project.root.join("bin/buf"), fs::Permissions::from_mode(0o755)).unwrap();
    let with_buf = [project.root.join("bin")]
        .into_iter()
        .chain(env::split_paths(&env::var_os("PATH").unwrap()).collect::<Vec<_>>());
    let with_buf = env::join_paths(with_buf).unwrap();
    let run = |path: &std::ffi::OsStr, arguments: &[&str]| {
        Run::of(krmgen(&project.root, arguments).env("PATH", path).env("KRMGEN_CACHE_DIR", project.root.join("cache")))
    };
    project.write("protos/buf.yaml", "version: v2\ndeps: [registry.example.com/potters/clay]\n");
    project.write("protos/kiln.proto", &kiln(&["buf/validate/validate"], ""));
    run(&with_buf, &INIT).exits(0);
    assert!(!project.has("bin/buf.log"));

    project.write("protos/kiln.proto", &kiln(&["clay/v1/clay"], "clay.v1.Clay clay = 2;"));
    let without_buf = project.root.join("protos").into_os_string();
    let refusal = run(&without_buf, &["list"]).exits(2).stderr;
    assert!(refusal.contains("`buf` cannot be run") && refusal.matches("error: ").count() == 1, "{refusal}");
    assert!(run(&with_buf, &["list"]).exits(2).stderr.contains("no such module"));

    project
        .write("protos/buf.lock", "version: v2\ndeps:\n- {name: registry.example.com/potters/clay, commit: c0ffee}\n");
    run(&with_buf, &["add", KILN]).exits(0);
    assert!(project.read("services/pottery/src/kiln/schema.lock").contains("spec.clay.color"));
    let v1 = "version: v1\ndeps:\n- {remote: registry.example.com, owner: potters, repository: clay, commit: c0ffee}\n";
    project.write("protos/buf.lock", v1);
    run(&without_buf, &["generate", "--check"]).exits(0);
    assert_eq!(project.read("bin/buf.log").lines().count(), 2);
}
