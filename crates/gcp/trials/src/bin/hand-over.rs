//! Takes on the objects that Config Connector left in its recorded tests, on its own CRDs: `hand-over DATA_FOLDER`.

use std::fs;
use std::path::Path;

use krmgen_testkit::Object;
use serde_json::{Value, json};
use trials::{Kind, Result, Stage, condition};

/// Kinds whose recordings have every sort of status: with a name, with a legacy field, and with neither.
const KINDS: [&str; 8] = [
    "CertificateManagerDNSAuthorization",
    "KMSKeyRing",
    "LoggingLogMetric",
    "PubSubSchema",
    "RedisInstance",
    "SecretManagerSecret",
    "SpannerInstance",
    "TagsTagKey",
];
/// The service assigns its ids, and its CRD has no `externalRef`.
const SERVER_NAMED: &str = "MonitoringAlertPolicy";
const RECORD: &str = "cnrm.cloud.google.com/sync-record";

fn read(path: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?)?)
}

#[tokio::main]
async fn main() -> Result {
    let data = std::env::args().nth(1).ok_or("usage: hand-over DATA_FOLDER")?;
    let data = Path::new(&data);
    let names = || KINDS.into_iter().chain([SERVER_NAMED]);
    let kinds = names().map(Kind::named).collect::<Result<Vec<_>>>()?;
    let crds = names().map(|kind| read(&data.join(format!("crds/{kind}.json")))).collect::<Result<Vec<_>>>()?;
    let stage = Stage::with_crds(&kinds, &crds).await?;
    stage.add_namespace("abc123").await?;

    let mut left = Vec::new();
    for kind in KINDS {
        let mut files: Vec<_> =
            fs::read_dir(data.join("cases").join(kind))?.map(|file| Ok(file?.path())).collect::<Result<_>>()?;
        files.sort();
        let cases = files.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?;
        let stands_alone = |case: &&Value| {
            case["final_object"].is_object() && !last_read(case).is_null() && case["dependency_names"] == json!([])
        };
        left.push(
            leave(&stage, cases.iter().find(stands_alone).ok_or(format!("no case of {kind} stands alone"))?).await?,
        );
    }

    let mut manager = stage.manager()?.args(["--resync", "100ms"]).start()?;
    for (object, before) in &left {
        let is_seen =
            |now: &Value| now["metadata"]["annotations"][RECORD].is_string() || now["status"] != before["status"];
        let after = object.wait_for("a pass", is_seen).await?;
        if condition(&after, "Ready") != condition(before, "Ready") {
            return Err(format!("{object} did not stay Ready: {}", condition(&after, "Ready")).into());
        }
    }
    manager.restart().await?;
    let reads = stage.cloud.calls().len() + 5 * left.len();
    let calls = stage.cloud.wait_for(|calls| calls.len() >= reads).await?;
    if let Some(write) = calls.iter().find(|call| call.write) {
        return Err(format!("taking over sent {} {}", write.method, write.request).into());
    }
    for (object, _) in &left {
        object.delete().await?;
        object.wait_until_gone().await?;
    }
    let deletable = kinds.iter().filter(|kind| kind.definition.methods.delete.is_some()).count();
    if stage.cloud.names().len() != kinds.len() - deletable {
        return Err(format!("deleting the objects left {:?}", stage.cloud.names()).into());
    }

    stage.cloud.take_calls();
    let spec = json!({"displayName": "New", "combiner": "OR", "conditions": [{"displayName": "One"}]});
    let policy = stage.cluster.apply_value(&Kind::named(SERVER_NAMED)?.manifest("abc123", "new", &spec)).await?;
    policy.wait_for_condition("Ready", "True").await?;
    manager.restart().await?;
    policy.patch(&json!({"spec": {"displayName": "Newer"}})).await?;
    policy.wait_for_condition("Ready", "True").await?;
    let calls = stage.cloud.take_calls();
    let writes: Vec<_> = calls.iter().filter(|call| call.write).map(krmgen_mock::Call::short_method).collect();
    if writes != ["CreateAlertPolicy", "UpdateAlertPolicy"] || manager.log().contains("cannot write the status") {
        return Err(format!("a new alert policy took {writes:?}\n{}", manager.log()).into());
    }
    println!("took on {} of Config Connector's objects with no write, and created an alert policy once", left.len());
    Ok(())
}

fn last_read(case: &Value) -> &Value {
    if case["update"].is_null() { &case["after_create"] } else { &case["after_update"] }
}

/// Puts the case's object in the cluster and its resource in the mock, as they were at its end.
async fn leave(stage: &Stage, case: &Value) -> Result<(Object, Value)> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (kind, mut manifest) = (text(&case["kind"]), case["final_object"].clone());
    stage.cloud.put(&kind, &text(&case["resource_name"]), last_read(case).clone())?;
    let mut status = manifest.as_object_mut().and_then(|members| members.remove("status")).unwrap_or_default();
    manifest["metadata"].as_object_mut().map(|metadata| metadata.remove("generation"));
    let object = stage.cluster.apply_value(&manifest).await?;
    status["observedGeneration"] = 1.into();
    let (namespace, patch) = (text(&manifest["metadata"]["namespace"]), json!({"status": status}).to_string());
    stage
        .kubectl(&[
            "patch",
            &kind,
            object.name(),
            "-n",
            &namespace,
            "--subresource=status",
            "--type=merge",
            "-p",
            &patch,
        ])
        .await?;
    let stored = object.get().await?.ok_or("the object is gone")?;
    Ok((object, stored))
}
