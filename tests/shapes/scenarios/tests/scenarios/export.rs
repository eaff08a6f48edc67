//! What `export` prints, and that applying it changes nothing.

use std::collections::HashSet;

use krmgen_mock::{Code, Fault, Mock, Options};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::process::Command;

use crate::scene::{BARN, Calls, Output, Scene, TRACTOR, Waits, farm_mock, run_manager};

const SETTINGS: &str = "projects/acme/settings";

async fn export(cloud: &Mock, args: &[&str]) -> Output {
    run_manager(&[], &[&["export", "--endpoint", &cloud.url()], args].concat()).await
}

fn manifests(output: &Output) -> Vec<Value> {
    krmgen_yaml::parse(&output.stdout).unwrap().into_iter().map(|document| document.value).collect()
}

fn at<'a>(manifests: &'a [Value], pointer: &str) -> Vec<&'a str> {
    manifests.iter().map(|manifest| manifest.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

/// Exports, and asserts that `plan` finds nothing to change, in a namespace that would give another project.
async fn agreed(cloud: &Mock, args: &[&str]) -> (Vec<Value>, String) {
    let output = export(cloud, args).await;
    assert_eq!(output.code, 0, "{}{}", output.stderr, output.stdout);
    let args = ["plan", "-f", "-", "-n", "other", "-o", "json", "--endpoint", &cloud.url()];
    let changes = run_manager(&[("-", &output.stdout)], &args).await.changes();
    assert!(changes.iter().all(|change| change["action"] == "none"), "{changes:#?}\n{}", output.stdout);
    (manifests(&output), output.stdout)
}

fn tractor() -> Value {
    json!({
        "colour": "red", "engine": {"power": 90}, "tools": [{"id": "plough", "width": 2}], "mileage": 7,
        "notes": {"farm-audit": "due", "tyres": "new"}, "serviceInterval": "60s", "barn": BARN, "homePasture": "low",
        "ignitionCode": "hush-1", "alarmPin": "hush-2", "radio": {"password": "hush-3"},
        "labels": {"team": "hay", "größe": "xl", "managed-by-example": "true"},
    })
}

fn every_shape() -> Vec<(&'static str, String, Value)> {
    let settings = json!({
        "title": "Acme", "phone": "1", "budget": "9", "organic": {}, "mainGate": {"locked": true}, "owners": ["Ann"],
        "gates": {"north": {}}, "prices": {"egg": 3}, "fence": {"volts": 5}, "milkingTime": 330, "vetPin": "hush-4",
    });
    let silo = json!({"hatches": [{"side": "north"}], "grain": "RYE", "seal": "b25l", "footing": {}});
    let animal = json!({"earTag": "7", "labels": {"herd": "a", "farm-zone": "b", "krmgen-object": "0"}});
    vec![
        ("FarmTractor", TRACTOR.into(), tractor()),
        ("FarmBarn", BARN.into(), json!({"timber": "oak", "roof": {"solarPanels": true}})),
        ("FarmStall", format!("{BARN}/stalls/First_Stall"), json!({"bedding": "straw"})),
        ("FarmSettings", SETTINGS.into(), settings),
        ("FarmSilo", "projects/acme/silos/tall".into(), silo),
        ("FarmAnimal", "projects/acme/animals/123".into(), animal),
        ("FarmEgg", "projects/acme/eggs/4".into(), json!({"grams": 60})),
        ("FarmVisit", "projects/acme/visits/5".into(), json!({"visitor": "no: \"yes\"\n\u{1b}[31m\u{7f}\u{2028}"})),
        ("FarmFeed", "projects/acme/feeds/oats".into(), json!({"grain": "oats", "supplier": "Mill (verified)"})),
        ("FarmPasture", "folders/7/pastures/low".into(), json!({"hectares": 5})),
    ]
}

#[tokio::test]
async fn every_shape_is_adopted_from_its_export_and_outlives_its_object() {
    let scene = Scene::start().await;
    let (mut all, mut exported) = (String::new(), Vec::new());
    for (kind, name, resource) in every_shape() {
        scene.cloud.put(kind, &name, resource).unwrap();
        let (mut manifests, text) = agreed(&scene.cloud, &[kind, &name, "-n", scene.namespace.name()]).await;
        all.push_str(&text);
        exported.push((name, manifests.remove(0)));
    }
    assert!(!all.contains("hush"), "{all}");
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, all).unwrap();
    let created =
        Command::from(scene.cluster.kubectl()).args(["create", "-f"]).arg(file.path()).output().await.unwrap();
    assert!(created.status.success(), "{}", String::from_utf8_lossy(&created.stderr));
    for (name, manifest) in exported {
        let object = scene.cluster.object(&manifest).await.unwrap();
        assert_eq!(object.ready().await["status"]["externalRef"], name);
        object.remove().await;
    }
    scene.cloud.saw_writes(&[]).await;
}

