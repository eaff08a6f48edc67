//! `krmgen dev`, with a manager that is really built, and with the hooks that `scaffold hooks` writes.

use std::fs::{self, File};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use crate::cargo::share_builds;
use crate::mock::Served;
use crate::project::{Project, Run, krmgen};
use crate::tea::{self, POT};

/// A cold build of the manager fits in it.
const PATIENCE: Duration = Duration::from_mins(20);

struct Dev<'a> {
    project: &'a Project,
    process: Child,
    /// How much of the log earlier waits have seen.
    seen: usize,
}

impl<'a> Dev<'a> {
    fn start(project: &'a Project, arguments: &[&str]) -> Self {
        let log = File::create(project.root.join("dev.log")).unwrap();
        let mut command = krmgen(&project.root, &["dev", "--kubeconfig", "kubeconfig"]);
        share_builds(&mut command).args(arguments).stdout(log.try_clone().unwrap()).stderr(log);
        let mut dev = Self { project, process: command.spawn().unwrap(), seen: 0 };
        dev.wait_for("Press Ctrl-C");
        dev
    }

    /// The log from the last wait up to `text`.
    fn wait_for(&mut self, text: &str) -> String {
        let start = Instant::now();
        loop {
            let log = self.project.read("dev.log");
            if let Some((before, _)) = log[self.seen..].split_once(text) {
                self.seen += before.len() + text.len();
                return before.to_owned();
            }
            assert!(self.process.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE, "no {text:?} in:\n{log}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// With the variables that it has told the user to export.
    fn shell(&self, script: &str) {
        let log = self.project.read("dev.log");
        let exports: Vec<_> = log.lines().filter(|line| line.starts_with("  export ")).collect();
        let script = format!("{}\n{script}", exports.join("\n"));
        Run::of(Command::new("sh").args(["-ec", &script]).current_dir(&self.project.root)).exits(0);
    }

    fn make_pot(&self, name: &str, spec: &str) {
        let pot =
            format!("apiVersion: tea.example.com/v1alpha1\nkind: TeaPot\nmetadata: {{name: {name}}}\nspec: {spec}\n");
        self.project.write("pot.yaml", &pot);
        // The API server takes a moment to serve a changed schema.
        self.shell(&format!(
            "tries=0; until kubectl apply -f pot.yaml; do test $((tries += 1)) -lt 100; sleep 0.1; done
             kubectl wait --for=condition=Ready --timeout=120s teapot/{name}"
        ));
    }
}

impl Drop for Dev<'_> {
    fn drop(&mut self) {
        // What it started ends with it.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// One test, since the builds would share a binary.
#[test]
fn it_follows_edits_survives_broken_ones_and_can_call_another_service() {
    let (project, hooks) = (tea::project(), format!("{POT}/hooks.rs"));
    project.ok(&["scaffold", "hooks", "TeaPot"]);
    let mut dev = Dev::start(&project, &["--watch"]);
    assert!(!project.read("dev.log").contains("warning"), "{}", project.read("dev.log"));
    dev.make_pot("first", "{blend: green}");

    project.replace(tea::PROTO, "sint32 scale = 8;", "sint32 scale = 8; Spout spout = 9;");
    assert!(dev.wait_for("The manager stays as it was").contains("error: protos/tea.proto:"));
    dev.make_pot("second", "{blend: black}");

    project.replace(tea::PROTO, "Spout spout", "string spout");
    let said = dev.wait_for("Restarted the manager");
    assert!(said.contains("Installed the CRD teapots.") && !said.contains("CRD teacups."), "{said}");
    dev.make_pot("third", "{spout: curved}");
    assert!(project.read("target/dev/calls.jsonl").contains("curved"));

    project.replace(&hooks, "_desired: &mut Resource", "desired: &mut Resource");
    project.replace(&hooks, "Option<&Resource>) {}", "Option<&Resource>) { desired.blend = 1; }");
    assert!(dev.wait_for("The manager stays as it was").contains("error: the manager did not build"));
    project.replace(&hooks, "blend = 1;", "blend.make_ascii_uppercase();");
    assert!(!dev.wait_for("Restarted the manager").contains("the mock starts empty"));
    dev.make_pot("fourth", "{blend: white}");
    let calls = project.read("target/dev/calls.jsonl");
    assert!(calls.contains("WHITE") && calls.contains("curved"), "{calls}");
    drop(dev);

    fs::remove_file(project.root.join("target/dev/calls.jsonl")).unwrap();
    let service = Served::start(&project, &[]);
    Dev::start(&project, &["--endpoint", &service.url]).make_pot("fifth", "{blend: red}");
    assert!(service.calls().iter().any(|call| call.to_string().contains("RED")));
    assert!(!project.has("target/dev/calls.jsonl"));
}

#[test]
fn an_endpoint_that_is_no_url_is_refused_before_any_build() {
    let said = Project::empty().run(&["dev", "--endpoint", "127.0.0.1:1"]).exits(2).stderr;
    assert!(said.contains("write it as http://HOST:PORT"), "{said}");
}

#[test]
fn scaffolded_hooks_are_wired_in_and_never_overwritten() {
    let (project, hooks) = (tea::project(), format!("{POT}/hooks.rs"));
    project.ok(&["scaffold", "hooks", "teapot"]);
    assert!(project.read(&format!("{POT}/mod.rs")).contains("mod hooks;"));
    project.ok(&["generate", "--check"]);
    Run::of(Command::new("rustfmt").args(["--check", "--edition=2024", &hooks]).current_dir(&project.root)).exits(0);
    let said = project.run_untouched(&["scaffold", "hooks", "TeaPot"]).exits(2).stderr;
    assert!(said.starts_with(&format!("error: {hooks}: the kind has hooks already")), "{said}");
    assert!(project.run_untouched(&["scaffold", "hooks", "TeaPod"]).exits(2).stderr.contains("did you mean"));
}
