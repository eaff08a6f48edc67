//! A list of real manifests on a slow cloud, beside its critical path: the longest chain of objects that wait for each
//! other, where each takes only the time of its own calls and operations.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use krmgen_definition::Definition;
use krmgen_mock::{Call, Code, Fault};
use serde_json::Value;
use tokio::sync::mpsc;
use trials::{Kind, Result, Stage, condition};

use crate::api::{Load, is_ready};
use crate::operations::no_standard_wait;
use crate::table::{Table, real};

const CALL: Duration = Duration::from_millis(300);
const OPERATION: Duration = Duration::from_secs(10);
/// With no progress for this long, the remaining objects have mistakes of their own.
const PATIENCE: Duration = Duration::from_secs(30);
const OF_A_REFERENCE: [&str; 4] = ["apiVersion", "kind", "namespace", "name"];

struct Node<'a> {
    object: Value,
    kind: &'a Definition,
}

impl Node<'_> {
    fn resource(&self) -> Option<&str> {
        self.object["status"]["externalRef"].as_str()
    }

    fn refers_to(&self, other: &Self, within: &Value) -> bool {
        match within {
            Value::Array(items) => items.iter().any(|item| self.refers_to(other, item)),
            Value::Object(members)
                if members.contains_key("name") && members.keys().all(|key| OF_A_REFERENCE.contains(&key.as_str())) =>
            {
                let (metadata, references) = (&other.object["metadata"], self.kind.references());
                within["name"] == metadata["name"]
                    && *members.get("namespace").unwrap_or(&self.object["metadata"]["namespace"])
                        == metadata["namespace"]
                    && members.get("kind").is_none_or(|kind| *kind == other.kind.kind)
                    && references.iter().flat_map(|it| &it.targets).any(|target| target.kind == other.kind.kind)
            }
            Value::Object(members) => members.values().any(|member| self.refers_to(other, member)),
            _ => false,
        }
    }

    /// Going down, a resource also waits for those under it, and for no grant.
    fn holds_up(&self, other: &Self) -> bool {
        let is_under =
            self.resource().zip(other.resource()).is_some_and(|(own, it)| own.starts_with(&format!("{it}/")));
        let is_tied = is_under && self.kind.endpoint.host == other.kind.endpoint.host;
        self.kind.policy().is_none() && (is_tied || self.refers_to(other, &self.object["spec"]))
    }

    /// A read, and then each write that it was seen to need, with its operation, one poll and a read.
    fn own_time(&self, calls: &[Call]) -> Duration {
        let is_own = |call: &&Call| call.write && call.code == Code::Ok && call.name.as_deref() == self.resource();
        let is_slow = |method: &str| self.kind.protocol.is_long_running(method);
        let methods = calls.iter().filter(is_own).map(|call| &call.method);
        let mut writes: Vec<_> =
            methods.filter(|it| self.kind.protocol.methods.contains_key(*it)).map(|it| is_slow(it)).collect();
        if let Some(part) = &self.kind.part {
            let document =
                if let krmgen_definition::Part::Element(element) = part { Some(&element.document) } else { None };
            writes = vec![document.is_some_and(|document| document.protocol.operation.is_some())];
        }
        CALL + writes.iter().map(|is_slow| if *is_slow { OPERATION + CALL * 3 } else { CALL * 2 }).sum::<Duration>()
    }
}

/// The greatest sum of weights along a chain, in which each `waits` for the one before.
fn longest(nodes: &[Node<'_>], waits: impl Fn(&Node<'_>, &Node<'_>) -> bool, weight: impl Fn(&Node<'_>) -> f64) -> f64 {
    let pairs = (0..nodes.len()).flat_map(|one| (0..nodes.len()).map(move |other| (one, other)));
    let edges: Vec<_> = pairs.filter(|(one, other)| one != other && waits(&nodes[*one], &nodes[*other])).collect();
    let weights: Vec<_> = nodes.iter().map(weight).collect();
    let mut ends = weights.clone();
    for _ in 0..nodes.len() {
        for (one, other) in &edges {
            ends[*one] = ends[*one].max(ends[*other] + weights[*one]);
        }
    }
    ends.into_iter().fold(0.0, f64::max)
}

fn refers(one: &Node<'_>, other: &Node<'_>) -> bool {
    one.refers_to(other, &one.object["spec"])
}

