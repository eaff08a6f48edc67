//! Manifests, and waiting for what becomes of them.

use krmgen_testkit::{Cluster, Object};
use serde_json::{Value, json};

/// A kind of the farm is without its `Farm`.
pub fn manifest(kind: &str, name: &str, spec: Value) -> Value {
    let is_of_village = kind.starts_with("Village") || kind.starts_with("IAM");
    let (group, kind) = if is_of_village { ("village", kind.to_owned()) } else { ("farm", format!("Farm{kind}")) };
    let mut manifest =
        json!({"apiVersion": format!("{group}.example.com/v1alpha1"), "kind": kind, "metadata": {"name": name}});
    manifest["spec"] = spec;
    manifest
}

/// Null if the object has none of that type.
pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
}

pub trait Waits {
    /// The object, once it is Ready at its current generation.
    async fn ready(&self) -> Value;
    /// The message of the Ready condition, once that has this reason at the current generation.
    async fn not_ready(&self, reason: &str) -> String;
    /// The digest of the plan that waits, once that is another than the object has approved, and what it would do.
    async fn awaits(&self, action: &str) -> String;
    /// Merges into the spec. Null removes a field.
    async fn edit(&self, spec: Value);
    /// Why the API server refuses this edit.
    async fn refused(&self, spec: Value) -> String;
    /// Edits, and waits until it is Ready again.
    async fn change(&self, spec: Value) -> Value;
    /// Sets or removes an annotation under the project's domain.
    async fn annotate(&self, name: &str, value: Option<&str>);
    /// Writes its status as a controller would, or someone with a controller's rights.
    async fn forge_status(&self, cluster: &Cluster, status: Value);
    /// Writes its sync record by hand.
    async fn forge_record(&self, record: Value);
    /// Its events as `Reason: message`, oldest first, once one of them starts with `awaited`.
    async fn events_until(&self, awaited: &str) -> Vec<String>;
    /// Deletes it, and waits until it is gone.
    async fn remove(&self);
}

impl Waits for Object {
    async fn ready(&self) -> Value {
        self.wait_for_condition("Ready", "True").await.unwrap()
    }

    async fn not_ready(&self, reason: &str) -> String {
        let holds = |object: &Value| {
            let (status, ready) = (&object["status"], &object["status"]["conditions"][0]);
            status["observedGeneration"] == object["metadata"]["generation"]
                && ready["status"] == "False"
                && ready["reason"] == reason
        };
        let object = self.wait_for(reason, holds).await.unwrap();
        object["status"]["conditions"][0]["message"].as_str().unwrap().to_owned()
    }

    async fn awaits(&self, action: &str) -> String {
        let holds = |object: &Value| {
            let approved = condition(object, "Approved");
            object["status"]["observedGeneration"] == object["metadata"]["generation"]
                && approved["reason"] == action
                && approved["message"] != object["metadata"]["annotations"]["example.com/approved-plan"]
        };
        condition(&self.wait_for(action, holds).await.unwrap(), "Approved")["message"].as_str().unwrap().to_owned()
    }

    async fn edit(&self, spec: Value) {
        self.patch(&json!({"spec": spec})).await.unwrap();
    }

    async fn refused(&self, spec: Value) -> String {
        let refusal = self.patch(&json!({"spec": spec})).await.expect_err(&format!("{spec} was accepted"));
        format!("{refusal:?}")
    }

    async fn change(&self, spec: Value) -> Value {
        self.edit(spec).await;
        self.ready().await
    }

    async fn annotate(&self, name: &str, value: Option<&str>) {
        self.patch(&json!({"metadata": {"annotations": {format!("example.com/{name}"): value}}})).await.unwrap();
    }

    async fn forge_status(&self, cluster: &Cluster, status: Value) {
        let object = self.get().await.unwrap().unwrap();
        let [kind, namespace] = [&object["kind"], &object["metadata"]["namespace"]].map(|text| text.as_str().unwrap());
        let mut kubectl = tokio::process::Command::from(cluster.kubectl());
        kubectl.args(["patch", kind, self.name(), "-n", namespace, "--subresource=status", "--type=merge", "-p"]);
        let output = kubectl.arg(json!({"status": status}).to_string()).output().await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    async fn forge_record(&self, mut record: Value) {
        let metadata = self.get().await.unwrap().unwrap()["metadata"].take();
        (record["version"], record["uid"], record["generation"]) = (1.into(), metadata["uid"].clone(), 99.into());
        let annotations = json!({"example.com/sync-record": record.to_string()});
        let metadata = json!({"annotations": annotations, "finalizers": ["example.com/finalizer"]});
        self.patch(&json!({"metadata": metadata})).await.unwrap();
    }

    async fn events_until(&self, awaited: &str) -> Vec<String> {
        self.wait_for_event(awaited).await.unwrap()
    }

    async fn remove(&self) {
        self.delete().await.unwrap();
        self.wait_until_gone().await.unwrap();
    }
}
