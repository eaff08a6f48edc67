//! Which files `init`, `add` and `generate` write, and which they leave alone.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::golden;
use crate::project::{BOOK, LIBRARY_PROTO, MESSAGES, Project, Run, checkout, krmgen};

#[test]
fn generating_again_touches_nothing() {
    let project = Project::library();
    project.run_untouched(&["generate"]).exits(0);
    project.run_untouched(&["generate", "--check"]).exits(0);
}

#[test]
fn the_output_depends_on_neither_the_folder_nor_the_order_of_adding() {
    let (together, apart) = (Project::library(), Project::started());
    apart.ok(&["add", MESSAGES[1]]);
    apart.ok(&["add", MESSAGES[0]]);
    assert_eq!(together.differences(&apart, ""), [""; 0]);
}

#[test]
fn add_all_takes_every_manageable_resource_and_keeps_those_that_are_there() {
    let project = Project::started();
    project.ok(&["add", MESSAGES[1], "--kind", "Rack"]);
    project.ok(&["add", "--all"]);
    assert!(project.read("services/library/src/shelf/resource.yaml").contains("\nkind: Rack\n"));
    assert!(project.read(&format!("{BOOK}/resource.yaml")).contains("\nkind: LibraryBook\n"));
}

#[test]
fn only_force_overwrites_a_resource_file() {
    let (project, file) = (Project::library(), format!("{BOOK}/resource.yaml"));
    project.append(&file, "# mine\n");
    project.run_untouched(&["add", MESSAGES[0]]).exits(2);
    project.ok(&["add", MESSAGES[0], "--force"]);
    assert!(!project.read(&file).contains("# mine"));
}

#[test]
fn an_edit_of_one_kind_touches_no_other() {
    let project = Project::library();
    project.append(&format!("{BOOK}/resource.yaml"), "crd: {shortNames: [book]}\n");
    let before = project.snapshot();
    project.ok(&["generate"]);
    assert_eq!(project.touched_since(&before), [format!("{BOOK}/crd.generated.yaml")]);
}

#[test]
fn a_removed_kind_loses_its_generated_files_and_keeps_those_written_by_hand() {
    let project = Project::library();
    let own = [format!("{BOOK}/notes.md"), format!("{BOOK}/extra.generated.rs"), "manager/tests/mine.rs".to_owned()];
    for path in &own {
        project.write(path, "// mine\n");
    }
    project.run_untouched(&["generate"]).exits(0);

    fs::remove_file(project.root.join(BOOK).join("resource.yaml")).unwrap();
    project.ok(&["generate"]);
    assert!(own.iter().all(|path| project.read(path) == "// mine\n"));
    for stale in ["mod.rs", "types.generated.rs", "definition.generated.json", "crd.generated.yaml", "schema.lock"] {
        assert!(!project.has(&format!("{BOOK}/{stale}")), "{stale}");
    }
    assert!(!project.read("services/library/src/lib.rs").contains("book"));

    fs::remove_file(project.root.join("services/library/src/shelf/resource.yaml")).unwrap();
    project.ok(&["generate"]);
    assert!(!project.has("services/library/src/descriptors.generated.binpb"));
    assert!(!project.has("services/library/Cargo.toml"));
}

#[test]
fn generated_files_that_were_deleted_or_edited_come_back() {
    let (project, pristine) = (Project::library(), Project::library());
    for folder in ["vendor", "manager"] {
        fs::remove_dir_all(project.root.join(folder)).unwrap();
    }
    project.append(&format!("{BOOK}/types.generated.rs"), "// an edit\n");
    project.ok(&["generate"]);
    assert_eq!(project.differences(&pristine, ""), [""; 0]);
}

#[test]
fn check_names_what_is_stale_and_writes_nothing() {
    let project = Project::library();
    project.replace(LIBRARY_PROTO, "string author = 3;", "string author = 3;\n  string editor = 30;");
    project.write("services/library/src/gone.rs", &format!("// {}\n", krmgen_codegen::MARK));
    let report = project.run_untouched(&["generate", "--check"]).exits(1).stderr;
    for stale in [format!("{BOOK}/types.generated.rs"), "services/library/src/gone.rs".to_owned()] {
        assert!(report.contains(&format!("stale: {stale}\n")), "{report}");
    }
    assert!(!report.contains("/shelf/"), "{report}");
    project.ok(&["generate"]);
    project.ok(&["generate", "--check"]);
}

#[test]
fn hooks_are_wired_in_while_their_file_exists() {
    let (project, pristine) = (Project::library(), Project::library());
    let hooks = format!("{BOOK}/hooks.rs");
    project.write(&hooks, "pub struct Hooks;\n");
    project.ok(&["generate"]);
    assert_eq!(project.read(&hooks), "pub struct Hooks;\n");
    assert!(project.read(&format!("{BOOK}/mod.rs")).contains("\nmod hooks;\n"));
    assert!(project.read(&format!("{BOOK}/kind.generated.rs")).contains("Some(&super::hooks::Hooks)"));
    assert!(project.read("services/library/src/pb.generated.rs").contains("pub struct CreateBookRequest "));

    fs::remove_file(project.root.join(hooks)).unwrap();
    project.ok(&["generate"]);
    assert_eq!(project.differences(&pristine, ""), [""; 0]);
}

#[test]
fn a_project_holds_no_absolute_path_and_can_be_moved() {
    let mut project = Project::empty();
    project.write(LIBRARY_PROTO, &Project::started().read(LIBRARY_PROTO));
    let [root, protos] = [project.root.clone(), project.root.join("protos")].map(|path| path.display().to_string());
    Run::of(&mut krmgen(&checkout(), &["init", &root, "--domain", "example.com", "--proto-path", &protos])).exits(0);
    Run::of(&mut krmgen(&checkout(), &["-C", &root, "add", "--all"])).exits(0);
    let checkout = format!("{}/crates", checkout().display());
    for (path, file) in project.snapshot() {
        let text = String::from_utf8_lossy(&file.bytes);
        assert!(!text.contains(&root) && !text.contains(&checkout), "{path}");
    }

    let moved = project.root.with_file_name("moved");
    fs::rename(&project.root, &moved).unwrap();
    project.root = moved;
    project.run_untouched(&["generate"]).exits(0);
    // Cargo reads every manifest and finds every target, the vendored ones too.
    for folder in [".", "vendor/krmgen"] {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(project.root.join(folder));
        Run::of(&mut cargo).exits(0);
    }
}

#[test]
fn the_awkward_goldens_are_current_and_every_case_has_its_kind() {
    let awkward = checkout().join("tests/awkward");
    let flag = if golden::is_rewriting() { "--accept-breaking" } else { "--check" };
    Run::of(&mut krmgen(&awkward, &["generate", flag])).exits(0);

    let listed = Run::of(&mut krmgen(&awkward, &["list", "-o", "json"])).exits(0).stdout;
    let listed: Value = serde_json::from_str(&listed).unwrap();
    let resources = listed["resources"].as_array().unwrap();
    assert!(!resources.is_empty());
    for resource in resources {
        let (message, reason) = (&resource["message"], &resource["reason"]);
        assert!(reason.is_null(), "{message} cannot be managed: {reason}");
        assert!(resource["kind"].is_string(), "run `krmgen -C tests/awkward add {message}`");
    }
}