fn nodes<'a>(list: &str, kinds: &'a [Kind]) -> Result<Vec<Node<'a>>> {
    let by_name: HashMap<_, _> = kinds.iter().map(|kind| (kind.definition.kind.as_str(), &kind.definition)).collect();
    let items: Vec<Value> = serde_json::from_value(serde_json::from_str::<Value>(list)?["items"].take())?;
    Ok(items
        .into_iter()
        .filter_map(|object| Some(Node { kind: by_name.get(object["kind"].as_str()?)?, object }))
        .collect())
}

/// Starts the manager. Returns the seconds until the last object was `done`, by a line of its kind's watch.
async fn until_done(stage: &Stage, kinds: &[&Kind], done: fn(&str) -> bool) -> Result<f64> {
    let ((sender, mut news), mut watches) = (mpsc::unbounded_channel(), Vec::new());
    for kind in kinds {
        let sender = sender.clone();
        let tell = move |line: String| drop(done(&line).then(|| sender.send(line)));
        watches.push(Load::of(Kind::clone(kind)).follow(stage, tell).await?);
    }
    let (started, mut manager) = (Instant::now(), stage.manager()?.start()?);
    let (mut seen, mut last) = (BTreeSet::new(), started);
    while let Ok(Some(line)) = tokio::time::timeout_at((last + PATIENCE).into(), news.recv()).await {
        if seen.insert(serde_json::from_str::<Value>(&line)?["object"]["metadata"]["uid"].to_string()) {
            last = Instant::now();
        }
    }
    manager.stop().await?;
    Ok((last - started).as_secs_f64())
}

/// Takes the list in `folder` that has the longest chain of references.
pub async fn measure(table: &mut Table, folder: &Path) -> Result {
    let (all, mut lists) = (Kind::all()?, Vec::new());
    for entry in std::fs::read_dir(folder).map_err(|error| format!("cannot read --lists: {error}"))? {
        let path = entry?.path();
        let nodes = nodes(&std::fs::read_to_string(&path)?, &all)?;
        lists.push((longest(&nodes, refers, |_| 1.0), nodes, path));
    }
    let deepest = lists.into_iter().max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.len().cmp(&b.1.len())));
    let (depth, listed, path) = deepest.ok_or("--lists names an empty folder")?;
    let (file, name) = (path.to_string_lossy(), path.file_stem().unwrap_or_default().to_string_lossy());
    let used: BTreeSet<_> = listed.iter().map(|node| &node.kind.kind).collect();
    let kinds: Vec<_> = all.iter().filter(|kind| used.contains(&kind.definition.kind)).collect();
    let types: Vec<_> = kinds.iter().map(|it| format!("{}.{}", it.definition.plural, it.definition.group)).collect();
    let (types, crds) = (types.join(","), kinds.iter().map(|kind| kind.crd()).collect::<Result<Vec<_>>>()?);
    let stage = Stage::with_crds(&all, &crds).await?;
    let slowness = Fault { delay: Some(CALL), operation_duration: Some(OPERATION), ..Fault::default() };
    stage.cloud.set_faults([slowness, no_standard_wait()])?;
    let list = async || nodes(&stage.kubectl(&["get", &types, "-A", "-ojson"]).await?, &all);

    // The manager comes second, so that the time of `kubectl` does not count.
    stage.kubectl(&["apply", "--server-side", "--force-conflicts", "-f", &file]).await?;
    let up = until_done(&stage, &kinds, is_ready).await?;
    let mut ready = list().await?;
    ready.retain(|node| condition(&node.object, "Ready")["status"] == "True");
    let calls = stage.cloud.take_calls();
    let path_up = longest(&ready, refers, |node| node.own_time(&calls).as_secs_f64());

    stage.kubectl(&["delete", &types, "--all", "-A", "--wait=false"]).await?;
    let down = until_done(&stage, &kinds, |line| line.starts_with(r#"{"type":"DELETED""#)).await?;
    let calls = stage.cloud.take_calls();
    let path_down = longest(&ready, |one, other| other.holds_up(one), |node| node.own_time(&calls).as_secs_f64());

    let name = format!("{name}, {depth} deep");
    table.add(&format!("{name}: objects that are not Ready"), "", real(listed.len() - ready.len()));
    table.add(&format!("{name}: objects that do not go"), "", real(list().await?.len()));
    for (way, took, path) in [("up", up, path_up), ("down", down, path_down)] {
        table.add(&format!("{name}: {way}"), "s", took);
        table.add(&format!("{name}: {way}, over its critical path"), "times", took / path);
    }
    Ok(())
}
