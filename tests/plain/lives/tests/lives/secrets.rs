//! A value from a Secret, and the places that must not show it.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::life::{Life, MANAGER};

pub const SECRET: &str = "swordfish-1234";

pub fn reference() -> Value {
    json!({"valueFrom": {"secretKeyRef": {"name": "keys", "key": "code"}}})
}

/// Makes the Secret. The plan of a create must then name `field`, and hide its value.
pub async fn provide_and_plan(life: &Life, spec: &Value, field: &str) {
    let metadata = json!({"name": "keys", "namespace": "default"});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"code": SECRET}});
    life.cluster.apply_value(&secret).await.unwrap();
    let mut manifest = life.header.clone();
    manifest["spec"] = spec.clone();
    for flags in [&[][..], &["-o", "json"]] {
        let mut plan = Command::new(MANAGER);
        plan.args(["plan", "-f", "-", "--live", "--credentials", "none", "--endpoint", &life.server.url]).args(flags);
        plan.env("KUBECONFIG", life.cluster.kubeconfig()).env_remove("KUBERNETES_SERVICE_HOST");
        let mut plan = plan.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        plan.stdin.take().unwrap().write_all(manifest.to_string().as_bytes()).await.unwrap();
        let output = plan.wait_with_output().await.unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(1), "{printed}");
        assert!(printed.contains(field) && !printed.contains(SECRET), "{printed}");
    }
}

/// Looks in the object, its events and the manager's log.
pub async fn assert_hidden(life: &Life) {
    let object = life.object().await;
    let mut shown = object.wait_for_event("UpToDate").await.unwrap();
    shown.extend([object.get().await.unwrap().unwrap().to_string(), life.manager.log()]);
    for text in shown {
        assert!(!text.contains(SECRET), "{text}");
    }
}