#[tokio::test]
async fn a_manifest_has_what_can_be_read_and_set_and_names_what_is_left_out() {
    let cloud = farm_mock(Options::default()).await;
    cloud.put("FarmTractor", TRACTOR, tractor()).unwrap();
    let (manifests, text) = agreed(&cloud, &["farmtractors", TRACTOR]).await;
    let annotations = json!({"example.com/deletion-policy": "abandon"});
    assert_eq!(manifests[0]["metadata"], json!({"name": "red", "labels": {"team": "hay"}, "annotations": annotations}));
    let spec = json!({
        "projectRef": {"external": "projects/acme"}, "resourceID": "red", "colour": "red", "engine": {"power": 90},
        "tools": [{"id": "plough", "width": 2}], "notes": {"tyres": "new"}, "serviceInterval": "60s",
        "barnRef": {"external": BARN}, "homePastureRef": {"external": "low"},
    });
    assert_eq!(manifests[0]["spec"], spec);
    let comments: Vec<_> = text.lines().filter(|line| line.starts_with('#')).collect();
    let expected = [
        "# projects/acme/tractors/red",
        "# The label \"größe\" cannot stand in metadata.labels. The resource keeps it.",
        "# Left out, as secret or unreadable: spec.alarmPin, spec.ignitionCode, spec.radio.password, spec.radio.secretRef.",
    ];
    assert_eq!(comments, expected);

    let (manifests, _) = agreed(&cloud, &["FarmTractor", TRACTOR, "--deletion-policy", "delete"]).await;
    assert_eq!(manifests[0]["metadata"]["annotations"], json!({"example.com/deletion-policy": "delete"}));
}

#[tokio::test]
async fn what_a_spec_cannot_say_is_unmanaged_and_a_zero_is_kept_from_a_default() {
    let cloud = farm_mock(Options::default()).await;
    cloud.put("FarmSettings", SETTINGS, json!({"owners": ["Ann", "Bo"]})).unwrap();
    cloud.put("FarmSilo", "projects/acme/silos/tall", json!({"hatches": [{"side": "north"}]})).unwrap();
    let settings = agreed(&cloud, &["FarmSettings", "--parent", "projects/acme"]).await.0.remove(0);
    assert_eq!(settings["metadata"]["annotations"]["example.com/unmanaged"], "spec.owner");
    assert_eq!((&settings["metadata"]["name"], &settings["spec"]["farmName"]), (&json!("acme-settings"), &json!("")));
    let silo = agreed(&cloud, &["FarmSilo", "projects/acme/silos/tall"]).await.0.remove(0);
    assert_eq!(silo["metadata"]["annotations"]["example.com/unmanaged"], "spec.paint");
    assert_eq!(silo["spec"]["hatches"], json!([{"side": "north", "width": 0}]));
}

#[tokio::test]
async fn a_manifest_that_would_be_blocked_is_printed_as_incomplete() {
    let cloud = farm_mock(Options::default()).await;
    cloud.put("FarmTractor", TRACTOR, json!({"spare": ".."})).unwrap();
    let output = export(&cloud, &["FarmTractor", TRACTOR]).await;
    let defect = output.stderr.strip_prefix(&format!("warning: the manifest of {TRACTOR} is incomplete: ")).unwrap();
    assert!(defect.starts_with("applying it would be blocked: spec.spare: "), "{defect}");
    assert!(output.code == 1 && output.stdout.contains(&format!("# INCOMPLETE: {defect}")), "{}", output.stdout);
}

#[tokio::test]
async fn a_hook_that_panics_fails_its_resource_alone() {
    let cloud = farm_mock(Options::default()).await;
    let feeds = ["nettles", "oats"].map(|grain| (format!("projects/acme/feeds/{grain}"), json!({"grain": grain})));
    for (name, feed) in &feeds {
        cloud.put("FarmFeed", name, feed.clone()).unwrap();
    }
    let output = export(&cloud, &["FarmFeed", &feeds[0].0, &feeds[1].0]).await;
    assert_eq!((output.code, at(&manifests(&output), "/metadata/name")), (2, vec!["oats"]));
    assert!(output.stderr.contains("feeds/nettles: a hook or a mapper panicked"), "{}", output.stderr);
}

#[tokio::test]
async fn all_pages_are_read_and_the_project_is_spelt_as_it_was_asked_for() {
    let mut options = Options::default();
    options.switches.project_numbers = true;
    let cloud = farm_mock(options).await;
    for name in ["acme/animals/1", "acme/animals/2", "acme/animals/3", "rival/animals/4"] {
        cloud.put("FarmAnimal", &format!("projects/{name}"), json!({"earTag": name, "labels": {"herd": "a"}})).unwrap();
    }
    cloud.set_faults([Fault { page_size: Some(2), empty_pages: true, ..Fault::on("ListAnimals") }]).unwrap();
    let (manifests, _) = agreed(&cloud, &["FarmAnimal", "--parent", "projects/acme"]).await;
    assert_eq!(at(&manifests, "/metadata/name"), ["1", "2", "3"]);
    assert_eq!(at(&manifests, "/spec/projectRef/external"), ["projects/acme"; 3]);
    assert_eq!(at(&manifests, "/spec/labels/herd"), ["a"; 3]);
}

