//! `krmgen remove`.

use crate::tea::{self, CUP, POT};

#[test]
fn the_user_s_files_are_moved_aside_and_the_rest_is_regenerated() {
    let project = tea::project();
    for kept in ["removed/services/tea/src/cup", "removed/services/tea/src/cup-2"] {
        project.write(&format!("{CUP}/hooks.rs"), kept);
        let said = project.ok(&["remove", "TeaCup"]).stderr;
        assert!(said.contains(&format!("moved your files to {kept}:\n")), "{said}");
        assert!(said.contains(&format!("  {CUP}/hooks.rs\n")), "{said}");
        assert!(said.contains("`kubectl delete crd teacups.tea.example.com`"), "{said}");
        assert_eq!(project.read(&format!("{kept}/hooks.rs")), kept);
        assert!(project.has(&format!("{kept}/resource.yaml")) && project.has(&format!("{kept}/fixtures/full")));
        assert!(!project.has(CUP) && !project.has(&format!("{kept}/mod.rs")));
        assert!(!project.read("services/tea/src/lib.rs").contains("cup"));
        project.ok(&["generate", "--check"]);
        project.ok(&["add", "example.tea.v1.Cup"]);
    }
}

#[test]
fn a_flag_deletes_them_and_the_last_kind_takes_its_service_along() {
    let project = tea::project();
    let said = project.ok(&["remove", "TeaCup", "TeaPot", "--delete-own-files"]).stderr;
    assert!(said.contains("deleted your files:\n  services/tea/service.yaml\n"), "{said}");
    assert!(!project.has("services/tea") && !project.has("removed"));
    project.ok(&["generate", "--check"]);
}

#[test]
fn a_kind_stays_while_another_s_config_names_it() {
    let (project, file) = (tea::project(), format!("{CUP}/resource.yaml"));
    project.append(&file, "fields: {glaze: {ref: {kind: TeaPot}}}\n");
    let said = project.run_untouched(&["remove", "TeaPot", "--accept-breaking"]).exits(2).stderr;
    let line = project.read(&file).lines().count();
    assert!(
        said.starts_with(&format!("error: {file}:{line}: TeaPot cannot be removed while this names it\n")),
        "{said}"
    );
    assert!(project.run_untouched(&["remove", "TeaPod"]).exits(2).stderr.contains("did you mean `TeaPot`?"));
}

#[test]
fn it_warns_of_inferred_references_and_of_fixtures_that_had_the_kind() {
    let project = tea::project();
    project.write(&format!("{CUP}/fixtures/own/dependencies.yaml"), "apiVersion: tea.example.com/v1\nkind: TeaPot\n");
    let said = project.ok(&["remove", "TeaPot"]).stderr;
    assert!(said.contains("a TeaCup can no longer refer to a TeaPot by `name`"), "{said}");
    assert!(said.contains("fixtures/own/dependencies.yaml:2: this fixture still has a TeaPot"), "{said}");
    assert!(!project.has(POT));
}

#[test]
fn a_kind_whose_message_is_gone_can_be_removed() {
    let project = tea::project();
    project.replace(tea::PROTO, "Cup", "Mug");
    project.run(&["generate"]).exits(2);
    project.ok(&["remove", "TeaCup"]);
    project.ok(&["generate", "--check"]);
}
