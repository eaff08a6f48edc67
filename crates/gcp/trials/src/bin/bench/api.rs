//! Makes objects and counts what becomes of them, at as little cost to the machine as can be.

use std::sync::Arc;
use std::time::Duration;

use futures::{AsyncBufReadExt, FutureExt, StreamExt, TryStreamExt, stream};
use kube::api::{ListParams, PostParams, WatchParams};
use kube::core::Request;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinSet;
use trials::{Kind, Result, Stage};

/// Each is also a project, and so a parent.
pub const NAMESPACES: usize = 10;
/// As many as the manager sends to the API server.
pub const AT_ONCE: usize = 32;
const PATIENCE: Duration = Duration::from_mins(20);

pub fn namespace(number: usize) -> String {
    format!("project-{}", number % NAMESPACES)
}

pub async fn stage(loads: &[&Load]) -> Result<Stage> {
    let stage = Box::pin(Stage::start(&loads.iter().map(|load| Kind::clone(&load.kind)).collect::<Vec<_>>())).await?;
    for number in 0..NAMESPACES {
        stage.add_namespace(&namespace(number)).await?;
    }
    Ok(stage)
}

/// Objects of one kind, all alike, and how their service is called.
#[derive(Clone)]
pub struct Load {
    pub kind: Arc<Kind>,
    /// For the object of each number.
    spec: fn(usize) -> Value,
    pub transport: &'static str,
    /// The number of the first, which also picks its project.
    first: usize,
    /// Over how many projects they are spread.
    projects: usize,
    /// How long an operation takes. With None, it has ended by its first poll.
    pub operation: Option<Duration>,
}

impl Load {
    pub fn new(kind: &str, transport: &'static str, spec: fn(usize) -> Value) -> Result<Self> {
        Ok(Self { spec, transport, ..Self::of(Kind::named(kind)?) })
    }

    pub fn of(kind: Kind) -> Self {
        let spec = |_| json!({});
        Self { kind: kind.into(), spec, transport: "grpc", first: 0, projects: NAMESPACES, operation: None }
    }

    pub fn topics(transport: &'static str) -> Result<Self> {
        Self::new("PubSubTopic", transport, |_| json!({"messageRetentionDuration": "3600s"}))
    }

    pub fn long_running(operation: Option<Duration>) -> Result<Self> {
        let load = Self::new("CertificateManagerDNSAuthorization", "grpc", |_| json!({"domain": "example.com"}))?;
        Ok(Self { operation, ..load })
    }

    pub fn networks() -> Result<Self> {
        Self::new("ComputeNetwork", "rest", |_| json!({}))
    }

    /// Each on the project of its namespace.
    pub fn grants() -> Result<Self> {
        Self::new("IAMPolicyMember", "grpc", |number| {
            json!({"resourceRef": {"kind": "Project", "external": format!("projects/{}", namespace(number))},
                "member": format!("user:user-{number}@example.com"), "role": format!("roles/role{}", number % 20)})
        })
    }

    /// The objects that follow so many.
    pub fn after(&self, count: usize) -> Self {
        Self { first: count, ..self.clone() }
    }

    pub fn within_one_project(&self) -> Self {
        Self { projects: 1, ..self.clone() }
    }

    pub fn name(&self) -> String {
        let operation = self.operation.map(|time| format!(", operations of {time:?}")).unwrap_or_default();
        format!("{} over {}{operation}", self.kind.definition.kind, self.transport)
    }

    pub fn collection(&self, namespace: Option<&str>) -> Request {
        let (kind, within) = (&self.kind.definition, namespace.map(|name| format!("namespaces/{name}/")));
        Request::new(format!("/apis/{}/{}/{}{}", kind.group, kind.version, within.unwrap_or_default(), kind.plural))
    }

    pub async fn create_one(&self, client: &kube::Client, prefix: &str, number: usize) -> Result {
        let namespace = namespace(number % self.projects);
        let manifest = self.kind.manifest(&namespace, &format!("{prefix}-{number}"), &(self.spec)(number));
        let request = self.collection(Some(&namespace)).create(&PostParams::default(), manifest.to_string().into());
        client.request_text(request?).await?;
        Ok(())
    }

    pub async fn create(&self, stage: &Stage, prefix: &str, count: usize) -> Result {
        let client = stage.cluster.client()?;
        let creates =
            stream::iter(self.first..self.first + count).map(|number| self.create_one(&client, prefix, number));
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

/// Whether a line of a watch has an object that is Ready.
pub fn is_ready(line: &str) -> bool {
    line.contains(r#""reason":"UpToDate","status":"True""#)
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
                    counts.ready += usize::from(is_ready(&line));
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
