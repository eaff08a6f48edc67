//! The one test target of a project.

mod api;
mod crash;
mod export;
mod failure;
mod fixture;
mod goldens;
mod passes;
mod placeholders;
mod run;
mod settings;
mod stage;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use failure::Failure;
use fixture::Fixture;
use krmgen_definition::Definition;
use krmgen_kind::Kind;
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use settings::Settings;
use stage::Stage;

use crate::{fuzz, render_crds};

/// Fixtures mostly wait, so more run at once than there are cores.
const LEAST_THREADS: usize = 16;

/// A project under test.
pub struct Project {
    /// The folder of `krmgen.yaml`.
    pub root: PathBuf,
    /// The manager's binary.
    pub manager: PathBuf,
    /// The kinds to test.
    pub kinds: Vec<Subject>,
}

/// A kind under test.
#[derive(Clone, Copy)]
pub struct Subject {
    /// Its generated code.
    pub kind: &'static dyn Kind,
    /// The folder of its `resource.yaml`, from the project's root.
    pub folder: &'static str,
}

/// Runs the tests that the command line selects, as the standard harness would.
pub fn main(project: &Project) -> ExitCode {
    let mut arguments = Arguments::from_args();
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    arguments.test_threads.get_or_insert(cores.max(LEAST_THREADS));
    match trials(project, arguments.filter.as_deref()) {
        Ok(trials) => libtest_mimic::run(&arguments, trials).exit_code(),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn trials(project: &Project, filter: Option<&str>) -> Result<Vec<Trial>, Failure> {
    let stage = Arc::new(Stage::new(project, Settings::from_environment()?)?);
    let (mut fuzzers, mut checks, mut fixtures) = (Vec::new(), Vec::new(), Vec::new());
    for kind in stage.settings.shard.pick(&stage.kinds) {
        let trial = |name: String, test: Test| {
            let (stage, kind) = (Arc::clone(&stage), kind.clone());
            Trial::test(name, move || Ok(test(&stage, &kind)?))
        };
        let name = kind.name();
        fuzzers.push(trial(format!("fuzz::{name}"), Box::new(fuzz_kind)));
        checks.push(trial(format!("api::{name}"), Box::new(api::check)));
        for fixture in Fixture::all_of(kind) {
            let name = format!("fixtures::{name}::{}", fixture.name);
            fixtures.push(trial(name, Box::new(move |stage, kind| run::fixture(stage, kind, &fixture))));
        }
    }
    // The fuzzers go first: they would starve whatever waits on a server.
    let explores = stage.settings.crash.always || filter.is_some_and(|filter| filter.starts_with("crash::"));
    let crashes = if explores { crash_trials(project)? } else { Vec::new() };
    Ok([fuzzers, checks, fixtures, crashes].into_iter().flatten().collect())
}

/// These have an API server of their own, since the manager of the fixtures would reconcile their objects.
fn crash_trials(project: &Project) -> Result<Vec<Trial>, Failure> {
    let stage = Arc::new(Stage::new(project, Settings::from_environment()?)?);
    let mut trials = Vec::new();
    for kind in stage.settings.shard.pick(&stage.kinds) {
        let mut add = |prefix: &str, test: fn(&Stage, &KindFolder) -> Result<(), Failure>| {
            let (stage, kind) = (Arc::clone(&stage), kind.clone());
            trials.push(Trial::test(format!("{prefix}::{}", kind.name()), move || Ok(test(&stage, &kind)?)));
        };
        add("crash", crash::explore);
        if crash::rests_on_intent(&kind.definition()?) {
            add("crash::duplicate_without_intent", crash::find_duplicate_without_intent);
        }
    }
    Ok(trials)
}

type Test = Box<dyn FnOnce(&Stage, &KindFolder) -> Result<(), Failure> + Send>;

fn fuzz_kind(stage: &Stage, kind: &KindFolder) -> Result<(), Failure> {
    fuzz::check(kind.code, &kind.crd()?, stage.settings.fuzz).map_err(|error| Failure::Check(error.to_string()))
}

/// A kind, and where its files are.
#[derive(Clone)]
struct KindFolder {
    code: &'static dyn Kind,
    path: PathBuf,
    project: Arc<ProjectFolder>,
}

struct ProjectFolder {
    root: PathBuf,
    /// By kind, for a project with `crdFiles: false`.
    rendered: OnceLock<Result<BTreeMap<String, Value>, String>>,
}

impl KindFolder {
    fn name(&self) -> &'static str {
        self.code.names().kind
    }

    fn crd(&self) -> Result<Value, Failure> {
        let path = self.path.join("crd.generated.yaml");
        if let Some(crd) = fixture::documents(&path)?.into_iter().next() {
            return Ok(crd);
        }
        let ProjectFolder { root, rendered } = &*self.project;
        let crds = rendered.get_or_init(|| render_crds(root).map_err(|error| error.to_string()));
        let crd = crds.as_ref().map_err(|error| Failure::Check(error.clone()))?.get(self.name());
        crd.cloned().ok_or_else(|| Failure::file(&self.path, "the project has no such kind; run `krmgen generate`"))
    }

    fn definition(&self) -> Result<Definition, Failure> {
        serde_json::from_str(self.code.definition())
            .map_err(|error| Failure::file(&self.path.join("definition.generated.json"), error))
    }
}
