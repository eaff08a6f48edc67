//! The chart of the whole catalog, on a real API server. It has no nodes, so the test runs the chart's Job.

use std::path::Path;
use std::process::Stdio;

use krmgen_testkit::Cluster;
use serde_json::{Value, json};
use tokio::process::Command;
use trials::{Kind, Result, Stage, manager_binary};

const JOB: &str = "job/krmgen-gcp-crds";
const JOB_IS_DONE: &str = r#"{"status": {"startTime": "2026-01-01T00:00:00Z", "completionTime": "2026-01-01T00:00:01Z",
    "succeeded": 1, "conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}"#;

async fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.stderr(Stdio::inherit()).output().await?;
    if output.status.success() { Ok(output.stdout) } else { Err(format!("{command:?} failed").into()) }
}

/// Installs or upgrades, and returns what the Job printed.
async fn release(stage: &Stage, folder: &Path, verb: &str) -> Result<String> {
    let mut helm = Command::from(stage.cluster.helm().await?);
    helm.current_dir(folder).args([verb, "krmgen-gcp", "./chart", "-n", "system"]).kill_on_drop(true);
    let job = async {
        stage.kubectl(&["wait", "-n", "system", "--for=create", JOB, "--timeout=5m"]).await?;
        let job: Value = serde_json::from_str(&stage.kubectl(&["get", "-n", "system", JOB, "-ojson"]).await?)?;
        let args: Vec<String> =
            serde_json::from_value(job["spec"]["template"]["spec"]["containers"][0]["args"].clone())?;
        let mut pod = Command::new(manager_binary()?);
        pod.current_dir(folder).args(args).arg("--file=crds.json").env("KUBECONFIG", stage.cluster.kubeconfig());
        let printed = output(&mut pod).await?;
        stage
            .kubectl(&["patch", "-n", "system", JOB, "--subresource=status", "--type=merge", "-p", JOB_IS_DONE])
            .await?;
        Ok(String::from_utf8(printed)?)
    };
    Ok(tokio::try_join!(job, output(&mut helm))?.0)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_whole_catalog_is_installed_upgraded_and_uninstalled_with_its_objects_kept() -> Result {
    let (kinds, folder) = (Kind::all()?, tempfile::tempdir()?);
    let mut chart = Command::new(manager_binary()?.with_file_name("krmgen"));
    chart.args(["-C", concat!(env!("CARGO_MANIFEST_DIR"), "/.."), "chart", "--image", "manager:1"]);
    output(chart.arg(folder.path().join("chart"))).await?;
    let mut crds = kinds.iter().map(Kind::crd).collect::<Result<Vec<_>>>()?;
    let put_in_image =
        |crds: &[Value]| std::fs::write(folder.path().join("crds.json"), json!({"items": crds}).to_string());
    let topic = Kind::named("PubSubTopic")?;
    let stage = Stage { cluster: Cluster::start().await?, cloud: trials::mock(std::slice::from_ref(&topic)).await? };
    stage.add_namespace("system").await?;

    put_in_image(&crds)?;
    assert_eq!(release(&stage, folder.path(), "install").await?, format!("CRDs applied: {}\n", kinds.len()));
    stage.cluster.apply_value(&topic.manifest("default", "orders", &json!({}))).await?;

    let newer = crds.iter_mut().find(|crd| crd["spec"]["names"]["kind"] == "PubSubTopic").ok_or("no topics")?;
    newer["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = "Newer".into();
    put_in_image(&crds)?;
    release(&stage, folder.path(), "upgrade").await?;
    let description = "-ojsonpath={.spec.versions[0].schema.openAPIV3Schema.description}";
    assert_eq!(
        stage.kubectl(&["get", "crd", "pubsubtopics.pubsub.cnrm.cloud.google.com", description]).await?,
        "Newer"
    );
    let stored = stage
        .kubectl(&["get", "-n", "system", "secret/sh.helm.release.v1.krmgen-gcp.v2", "-ojsonpath={.data.release}"])
        .await?;
    assert!((1..200_000).contains(&stored.len()), "{}", stored.len());

    output(Command::from(stage.cluster.helm().await?).args(["uninstall", "krmgen-gcp", "-n", "system"])).await?;
    assert_eq!(stage.kubectl(&["get", "deployments", "-A", "-oname"]).await?, "");
    let left = stage.kubectl(&["get", "crds", "--no-headers", "-ocustom-columns=:.metadata.deletionTimestamp"]).await?;
    assert_eq!(left.matches("<none>").count(), kinds.len());
    stage.kubectl(&["get", "pubsubtopic/orders"]).await?;
    Ok(())
}
