//! The first fixtures, and the suite that runs them in a user's project.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::mock::Served;
use crate::project::{BOOK, LIBRARY_PROTO, Project, Run, checkout};

fn yaml(project: &Project, path: &str) -> Value {
    krmgen_yaml::parse(&project.read(path)).unwrap().remove(0).value
}

#[test]
fn fixtures_give_what_can_be_set_together_and_list_the_rest() {
    let project = Project::started();
    let cover = "oneof cover { string cloth = 20 [(google.api.field_behavior) = REQUIRED]; string paper = 21; }";
    project.replace(LIBRARY_PROTO, "string etag = 12;", &format!("string etag = 12; {cover}"));
    project.replace(LIBRARY_PROTO, "int32 renewals = 2;", "int32 renewals = 2; Lending extension = 20;");
    project.ok(&["add", "example.library.v1.Book", "example.library.v1.Shelf"]);
    let file = |name: &str| yaml(&project, &format!("{BOOK}/fixtures/{name}.yaml"));

    let minimal = json!({"cloth": "cloth", "displayName": "display-name", "shelfRef": {"name": "shelf-${id}"}});
    assert_eq!(file("minimal/create")["spec"], minimal);
    assert_eq!(file("minimal/dependencies")["metadata"]["name"], "shelf-${id}");
    let (create, update) = (file("full/create"), file("full/update"));
    assert_eq!(create["spec"]["format"], "HARDCOVER");
    assert_ne!(create["spec"], update["spec"]);
    assert_eq!(create["spec"]["isbn"], update["spec"]["isbn"], "it is immutable");
    let exceptions = json!({"spec.lending.extension": "it is recursive", "spec.paper": "it cannot be given together with spec.cloth"});
    assert_eq!(file("exceptions"), exceptions);
}

#[test]
fn only_force_overwrites_fixtures_and_drops_their_goldens() {
    let project = Project::library();
    let path = |file: &str| format!("{BOOK}/fixtures/{file}");
    project.write(&path("minimal/calls.golden.txt"), "kept");
    project.write(&path("full/calls.golden.txt"), "outdated");
    project.append(&format!("{BOOK}/resource.yaml"), "fields: {unlock_code: {secret: true}}\n");
    project.run_untouched(&["fixtures"]).exits(0);

    project.ok(&["fixtures", "LibraryBook", "--force"]);
    assert_eq!(yaml(&project, &path("full/dependencies.yaml"))["kind"], "LibraryShelf");
    assert!(project.read(&path("full/dependencies.yaml")).contains("kind: Secret"));
    assert!(project.has(&path("minimal/calls.golden.txt")) && !project.has(&path("full/calls.golden.txt")));
    assert!(project.run_untouched(&["fixtures", "LibraryBok"]).exits(2).stderr.contains("LibraryBook"));
}

const DRILL_BOOK: &str = "services/drill/src/book";

/// Gives two authors a fault each, which only a resync shows.
const HOOKS: &str = r#"
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use krmgen_kind::hooks::Context;

static READS: AtomicI32 = AtomicI32::new(0);
static PLANS: AtomicI32 = AtomicI32::new(0);

pub struct Hooks;

impl krmgen_kind::hooks::Hooks for Hooks {
    type Resource = crate::pb::Book;

    fn after_read(&self, _: Context<'_>, actual: &mut Self::Resource) {
        if actual.author == "restless-status" {
            actual.create_time.get_or_insert_default().seconds += i64::from(READS.fetch_add(1, Relaxed));
        }
    }

    fn normalize(&self, _: Context<'_>, desired: &mut Self::Resource, actual: Option<&Self::Resource>) {
        if desired.author == "restless-diff" && actual.is_some() && PLANS.fetch_add(1, Relaxed) > 0 {
            desired.display_name = "drifted".into();
        }
    }
}
"#;

/// A project whose tests are built. Its names are its own, since it shares the checkout's build folder.
fn built_project() -> (Project, PathBuf) {
    let project = Project::empty();
    let proto = fs::read_to_string(checkout().join("examples/library").join(LIBRARY_PROTO)).unwrap();
    project.write("protos/example/drill/v1/drill.proto", &proto.replace("library", "drill"));
    let runtime = checkout().display().to_string();
    project.ok(&["init", ".", "--domain", "example.com", "--proto-path", "protos", "--runtime", &runtime]);
    project.replace("krmgen.yaml", "shop-manager", "drill-manager");
    project.write(&format!("{DRILL_BOOK}/hooks.rs"), HOOKS);
    project.ok(&["add", "--all"]);

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--no-run", "--test=kinds", "--message-format=json-render-diagnostics"]);
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let built = Run::of(cargo.current_dir(&project.root).env("CARGO_TARGET_DIR", target));
    assert_eq!(built.code, Some(0), "{}", built.stderr);
    let mut events = built.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let tests = events.find(|event| event["target"]["name"] == "kinds").unwrap();
    (project, tests["executable"].as_str().unwrap().into())
}

