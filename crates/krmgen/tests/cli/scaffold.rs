//! `krmgen scaffold wrapper`, and how the component library reaches a project.

use std::process::Command;

use crate::golden;
use crate::project::{Project, Run, checkout};

/// The library's tests compile these, and run their tests.
const COMPILED: &str = "crates/krmgen-component/tests/component/scaffolded";

fn wrapper<'a>(path: &'a str, category: &'a str) -> Vec<&'a str> {
    vec!["scaffold", "wrapper", "--type", path, "--category", category]
}

#[test]
fn what_it_writes_is_what_the_librarys_tests_compile() {
    let project = Project::empty();
    let both = &["mod.rs", "handlers.rs"][..];
    for (path, category, module, files) in [
        ("k8s_openapi::api::rbac::v1::ClusterRole", "static", "cluster_role", both),
        ("k8s_openapi::api::apps::v1::StatefulSet", "workload", "stateful_set", both),
        ("k8s_openapi::api::core::v1::Pod", "task", "pod", both),
        ("krmgen_component::Untyped", "Integration", "untyped", both),
        ("crate::store::Store", "workload", "store", &["mod.rs"]),
    ] {
        project.ok(&wrapper(path, category));
        for file in files {
            let written = project.read(&format!("src/{module}/{file}"));
            assert_eq!(golden::mismatch(&checkout().join(COMPILED).join(module).join(file), &written), None);
        }
    }
}

#[test]
fn running_it_again_keeps_the_handlers_and_still_uses_them() {
    let (project, arguments) = (Project::empty(), wrapper("crate::store::Store", "workload"));
    let handlers = std::fs::read_to_string(checkout().join(COMPILED).join("store/handlers.rs")).unwrap();
    project.ok(&arguments);
    let module = project.read("src/store/mod.rs");
    project.write("src/store/handlers.rs", &handlers);
    project.run_untouched(&arguments).exits(0);

    project.append("src/store/mod.rs", "// an edit\n");
    assert!(project.ok(&arguments).stderr.contains("kept src/store/handlers.rs"));
    assert_eq!(project.read("src/store/handlers.rs"), handlers);
    assert_eq!(project.read("src/store/mod.rs"), module);
}

#[test]
fn bad_arguments_and_modules_of_the_users_are_refused() {
    let project = Project::empty();
    project.write("src/mine/mod.rs", "// mine\n");
    project.write("src/flat.rs", "// mine\n");
    let refusal = |arguments: &[&str]| project.run_untouched(arguments).exits(2).stderr;
    for path in ["Store", "super::Store", "a::Store<u8>", "a::B; fn main() {}", ""] {
        assert!(refusal(&wrapper(path, "task")).contains("is not the full path of a type"), "{path}");
    }
    assert!(refusal(&wrapper("a::B", "daemon")).contains("static, workload, task, integration"));
    assert!(refusal(&wrapper("a::Mine", "task")).contains("src/mine/mod.rs: another module has this name"));
    assert!(refusal(&wrapper("a::Flat", "task")).contains("src/flat.rs: another module has this name"));
    let output = [wrapper("a::B", "task"), vec!["--output", "src/Not-A-Module"]].concat();
    assert!(refusal(&output).contains("cannot be a Rust module"));
}

#[test]
fn a_project_with_a_manager_has_the_library_and_keeps_its_wrappers() {
    let project = Project::library();
    assert!(
        project.read("Cargo.toml").contains("krmgen-component = { path = \"vendor/krmgen/crates/krmgen-component\"")
    );
    assert!(project.has("vendor/krmgen/crates/krmgen-component/src/lib.rs"));
    project.ok(&[wrapper("a::B", "task"), vec!["--output", "manager/src/b"]].concat());
    project.run_untouched(&["generate"]).exits(0);
}

#[test]
fn a_standalone_project_gets_the_library_when_it_asks() {
    let project = Project::empty();
    for path in ["krmgen.yaml", "protos/census.proto"] {
        project.write(path, &std::fs::read_to_string(checkout().join("examples/operator").join(path)).unwrap());
    }
    project.replace("krmgen.yaml", "standalone:\n", "standalone:\n  components: true\n");
    let manifest = "[package]\nname = \"guest\"\nedition = \"2024\"\n\n[workspace]\nexclude = [\"vendor\"]\n\n\
        [dependencies]\nkrmgen-component = { path = \"vendor/krmgen/crates/krmgen-component\" }\n";
    project.write("Cargo.toml", manifest);
    project.write("src/lib.rs", "");
    project.ok(&["generate"]);
    project.run_untouched(&["generate", "--check"]).exits(0);
    assert_eq!(project.read("Cargo.toml"), manifest);

    project.write("Cargo.lock", &std::fs::read_to_string(checkout().join("Cargo.lock")).unwrap());
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--offline", "--depth=2"]).current_dir(&project.root);
    let tree = Run::of(&mut cargo).exits(0).stdout;
    assert!(tree.contains("vendor/krmgen/crates/krmgen-kind"), "{tree}");
}
