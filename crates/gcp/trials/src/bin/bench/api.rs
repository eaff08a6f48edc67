//! Makes objects and counts what becomes of them, at as little cost to the machine as can be.

use std::time::Duration;

use futures::{AsyncBufReadExt, FutureExt, StreamExt, TryStreamExt, stream};
use kube::api::{ListParams, PostParams, WatchParams};
use kube::core::Request;
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::JoinSet;
use trials::{Kind, Result, Stage};

/// Each is also a project, and so a parent.
pub const NAMESPACES: usize = 10;
/// As many as the manager has workers.
pub const AT_ONCE: usize = 32;
const PATIENCE: Duration = Duration::from_mins(20);

pub fn namespace(number: usize) -> String {
    format!("project-{}", number % NAMESPACES)
}

pub async fn stage(loads: &[&Load]) -> Result<Stage> {
    let stage = Stage::start(&loads.iter().map(|load| load.kind.clone()).collect::<Vec<_>>()).await?;
    for number in 0..NAMESPACES {
        stage.add_namespace(&namespace(number)).await?;
    }
    Ok(stage)
}

/// Objects of one kind, all alike.
#[derive(Clone)]
pub struct Load {
    pub kind: Kind,
    spec: Value,
}

impl Load {
    pub fn new(kind: Kind, spec: Value) -> Self {
        Self { kind, spec }
    }

    pub fn collection(&self, namespace: Option<&str>) -> Request {
        let (kind, within) = (&self.kind.definition, namespace.map(|name| format!("namespaces/{name}/")));
        Request::new(format!("/apis/{}/{}/{}{}", kind.group, kind.version, within.unwrap_or_default(), kind.plural))
    }

    pub async fn create_one(&self, client: &kube::Client, prefix: &str, number: usize) -> Result {
        let manifest = self.kind.manifest(&namespace(number), &format!("{prefix}-{number}"), &self.spec);
        let request =
            self.collection(Some(&namespace(number))).create(&PostParams::default(), manifest.to_string().into());
        client.request_text(request?).await?;
        Ok(())
    }

    pub async fn create(&self, stage: &Stage, prefix: &str, count: usize) -> Result {
        let client = stage.cluster.client()?;
        let creates = stream::iter(0..count).map(|number| self.create_one(&client, prefix, number));
        creates.buffer_unordered(AT_ONCE).try_collect().await
    }

    /// Hands `take` a line of JSON for each change from now on, until the result is dropped.
    pub async fn follow(&self, stage: &Stage, mut take: impl FnMut(String) + Send + 'static) -> Result<JoinSet<()>> {
        let (client, collection, mut task) = (stage.cluster.client()?, self.collection(None), JoinSet::new());
        let first = client.request_text(collection.list_metadata(&ListParams::default().limit(1))?).await?;
        let mut version = text_in(&first, "resourceVersion").ok_or("a list has no version")?;
        // A busy API server ends the watches that lag.
        let watch = async move {
            loop {
                let request = collection.watch(&WatchParams::default(), &version)?;
                let mut lines = Box::pin(client.request_stream(request).await?.lines());
                while let Some(Ok(line)) = lines.next().await {
                    version = text_in(&line, "resourceVersion").ok_or_else(|| line.clone())?;
                    take(line);
                }
            }
        };
        task.spawn(watch.map(|ended: Result| ended.unwrap_or_else(|error| eprintln!("a watch failed: {error}"))));
        Ok(task)
    }
}

/// The first string under this key, at any depth.
pub fn text_in(json: &str, key: &str) -> Option<String> {
    Some(json.split_once(&format!(r#""{key}":""#))?.1.split_once('"')?.0.to_owned())
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub writes: usize,
    /// Writes that left an object with each of these reasons.
    pub ready: usize,
    pub failed: usize,
    pub waiting: usize,
}

pub struct Tally {
    counts: watch::Receiver<Counts>,
    _watch: JoinSet<()>,
}

impl Tally {
    pub async fn start(stage: &Stage, load: &Load) -> Result<Self> {
        let (sender, counts) = watch::channel(Counts::default());
        let count = move |line: String| {
            let has = |reason: &str| usize::from(line.contains(&format!(r#""reason":"{reason}""#)));
            if line.starts_with(r#"{"type":"MODIFIED""#) {
                sender.send_modify(|counts| {
                    counts.writes += 1;
                    counts.ready += has("UpToDate") & usize::from(line.contains(r#""status":"True""#));
                    counts.failed += has("UpdateFailed");
                    counts.waiting += has("Updating");
                });
            }
        };
        Ok(Self { counts, _watch: load.follow(stage, count).await? })
    }

    pub fn counts(&self) -> Counts {
        *self.counts.borrow()
    }

    pub async fn until(&mut self, holds: impl FnMut(&Counts) -> bool) -> Result {
        tokio::time::timeout(PATIENCE, self.counts.wait_for(holds))
            .await?
            .map_err(|_| "the benchmark's watch ended")?;
        Ok(())
    }
}