fn suite(binary: &Path, filters: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = Command::new(binary);
    for name in ["WRITE_GOLDEN_OUTPUT", "KRMGEN_REQUIRE_GOLDENS", "KRMGEN_SHARD", "KRMGEN_E2E_ENDPOINT"] {
        command.env_remove(name);
    }
    Run::of(command.args(filters).envs(variables.iter().copied()))
}

/// Each test failed, and said this.
#[track_caller]
fn assert_failures(run: &Run, expected: &[(&str, &str)]) {
    for (test, words) in expected {
        let said = run.stdout.split("\n---- ").find(|section| section.starts_with(&format!("{test} ----")));
        assert!(said.is_some_and(|said| said.contains(words)), "{test} should say {words:?}:\n{}", run.stdout);
    }
}

#[test]
fn a_new_project_passes_its_suite_and_each_check_can_fail() {
    let (project, binary) = built_project();
    let path = |file: &str| format!("{DRILL_BOOK}/fixtures/{file}");
    let first = suite(&binary, &[], &[]).exits(0);
    assert!(first.stdout.contains("8 passed") && first.stderr.contains("recorded the first goldens"), "{first:?}");
    let golden = project.read(&path("full/calls.golden.txt"));
    assert!(golden.contains("UpdateBook OK") && golden.contains("shelves/shelf-${id}/books/book-${id}"), "{golden}");

    let variant = |name: &str, lines: &str| {
        project.write(&path(&format!("{name}/dependencies.yaml")), &project.read(&path("minimal/dependencies.yaml")));
        project.write(&path(&format!("{name}/create.yaml")), &(project.read(&path("minimal/create.yaml")) + lines));
    };
    variant("new", "");
    variant("status", "  author: restless-status\n");
    variant("diff", "  author: restless-diff\n");
    variant("stuck", "  format: SCROLL\n");
    project.replace(&path("full/calls.golden.txt"), "UpdateBook", "ReviseBook");
    project.replace(&path("minimal/object.golden.yaml"), "UpToDate", "Outdated");
    project.replace(&format!("{DRILL_BOOK}/schema.lock"), "  spec.author string\n", "");
    project.write(&path("exceptions.yaml"), "spec.isbn: it is hard\n");
    for file in ["full/create.yaml", "full/update.yaml"] {
        project.replace(&path(file), "    renewals: 2\n", "");
    }
    let run = suite(&binary, &[], &[("KRMGEN_REQUIRE_GOLDENS", "1")]).exits(101);
    assert_failures(
        &run,
        &[
            ("fixtures::DrillBook::new", "calls.golden.txt: it is missing"),
            ("fixtures::DrillBook::status", "resync after create: it wrote to the object"),
            ("fixtures::DrillBook::diff", "resync after create: it wrote to the service"),
            ("fixtures::DrillBook::stuck", "keeps failing: UpdateFailed: Update call failed: spec.format"),
            ("fixtures::DrillBook::full", "\n-ReviseBook"),
            ("fixtures::DrillBook::minimal", "Outdated"),
            ("api::DrillBook", "schema.lock: it does not match the CRD"),
            ("api::DrillBook", "spec.isbn is stale"),
            ("api::DrillBook", "spec.lending.renewals is in no fixture"),
        ],
    );
    assert!(run.stdout.contains("5 passed; 7 failed"), "the shelf's goldens should hold:\n{}", run.stdout);

    let rewriting = [("WRITE_GOLDEN_OUTPUT", "1")];
    suite(&binary, &["fixtures::DrillBook::full"], &rewriting).exits(0);
    assert!(project.read(&path("full/calls.golden.txt")).contains("UpdateBook"));

    let crd_path = "services/drill/src/shelf/crd.generated.yaml";
    let (sound_crd, mut crd) = (project.read(crd_path), yaml(&project, crd_path));
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = "long ".repeat(60_000).into();
    crd["spec"]["names"]["shortNames"] = json!(["Not A Name"]);
    project.write(crd_path, &crd.to_string());
    let run = suite(&binary, &["api::DrillShelf"], &[]).exits(101);
    assert_failures(&run, &[("api::DrillShelf", "`kubectl apply` takes"), ("api::DrillShelf", "Not A Name")]);

    // With another service the goldens are not read, and a write still shows.
    let service = Served::start(&project, &[]);
    project.write(crd_path, &sound_crd);
    let filters = ["fixtures::DrillBook::", "--skip=full", "--skip=new", "--skip=status", "--skip=stuck"];
    let run = suite(&binary, &filters, &[("KRMGEN_E2E_ENDPOINT", &service.url)]).exits(101);
    assert_failures(&run, &[("fixtures::DrillBook::diff", "resync after create: it wrote to the service")]);
    assert!(run.stdout.contains("1 passed; 1 failed"), "{}", run.stdout);
    let deletes = service.calls().into_iter().filter(|call| call["method"].to_string().contains(".Delete"));
    assert_eq!(deletes.count(), 4, "both books and their shelves should be deleted");
}
