//! The golden helper.

use std::fs;

use k8s_openapi::api::core::v1::ConfigMap;
use krmgen_component::{BuildError, Component, Goldens, MetadataEditor, Mutation, Static};

use crate::stage::{component, config_map};

fn build(version: &str) -> Result<Component, BuildError> {
    let label = |name: &'static str| Mutation::new(name, move |edit| edit.metadata().set_label(name, "on"));
    let map = ConfigMap::wrap(config_map("shop", "a"))
        .mutation(label("workaround").for_versions(">=1.1, <1.3"))
        .mutation(label("future").for_versions(">=9"));
    component().version(version).resource(map).build()
}

#[test]
fn there_is_one_file_for_each_set_of_firing_mutations() {
    let folder = tempfile::tempdir().unwrap();
    let check = |rewrite, versions: &[&str]| Goldens::new(folder.path()).rewrite(rewrite).check(versions, build);
    let failure = |versions: &[&str]| check(false, versions).unwrap_err().to_string();
    let files = || {
        let mut names: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    };
    let all = ["1.0", "1.1", "1.2", "1.3"];
    assert!(failure(&all).contains("1.0.golden.yaml: it is missing"));

    let coverage = check(true, &all).unwrap();
    assert_eq!(coverage.groups, [["1.0", "1.3"], ["1.1", "1.2"]]);
    assert_eq!(coverage.unfired.iter().map(|it| &it.name).collect::<Vec<_>>(), ["future"]);
    assert_eq!(files(), ["1.0.golden.yaml", "1.1.golden.yaml"]);
    assert_eq!(check(false, &all).unwrap(), coverage);

    let path = folder.path().join("1.1.golden.yaml");
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.starts_with("# versions: 1.1, 1.2\n# fires: \"workaround\" on ConfigMap shop/a\n---\n"), "{text}");
    fs::write(&path, text.replace("name: a\n", "name: b\n")).unwrap();
    assert!(failure(&all).contains("\n-  name: b\n+  name: a\n"));

    fs::write(folder.path().join("notes.md"), "").unwrap();
    assert!(failure(&["1.0", "1.3"]).contains("1.1.golden.yaml: it is left over"));
    check(true, &["1.0", "1.3"]).unwrap();
    assert_eq!(files(), ["1.0.golden.yaml", "notes.md"]);
}
