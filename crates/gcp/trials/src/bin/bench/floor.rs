//! The least that any controller must ask of the API server: a metadata patch, a status write and two events. An
//! operation that outlasts its first poll takes one more status write.

use std::time::Instant;

use futures::StreamExt;
use kube::api::{ListParams, Patch, PatchParams, PostParams};
use kube::core::Request;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use trials::{Result, Stage};

use crate::api::{AT_ONCE, Load, text_in};

const TIME: &str = "2026-01-01T00:00:00Z";

/// It works until the result is dropped.
pub async fn start(stage: &Stage, load: &Load) -> Result<JoinSet<()>> {
    let (client, load, (queue, added)) = (stage.cluster.client()?, load.clone(), futures::channel::mpsc::unbounded());
    let enqueue = move |line: String| {
        if line.starts_with(r#"{"type":"ADDED""#) {
            queue.unbounded_send(line).ok();
        }
    };
    let mut tasks = load.follow(stage, enqueue).await?;
    tasks.spawn(async move {
        let settle = async |line: String| {
            if let Err(error) = settle(&client, &load, &line).await {
                eprintln!("the bare client failed: {error}");
            }
        };
        added.for_each_concurrent(AT_ONCE, settle).await;
    });
    Ok(tasks)
}

/// The seconds in which all the objects can be read, with none parsed. `params` says from where.
pub async fn list(stage: &Stage, load: &Load, mut params: ListParams) -> Result<f64> {
    let (client, started) = (stage.cluster.client()?, Instant::now());
    while let page = client.request_text(load.collection(None).list(&params)?).await?
        && let Some(token) = text_in(&page, "continue").filter(|token| !token.is_empty())
    {
        params = params.continue_token(&token);
    }
    Ok(started.elapsed().as_secs_f64())
}

async fn settle(client: &kube::Client, load: &Load, line: &str) -> Result {
    let object = serde_json::from_str::<Value>(line)?["object"].take();
    let [name, namespace, uid] =
        ["name", "namespace", "uid"].map(|key| object["metadata"][key].as_str().unwrap_or_default());
    let (collection, resource) = (load.collection(Some(namespace)), format!("projects/{namespace}/things/{name}"));

    let record = json!({"version": 1, "uid": uid, "generation": 1, "name": resource}).to_string();
    let metadata = json!({"finalizers": ["example.com/finalizer"], "annotations": {"example.com/record": record}});
    let params = PatchParams { field_manager: Some("floor".into()), ..PatchParams::default() };
    client.request_text(collection.patch(name, &params, &Patch::Merge(json!({"metadata": metadata})))?).await?;

    for (is_ready, reason) in load.operation.map(|_| ("False", "Updating")).into_iter().chain([("True", "UpToDate")]) {
        let ready = json!({"type": "Ready", "status": is_ready, "reason": reason, "message": "Done", "lastTransitionTime": TIME});
        let status = json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": {"name": name},
            "status": {"conditions": [ready], "observedGeneration": 1, "externalRef": resource}});
        let apply = PatchParams::apply("floor").force();
        client.request_text(collection.patch_subresource("status", name, &apply, &Patch::Apply(status))?).await?;
    }

    for reason in ["Updating", "UpToDate"] {
        let event = json!({"apiVersion": "v1", "kind": "Event", "metadata": {"name": format!("{name}.{}", reason.to_lowercase())},
            "involvedObject": {"apiVersion": object["apiVersion"], "kind": object["kind"], "namespace": namespace,
                "name": name, "uid": uid},
            "type": "Normal", "reason": reason, "message": resource, "source": {"component": "floor"},
            "reportingComponent": "floor", "firstTimestamp": TIME, "lastTimestamp": TIME, "count": 1});
        let events = Request::new(format!("/api/v1/namespaces/{namespace}/events"));
        client.request_text(events.create(&PostParams::default(), event.to_string().into())?).await?;
    }
    Ok(())
}
