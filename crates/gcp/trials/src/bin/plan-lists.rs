//! Holds `plan` against the running manager, on lists of real manifests.
//!
//!     plan-lists LIST.json...
//!
//! For each, a plan against an empty mock must block the objects that the manager then leaves not Ready, and a plan
//! with `--live` afterwards must show no change.

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::Value;
use trials::{Kind, Result, Stage, condition};

/// How long the manager may make no progress before it counts as done.
const PATIENCE: Duration = Duration::from_secs(15);

/// Why each object is blocked, by its kind, namespace and name.
type Reasons = BTreeMap<String, String>;

fn key(kind: &Value, metadata: &Value) -> String {
    [kind, &metadata["namespace"], &metadata["name"]].map(|text| text.as_str().unwrap_or_default()).join("/")
}

async fn plan(stage: &Stage, arguments: &[&str]) -> Result<Vec<Value>> {
    let output = stage.command(&[&["plan", "-o", "json"], arguments].concat()).await?;
    let report: Value = serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    Ok(report["changes"].as_array().cloned().unwrap_or_default())
}

async fn not_ready(stage: &Stage, types: &str) -> Result<Reasons> {
    let (mut fewest, mut since) = (usize::MAX, Instant::now());
    loop {
        let listed: Value = serde_json::from_str(&stage.kubectl(&["get", types, "-A", "-ojson"]).await?)?;
        let waiting =
            listed["items"].as_array().into_iter().flatten().filter(|it| condition(it, "Ready")["status"] != "True");
        let reason = |it: &Value| (key(&it["kind"], &it["metadata"]), condition(it, "Ready")["message"].to_string());
        let reasons: Reasons = waiting.map(reason).collect();
        if reasons.len() < fewest {
            (fewest, since) = (reasons.len(), Instant::now());
        }
        if reasons.is_empty() || since.elapsed() > PATIENCE {
            return Ok(reasons);
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// Of two objects that name one resource, either may be the first. So such objects count by their resource.
fn by_resource(reasons: Reasons) -> BTreeMap<(String, usize), String> {
    let mut counted = BTreeMap::new();
    for (key, reason) in reasons {
        let resource = reason.split_once(" is managed by ").and_then(|(start, _)| start.rsplit([' ', '"']).next());
        let name = resource.map_or(key, |resource| format!("a second owner of {resource}"));
        let number =
            (0..=counted.len()).find(|number| !counted.contains_key(&(name.clone(), *number))).unwrap_or_default();
        counted.insert((name, number), reason);
    }
    counted
}

/// Returns the disagreements.
async fn check(file: &str, all: &[Kind]) -> Result<Vec<String>> {
    let list: Value = serde_json::from_slice(&std::fs::read(file)?)?;
    let items = list["items"].as_array().ok_or("the file is no List")?;
    let used: BTreeSet<_> = items.iter().filter_map(|item| item["kind"].as_str()).collect();
    let kinds: Vec<_> = all.iter().filter(|kind| used.contains(kind.definition.kind.as_str())).cloned().collect();
    let crds = kinds.iter().map(Kind::crd).collect::<Result<Vec<_>>>()?;
    let stage = Stage::with_crds(all, &crds).await?;

    let blocked = plan(&stage, &["-f", file]).await?.into_iter().filter(|change| change["action"] == "blocked");
    let planned = by_resource(blocked.map(|it| (key(&it["kind"], &it), it["reason"].to_string())).collect());
    let _manager = stage.manager()?.start()?;
    stage.kubectl(&["apply", "--server-side", "--force-conflicts", "-f", file]).await?;
    let types: Vec<_> = kinds.iter().map(|it| format!("{}.{}", it.definition.plural, it.definition.group)).collect();
    let left = not_ready(&stage, &types.join(",")).await?;
    let afterwards = plan(&stage, &["-f", file, "--live"]).await?;
    let is_quiet =
        |it: &Value| it["action"] == "none" || it["action"] == "skipped" || left.contains_key(&key(&it["kind"], it));
    let changed: Vec<_> = afterwards.iter().filter(|it| !is_quiet(it)).map(|it| format!("afterwards: {it}")).collect();

    let found = by_resource(left);
    let only = |who: &str, own: &BTreeMap<(String, usize), String>, other: &BTreeMap<_, _>| {
        let alone = own.iter().filter(|(key, _)| !other.contains_key(*key));
        alone.map(|((name, _), reason)| format!("only {who} blocks {name}: {reason}")).collect::<Vec<_>>()
    };
    println!("{file}: the plan blocks {}, and the manager {}", planned.len(), found.len());
    Ok([only("the plan", &planned, &found), only("the manager", &found, &planned), changed].concat())
}

#[tokio::main]
async fn main() -> Result<ExitCode> {
    let (all, mut agree) = (Kind::all()?, true);
    for file in std::env::args().skip(1) {
        for line in check(&file, &all).await? {
            println!("    {line}");
            agree = false;
        }
    }
    Ok(if agree { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
