//! Edits, deletes and restores, with calls that fail or land late, a manager that is killed again and again, and a restart
//! of the API server.
//!
//! `dev/tasks/soak` runs it at full size.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use krmgen_mock::{Code, Fault, Faults, Mock, Options};
use krmgen_testkit::{Cluster, Manager};
use serde_json::{Value, json};
use shapes_manager::KINDS;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio::time::{interval, sleep};

use crate::scene::{MANAGER, farm_api, farm_crds, manifest};

/// Named by the client, at once or in an operation, and named by the service, with a marker or a request id. Each has
/// a field that tells which object and which edit a resource comes from.
const SHAPES: [(&str, &str); 4] =
    [("Tractor", "colour"), ("Barn", "displayName"), ("Animal", "earTag"), ("Visit", "visitor")];
const PROJECTS: u64 = 47;
const ROUND: Duration = Duration::from_secs(1);
/// A slow write lands within the call timeout, and often after its manager has been killed.
const SLOW_WRITE: Duration = Duration::from_secs(4);
/// A late update can undo a newer one, which only a resync puts right.
const FLAGS: [&str; 4] = ["--call-timeout", "10s", "--resync", "15s"];
const PATIENCE: Duration = Duration::from_mins(5);

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(format!("KRMGEN_SOAK_{name}")).map_or(default, |text| text.parse().expect("a whole number"))
}

#[derive(Clone, Copy)]
struct Item {
    number: u64,
    edits: u64,
    /// Edits of its labels alone.
    relabels: u64,
}

impl Item {
    fn new(number: u64) -> Self {
        Self { number, edits: 0, relabels: 0 }
    }

    fn shape(self) -> (&'static str, &'static str) {
        SHAPES[usize::try_from(self.number).unwrap() % SHAPES.len()]
    }

    fn has_labels(self) -> bool {
        ["Tractor", "Animal"].contains(&self.shape().0)
    }

    /// What its resource must hold in the end.
    fn expected(self) -> (String, Value) {
        (self.tag(), json!(self.has_labels().then(|| self.relabels.to_string())))
    }

    fn tag(self) -> String {
        format!("item-{}-{}", self.number, self.edits)
    }

    fn manifest(self) -> Value {
        let (kind, field) = self.shape();
        let project = format!("projects/p{}", self.number % PROJECTS);
        let mut spec = json!({field: self.tag(), "projectRef": {"external": project}});
        if kind == "Barn" {
            spec["location"] = "north".into();
        }
        let mut manifest = manifest(kind, &format!("item-{}", self.number), spec);
        manifest["metadata"]["labels"] = json!({"round": self.relabels.to_string()});
        manifest
    }
}

fn tag_in(fields: &Value) -> String {
    SHAPES.iter().find_map(|(_, field)| fields[field].as_str()).unwrap_or_default().to_owned()
}

struct User {
    kubectl: PathBuf,
    kubeconfig: PathBuf,
    cache: tempfile::TempDir,
    items: Vec<Item>,
    luck: u64,
    edits: u64,
    deletes: u64,
    restores: usize,
}

impl User {
    /// Tries until it works, since the API server may be down.
    async fn kubectl(&self, args: &[&str], input: &str) -> Vec<u8> {
        let started = Instant::now();
        loop {
            let mut command = Command::new(&self.kubectl);
            command.env("KUBECONFIG", &self.kubeconfig).env("KUBECACHEDIR", self.cache.path()).args(args);
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
            let mut child = command.spawn().unwrap();
            let mut stdin = child.stdin.take().unwrap();
            let write = async move { stdin.write_all(input.as_bytes()).await };
            let output = tokio::join!(write, child.wait_with_output()).1.unwrap();
            if output.status.success() {
                return output.stdout;
            }
            assert!(started.elapsed() < PATIENCE, "{}", String::from_utf8_lossy(&output.stderr));
            sleep(ROUND).await;
        }
    }

