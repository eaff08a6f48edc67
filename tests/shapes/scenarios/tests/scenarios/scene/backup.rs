//! What tools do to an object as a whole.

use std::process::Stdio;

use krmgen_testkit::Object;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use super::{Scene, Waits};

impl Scene {
    /// Runs kubectl on one manifest, in the scene's namespace.
    pub async fn kubectl(&self, args: &[&str], manifest: &Value) {
        let mut kubectl = tokio::process::Command::from(self.cluster.kubectl());
        kubectl.args(args).args(["-n", self.namespace.name(), "-f", "-"]);
        let mut child = kubectl.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(manifest.to_string().as_bytes()).await.unwrap();
        let output = child.wait_with_output().await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// Brings the object back as from a backup: with its annotations, a new UID and no status. No manager may be running.
    pub async fn restore(&self, object: &Object) {
        let mut backup = object.get().await.unwrap().unwrap();
        object.patch(&json!({"metadata": {"finalizers": null}})).await.unwrap();
        object.remove().await;
        backup["metadata"]["resourceVersion"].take();
        self.kubectl(&["create", "--validate=false"], &backup).await;
    }
}