#[tokio::test]
async fn ids_that_are_no_object_names_or_that_collide_get_names_of_their_own() {
    let scene = Scene::start().await;
    let long = "x".repeat(300);
    let names =
        ["a/tractors/red", "b/tractors/red", "a/tractors/Red", "a/tractors/_", "a/tractors/a.b", "a/tractors/a_b"];
    for name in names.map(str::to_owned).into_iter().chain([format!("a/tractors/{long}")]) {
        scene.cloud.put("FarmTractor", &format!("projects/{name}"), json!({})).unwrap();
    }
    let (manifests, text) = agreed(&scene.cloud, &["FarmTractor", "--parent", "projects/-"]).await;
    let names: HashSet<_> = at(&manifests, "/metadata/name").into_iter().collect();
    assert!(names.len() == 7 && names.contains("a.b") && !names.contains("red"), "{names:?}");
    let alone = agreed(&scene.cloud, &["FarmTractor", "projects/a/tractors/Red"]).await.0;
    assert!(names.contains(at(&alone, "/metadata/name")[0]), "a made-up name does not depend on the others");
    for manifest in manifests {
        scene.apply_manifest(manifest).await.ready().await;
    }
    assert!(scene.cloud.calls().iter().all(|call| !call.write), "{text}");
}

#[tokio::test]
async fn deleted_resources_are_skipped_under_a_parent_and_refused_by_name() {
    let cloud = farm_mock(Options::default()).await;
    let [kept, gone, never] = ["kept", "gone", "never"].map(|id| format!("{BARN}/stalls/{id}"));
    cloud.put("FarmStall", &kept, json!({})).unwrap();
    cloud.put("FarmStall", &gone, json!({"demolished": true})).unwrap();
    let (listed, _) = agreed(&cloud, &["FarmStall", "--parent", BARN]).await;
    assert_eq!(listed.len(), 1);
    assert_eq!(listed[0]["spec"], json!({"barnRef": {"external": BARN}, "resourceID": "kept"}));

    let output = export(&cloud, &["FarmStall", &gone, &kept, &never, &kept]).await;
    let errors =
        format!("error: cannot export {gone}: it has been deleted\nerror: cannot export {never}: it does not exist\n");
    assert_eq!((output.code, manifests(&output), output.stderr), (2, listed, errors));
}

#[tokio::test]
async fn a_kind_with_no_parent_is_listed_whole_and_gets_no_namespace() {
    let cloud = farm_mock(Options::default()).await;
    assert_eq!(export(&cloud, &["FarmBreed"]).await.stderr, "warning: found nothing to export\n");
    cloud.put("FarmBreed", "breeds/angus", json!({"origin": "north"})).unwrap();
    let (manifests, _) = agreed(&cloud, &["FarmBreed", "-n", "prod"]).await;
    assert_eq!((at(&manifests, "/metadata/name"), manifests[0]["metadata"].get("namespace")), (vec!["angus"], None));
}

#[tokio::test]
async fn with_no_kind_every_kind_under_the_parent_is_exported_and_one_fails_alone() {
    let cloud = farm_mock(Options::default()).await;
    for (kind, name, resource) in every_shape() {
        cloud.put(kind, &name, resource).unwrap();
    }
    let (all, _) = agreed(&cloud, &["--parent", "projects/acme"]).await;
    assert_eq!(at(&all, "/kind"), ["FarmAnimal", "FarmSettings", "FarmTractor"]);

    cloud.set_faults([Fault { code: Some(Code::Unavailable), ..Fault::on("ListAnimals") }]).unwrap();
    let output = export(&cloud, &["--parent", "projects/acme"]).await;
    assert_eq!((output.code, manifests(&output)), (2, all[1..].to_vec()));
    assert!(output.stderr.starts_with("error: cannot list FarmAnimal: UNAVAILABLE"), "{}", output.stderr);
    assert!(output.stderr.contains("warning: FarmEgg is left out: its service has no List"), "{}", output.stderr);
}

#[tokio::test]
async fn a_mistaken_argument_is_explained_before_any_call() {
    let cloud = farm_mock(Options::default()).await;
    let cases: [(&[&str], &str); 7] = [
        (&["FarmTracter", TRACTOR], "did you mean `FarmTractor`?"),
        (&["FarmTractor", "red"], "does not have the form projects/{project}/tractors/{tractor}"),
        (&["FarmTractor", "projects/../tractors/red"], "cannot be the project of a resource name"),
        (&["FarmTractor"], "a --parent of the form projects/{project}"),
        (&["FarmEgg", "--parent", "projects/acme"], "no List method; give the name of each resource"),
        (&["FarmBreed", "--parent", "projects/acme"], "leave --parent out"),
        (&["--parent", "ships/ark"], "no kind lies directly under \"ships/ark\""),
    ];
    for (args, expected) in cases {
        let Output { code, stdout, stderr } = export(&cloud, args).await;
        assert!(code == 2 && stdout.is_empty() && stderr.lines().count() == 1 && stderr.contains(expected), "{stderr}");
    }
    cloud.saw(&[]).await;
}