    async fn send(&self, verb: &[&str], items: &[Item]) -> Vec<u8> {
        let input: String = items.iter().map(|item| item.manifest().to_string()).collect();
        if items.is_empty() { Vec::new() } else { self.kubectl(&[verb, &["-f", "-"]].concat(), &input).await }
    }

    async fn apply(&self, items: &[Item]) {
        self.send(&["apply", "--server-side", "--force-conflicts", "--validate=false"], items).await;
    }

    fn draw(&mut self, below: usize) -> usize {
        self.luck = self.luck.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        usize::try_from(self.luck >> 33).unwrap() % below
    }

    /// Edits some objects, and replaces others with new ones.
    async fn churn(&mut self) {
        let (mut applied, mut deleted) = (Vec::new(), Vec::new());
        for _ in 0..(self.items.len() / 100).max(6) {
            let slot = self.draw(self.items.len());
            match self.draw(4) {
                0 => {
                    let new = Item::new(self.items.len() as u64 + self.deletes);
                    deleted.push(std::mem::replace(&mut self.items[slot], new));
                    self.deletes += 1;
                }
                draw => {
                    let item = &mut self.items[slot];
                    *(if draw == 1 && item.has_labels() { &mut item.relabels } else { &mut item.edits }) += 1;
                    self.edits += 1;
                }
            }
            applied.push(self.items[slot]);
        }
        self.apply(&applied).await;
        self.send(&["delete", "--wait=false", "--ignore-not-found"], &deleted).await;
    }

