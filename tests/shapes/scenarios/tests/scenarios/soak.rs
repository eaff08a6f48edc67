//! Edits and deletes, with failing calls, a manager that is killed again and again, and a restart of the API server.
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
use tokio::time::{interval, sleep};

use crate::scene::{farm_api, farm_crds, manifest};

/// Named by the client, at once or in an operation, and named by the service, with a marker or a request id. Each has
/// a field that tells which object and which edit a resource comes from.
const SHAPES: [(&str, &str); 4] =
    [("Tractor", "colour"), ("Barn", "displayName"), ("Animal", "earTag"), ("Visit", "visitor")];
const PROJECTS: u64 = 47;
const ROUND: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_mins(5);

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(format!("KRMGEN_SOAK_{name}")).map_or(default, |text| text.parse().expect("a whole number"))
}

#[derive(Clone, Copy)]
struct Item {
    number: u64,
    edits: u64,
}

impl Item {
    fn tag(self) -> String {
        format!("item-{}-{}", self.number, self.edits)
    }

    fn manifest(self) -> Value {
        let (kind, field) = SHAPES[usize::try_from(self.number).unwrap() % SHAPES.len()];
        let project = format!("projects/p{}", self.number % PROJECTS);
        let mut spec = json!({field: self.tag(), "projectRef": {"external": project}});
        if kind == "Barn" {
            spec["location"] = "north".into();
        }
        manifest(kind, &format!("item-{}", self.number), spec)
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

    async fn send(&self, verb: &[&str], items: &[Item]) {
        let input: String = items.iter().map(|item| item.manifest().to_string()).collect();
        if !items.is_empty() {
            self.kubectl(&[verb, &["-f", "-"]].concat(), &input).await;
        }
    }

    async fn apply(&self, items: &[Item]) {
        self.send(&["apply", "--server-side", "--validate=false"], items).await;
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
            if self.draw(3) == 0 {
                let new = Item { number: self.items.len() as u64 + self.deletes, edits: 0 };
                deleted.push(std::mem::replace(&mut self.items[slot], new));
                self.deletes += 1;
            } else {
                self.items[slot].edits += 1;
                self.edits += 1;
            }
            applied.push(self.items[slot]);
        }
        self.apply(&applied).await;
        self.send(&["delete", "--wait=false", "--ignore-not-found"], &deleted).await;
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
    let faults = vec![failing.clone(), Fault { after_commit: true, probability: Some(1.0 / 9.0), ..failing }];
    let options = Options { faults: Faults { seed, faults }, ..Options::default() };
    let cloud = Mock::start(vec![farm_api(KINDS[0].descriptors())], options).await.unwrap();

    let (kubectl, kubeconfig) = (cluster.kubectl_path().to_owned(), cluster.kubeconfig().to_owned());
    let (cache, items) = (tempfile::tempdir().unwrap(), (0..objects).map(|number| Item { number, edits: 0 }).collect());
    let mut user = User { kubectl, kubeconfig, cache, items, luck: seed, edits: 0, deletes: 0 };
    user.apply(&user.items).await;

    let mut manager = Manager::start(env!("CARGO_BIN_EXE_scenario-manager"), &cluster, &cloud.url()).unwrap();
    let (lives, kills) = (length.as_secs().div_ceil(life.as_secs()), Cell::new(0));
    let churn = async {
        let mut rounds = interval(ROUND);
        while kills.get() < lives {
            rounds.tick().await;
            user.churn().await;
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
            manager.restart().await.unwrap();
            kills.set(number + 1);
        }
    };
    tokio::join!(churn, havoc);
    let (calls, calm) = (cloud.take_calls(), Instant::now());
    let failed = calls.iter().filter(|call| call.faulted).count();
    assert!(failed > 0, "no call failed, of {}", calls.len());
    cloud.set_faults([]).unwrap();

    let survivors = user.survivors().await;
    let resources: BTreeMap<_, _> =
        cloud.names().into_iter().map(|name| (name.clone(), tag_in(&cloud.resource(&name).unwrap()))).collect();
    let strays: Vec<_> = resources.iter().filter(|(name, tag)| survivors.get(*name) != Some(tag)).collect();
    assert!(strays.is_empty(), "duplicates, orphans or stale resources: {strays:?}");
    let mut tags = [resources.into_values().collect::<Vec<_>>(), user.items.iter().map(|item| item.tag()).collect()];
    for tags in &mut tags {
        tags.sort();
    }
    assert_eq!(tags[0], tags[1]);
    println!(
        "{objects} objects, {} edits, {} deletes, {lives} kills, {failed} of {} calls failed; settled {:.0?} later",
        user.edits,
        user.deletes,
        calls.len(),
        calm.elapsed()
    );
}
