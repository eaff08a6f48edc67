//! A Temporal server, seen and edited through Temporal's own client.

use std::net::TcpListener;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::process::{Child, Command};

const PATIENCE: Duration = Duration::from_mins(2);

pub struct Temporal {
    pub address: String,
    _server: Child,
}

impl Temporal {
    pub async fn start() -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../serve"));
        let server = command.arg(&port).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        let temporal = Self { address: format!("127.0.0.1:{port}"), _server: server };
        temporal.until("operator namespace describe -n default", Option::is_some).await;
        temporal
    }

    /// What the command prints, or None if it fails.
    pub async fn ask(&self, words: &str) -> Option<Value> {
        let mut command = Command::new("temporal");
        command.args(words.split(' ')).args(["--address", &self.address, "-o", "json"]);
        let output = command.args(["--disable-config-file", "--disable-config-env"]).output().await.unwrap();
        output.status.success().then(|| serde_json::from_slice(&output.stdout).unwrap_or_default())
    }

    pub async fn until(&self, words: &str, holds: impl Fn(&Option<Value>) -> bool) -> Value {
        let started = Instant::now();
        loop {
            let answer = self.ask(words).await;
            if holds(&answer) {
                return answer.unwrap_or_default();
            }
            assert!(started.elapsed() < PATIENCE, "`temporal {words}` still gives {answer:#?}");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Waits until what the command prints has `wanted` at a JSON pointer.
    pub async fn shows(&self, words: &str, pointer: &str, wanted: impl Into<Value>) -> Value {
        let wanted = wanted.into();
        let has_it = |answer: &Value| *answer.pointer(pointer).unwrap_or(&Value::Null) == wanted;
        self.until(words, |answer| answer.as_ref().is_some_and(has_it)).await
    }
}