    /// Brings the newest objects and some others back under new UIDs and with no status. No manager may be running.
    async fn restore(&mut self) {
        let mut items = self.items.clone();
        items.sort_by_key(|item| item.number);
        items.rotate_right(2);
        let others = 2 + self.draw(items.len() - 6);
        let items = [&items[..2], &items[others..others + 4]].concat();
        let backup = self.send(&["get", "-o", "json", "--show-managed-fields"], &items).await;
        let mut backup: Value = serde_json::from_slice(&backup).unwrap();
        self.send(&["patch", "--type=merge", "-p", r#"{"metadata": {"finalizers": null}}"#], &items).await;
        self.send(&["delete", "--ignore-not-found"], &items).await;
        for object in backup["items"].as_array_mut().unwrap() {
            object["metadata"]["resourceVersion"].take();
        }
        self.kubectl(&["create", "--validate=false", "-f", "-"], &backup.to_string()).await;
        self.restores += items.len();
    }

    /// Waits until every object is Ready and none is being deleted. Returns the tag of each by its resource's name.
    async fn survivors(&self) -> BTreeMap<String, String> {
        let (started, kinds) = (Instant::now(), SHAPES.map(|(kind, _)| format!("farm{}s", kind.to_lowercase())));
        loop {
            let list = self.kubectl(&["get", &kinds.join(","), "-o", "json"], "").await;
            let list: Value = serde_json::from_slice(&list).unwrap();
            let objects = list["items"].as_array().unwrap();
            let is_unsettled = |object: &&Value| {
                let (metadata, status) = (&object["metadata"], &object["status"]);
                !metadata["deletionTimestamp"].is_null()
                    || status["observedGeneration"] != metadata["generation"]
                    || status["conditions"][0]["status"] != "True"
            };
            let unsettled: Vec<_> = objects.iter().filter(is_unsettled).collect();
            let Some(first) = unsettled.first() else {
                let name = |object: &Value| object["status"]["externalRef"].as_str().unwrap().to_owned();
                return objects.iter().map(|object| (name(object), tag_in(&object["spec"]))).collect();
            };
            assert!(started.elapsed() < PATIENCE, "{} objects are stuck, such as {first:#}", unsettled.len());
            sleep(3 * ROUND).await;
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_soak_ends_with_no_duplicate_no_orphan_and_no_stuck_finalizer() {
    let (objects, seed) = (setting("OBJECTS", 60), setting("SEED", 1));
    let (length, life) = (Duration::from_secs(setting("SECONDS", 12)), Duration::from_secs(setting("KILL_EVERY", 2)));
    let mut cluster = Cluster::start().await.unwrap();
    cluster.install_crds(&farm_crds()).await.unwrap();
    // A tenth of the calls fail with no effect, and a ninth of the rest fail after it.
    let failing = Fault { code: Some(Code::Unavailable), probability: Some(0.1), ..Fault::default() };
    let slow = |method| Fault { delay: Some(SLOW_WRITE), probability: Some(0.05), ..Fault::on(method) };
    let mut faults = ["Create*", "Update*", "Delete*"].map(slow).to_vec();
    faults.extend([failing.clone(), Fault { after_commit: true, probability: Some(1.0 / 9.0), ..failing }]);
    let options = Options { faults: Faults { seed, faults }, ..Options::default() };
    let cloud = Mock::start(vec![farm_api(KINDS[0].descriptors())], options).await.unwrap();

    let (kubectl, kubeconfig) = (cluster.kubectl_path().to_owned(), cluster.kubeconfig().to_owned());
    let (cache, items) = (tempfile::tempdir().unwrap(), (0..objects).map(Item::new).collect());
    let user = User { kubectl, kubeconfig, cache, items, luck: seed, edits: 0, deletes: 0, restores: 0 };
    user.apply(&user.items).await;
    let user = Mutex::new(user);

    let mut manager = Manager::command(MANAGER, &cluster, &cloud.url()).args(FLAGS).start().unwrap();
    let (lives, kills) = (length.as_secs().div_ceil(life.as_secs()), Cell::new(0));
    let churn = async {
        let mut rounds = interval(ROUND);
        while kills.get() < lives {
            rounds.tick().await;
            user.lock().await.churn().await;
        }
    };
    let havoc = async {
        for number in 0..lives {
            let ends = sleep(life);
            if number == lives / 2 {
                // A manager that starts with no API server ends at once, and this one is to live through it.
                manager.wait_for_log("watching").await.unwrap();
                cluster.restart_api_server().await.unwrap();
            }
            ends.await;
            manager.ensure_running().unwrap();
            manager.kill().await.unwrap();
            user.lock().await.restore().await;
            manager.restart().await.unwrap();
            kills.set(number + 1);
        }
    };
    tokio::join!(churn, havoc);
    let (calls, calm) = (cloud.take_calls(), Instant::now());
    let failed = calls.iter().filter(|call| call.faulted).count();
    assert!(failed > 0, "no call failed, of {}", calls.len());
    cloud.set_faults([]).unwrap();

    let user = user.into_inner();
    let survivors = user.survivors().await;
    let mut expected: Vec<_> = user.items.iter().map(|item| item.expected()).collect();
    expected.sort_by(|a, b| a.0.cmp(&b.0));
    let found = || {
        let resources = cloud.names().into_iter().filter_map(|name| cloud.resource(&name));
        let mut found: Vec<_> = resources.map(|it| (tag_in(&it), it["labels"]["round"].clone())).collect();
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found
    };
    while found() != expected {
        let strays: Vec<_> = found().into_iter().filter(|resource| !expected.contains(resource)).collect();
        assert!(calm.elapsed() < PATIENCE, "{} resources for {objects} objects; stale: {strays:?}", found().len());
        sleep(ROUND).await;
    }
    let named = cloud.names().into_iter().map(|name| (name.clone(), tag_in(&cloud.resource(&name).unwrap())));
    assert_eq!(survivors, named.collect());
    let (User { edits, deletes, restores, .. }, all, later) = (user, calls.len(), calm.elapsed());
    println!(
        "{objects} objects, {edits} edits, {deletes} deletes, {restores} restores, {lives} kills, {failed} of {all} calls \
         failed or were slow; settled {later:.0?} later"
    );
}
