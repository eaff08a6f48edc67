//! Runs `plan` on one manifest, whose project is `default`.

use serde_json::{Value, json};
use tokio::process::Command;
use trials::{Kind, manager_binary};

/// The change for an object called `one`, with these further arguments.
pub async fn with_arguments(kind: &str, spec: &Value, arguments: &[&str]) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("manifest.json");
    std::fs::write(&file, Kind::named(kind).unwrap().manifest("default", "one", spec).to_string()).unwrap();
    let mut command = Command::new(manager_binary().unwrap());
    command.args(["plan", "-o", "json", "-f"]).arg(&file).args(arguments);
    let output = command.env("GOOGLE_APPLICATION_CREDENTIALS", folder.path().join("none")).output().await.unwrap();
    let plan: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("plan failed: {}", String::from_utf8_lossy(&output.stderr)));
    plan["changes"].as_array().unwrap().iter().find(|change| change["kind"] == kind).unwrap().clone()
}

/// The change when reads give `observed`, as `--observed` takes it.
pub async fn observing(kind: &str, spec: &Value, observed: &Value) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, observed.to_string()).unwrap();
    with_arguments(kind, spec, &["--observed", file.path().to_str().unwrap()]).await
}

/// The change when nothing exists, which must be a create.
pub async fn create(kind: &str, spec: Value) -> Value {
    let change = observing(kind, &spec, &json!([])).await;
    assert_eq!(change["action"], "create", "{change}");
    change
}

/// The change when a read gives `resource`, which holds its name.
pub async fn against(kind: &str, spec: Value, resource: Value) -> Value {
    observing(kind, &spec, &json!([{"name": resource["name"], "resource": resource}])).await
}

/// Fails unless there is nothing to do.
pub async fn settled(kind: &str, spec: Value, resource: Value) {
    let change = against(kind, spec, resource).await;
    assert_eq!(change["action"], "none", "{change}");
}
