//! The life of each kind, on a real Temporal server and a real API server.

mod relay;
mod temporal;

use krmgen_testkit::{Cluster, Manager, Object, render_crds};
use relay::Relay;
use serde_json::{Value, json};
use temporal::Temporal;

/// In the request of each create, and of no read.
const FIRST: &str = "the-first-value";

struct Stage {
    manager: Manager,
    relay: Relay,
    temporal: Temporal,
    cluster: Cluster,
}

impl Stage {
    async fn start() -> Self {
        let (cluster, temporal) = tokio::join!(Cluster::start(), Temporal::start());
        let cluster = cluster.unwrap();
        let crds = render_crds(concat!(env!("CARGO_MANIFEST_DIR"), "/..").as_ref()).unwrap();
        cluster.install_crds(&crds.into_values().collect::<Vec<_>>()).await.unwrap();
        let relay = Relay::to(temporal.address.clone()).await;
        let manager = Manager::command(env!("CARGO_BIN_EXE_temporal-trial-manager"), &cluster, &relay.url);
        Self { manager: manager.args(["--resync", "1s"]).start().unwrap(), relay, temporal, cluster }
    }

    /// The manager is killed once the server has made the resource, and before it has heard so.
    async fn create_across_a_kill(&mut self, (group, kind): (&str, &str), spec: Value, read: &str) -> Object {
        self.relay.lose_the_reply_to(FIRST);
        let version = format!("{group}.example.com/v1alpha1");
        let metadata = json!({"name": "orders", "namespace": "default"});
        let manifest = json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec});
        let object = self.cluster.apply_value(&manifest).await.unwrap();
        self.temporal.until(read, Option::is_some).await;
        self.manager.kill().await.unwrap();
        assert!(!is_ready(&object.get().await.unwrap().unwrap()), "the reply was not lost");
        self.manager.restart().await.unwrap();
        object.wait_for("Ready", is_ready).await.unwrap();
        object
    }

    async fn delete(&self, object: &Object, read: &str) {
        object.delete().await.unwrap();
        object.wait_until_gone().await.unwrap();
        assert_eq!(self.temporal.ask(read).await, None);
    }
}

fn is_ready(object: &Value) -> bool {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    object["status"]["observedGeneration"] == object["metadata"]["generation"]
        && conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
}

async fn edit(object: &Object, spec: Value) -> Value {
    object.patch(&json!({"spec": spec})).await.unwrap();
    object.wait_for("Ready", is_ready).await.unwrap()
}

#[tokio::test]
async fn a_namespace() {
    const READ: &str = "operator namespace describe -n orders";
    let mut stage = Stage::start().await;
    let config = json!({"workflowExecutionRetentionTtl": "48h"});
    let spec = json!({"description": FIRST, "ownerEmail": "shop@example.com", "config": config});
    let object = stage.create_across_a_kill(("temporal", "TemporalNamespace"), spec, READ).await;
    let temporal = &stage.temporal;
    temporal.shows(READ, "/config/workflowExecutionRetentionTtl", "172800s").await;

    edit(&object, json!({"description": "second", "config": {"workflowExecutionRetentionTtl": "72h"}})).await;
    temporal.shows(READ, "/namespaceInfo/description", "second").await;
    temporal.shows(READ, "/config/workflowExecutionRetentionTtl", "259200s").await;

    // Temporal cannot clear it, so it is only no longer enforced.
    edit(&object, json!({"ownerEmail": null})).await;
    temporal.ask("operator namespace update -n orders --email other@example.com --description drifted").await.unwrap();
    let repaired = temporal.shows(READ, "/namespaceInfo/description", "second").await;
    assert_eq!(repaired["namespaceInfo"]["ownerEmail"], "other@example.com");

    stage.delete(&object, READ).await;
}

#[tokio::test]
async fn a_schedule() {
    const READ: &str = "schedule describe -s orders";
    let mut stage = Stage::start().await;
    let workflow =
        json!({"workflowId": "report", "workflowType": {"name": "Report"}, "taskQueue": {"name": "reports"}});
    let spec = json!({
        "namespaceRef": {"external": "default"},
        "spec": {"cronString": ["15 3 * * *"], "jitter": "30s"},
        "action": {"startWorkflow": workflow},
        "state": {"notes": FIRST},
    });
    let object = stage.create_across_a_kill(("temporal", "TemporalSchedule"), spec, READ).await;
    let temporal = &stage.temporal;
    let calendars = |read: &Value| read["schedule"]["spec"]["structuredCalendar"].as_array().map_or(0, Vec::len);
    let hour = "/schedule/spec/structuredCalendar/0/hour/0/start";
    assert_eq!(calendars(&temporal.shows(READ, hour, 3).await), 1);

    edit(&object, json!({"spec": {"cronString": ["15 4 * * *"]}})).await;
    assert_eq!(calendars(&temporal.shows(READ, hour, 4).await), 1);

    edit(&object, json!({"spec": {"jitter": null}})).await;
    assert_eq!(calendars(&temporal.shows(READ, "/schedule/spec/jitter", Value::Null).await), 1);

    temporal.ask("schedule toggle -s orders --pause --reason drifted").await.unwrap();
    let repaired = temporal.until(READ, |read| {
        read.as_ref().is_some_and(|read| {
            read["schedule"]["state"]["paused"] == true && read["schedule"]["state"]["notes"] == FIRST
        })
    });
    assert_eq!(calendars(&repaired.await), 1);

    edit(&object, json!({"spec": {"cronString": null, "interval": [{"interval": "6h"}]}})).await;
    assert_eq!(calendars(&temporal.shows(READ, "/schedule/spec/interval/0/interval", "21600s").await), 0);

    stage.delete(&object, READ).await;
}

#[tokio::test]
async fn a_nexus_endpoint() {
    const READ: &str = "operator nexus endpoint get --name orders";
    const QUEUE: &str = "/spec/target/worker/taskQueue";
    let mut stage = Stage::start().await;
    let description = json!({"metadata": {"encoding": "anNvbi9wbGFpbg=="}, "data": "ImhpIg=="});
    let target = json!({"worker": {"namespace": "default", "taskQueue": FIRST}});
    let spec = json!({"name": "orders", "description": description, "target": target});
    let object = stage.create_across_a_kill(("nexus", "NexusEndpoint"), spec, READ).await;
    let temporal = &stage.temporal;
    let made = temporal.shows(READ, QUEUE, FIRST).await;
    assert!(!made["spec"]["description"].is_null());

    let edited = edit(&object, json!({"target": {"worker": {"taskQueue": "second"}}})).await;
    assert_eq!(edited["status"]["externalRef"], format!("nexusEndpoints/{}", made["id"].as_str().unwrap()));
    temporal.shows(READ, QUEUE, "second").await;

    edit(&object, json!({"description": null})).await;
    temporal.shows(READ, "/spec/description", Value::Null).await;

    temporal.ask("operator nexus endpoint update --name orders --target-task-queue drifted").await.unwrap();
    // The create, two edits, the drift and its repair, and so no write at rest.
    assert_eq!(temporal.shows(READ, QUEUE, "second").await["version"], "5");

    stage.delete(&object, READ).await;
}
