//! Follows the objects of one type, for ever. kube's watcher cannot say when a broken watch works again, which the
//! health checks need to know.

use std::time::{Duration, Instant};

use futures::{AsyncBufReadExt, StreamExt};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::backoff::backoff;
use crate::cluster::{Cluster, ClusterError, Collection};
use crate::sighting::{Sighting, parse};
use crate::telemetry::Pulse;

const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// The server ends each watch after a time in this range, which bounds how long a dead connection goes unnoticed.
const WATCH_SECONDS: std::ops::Range<u32> = 120..180;
const LATENESS: Duration = Duration::from_secs(10);
/// A watch that lasts this long has worked, however it ends.
const STEADY: Duration = Duration::from_secs(2);
/// So many failures in a row make a watch dead. Fewer are routine.
const FAILURES_OF_THE_DEAD: u32 = 5;

pub enum Event<'a> {
    /// All objects follow. Those that do not are gone.
    Listing,
    Listed,
    Changed(Sighting<'a>),
    Deleted(Sighting<'a>),
    /// Changes arrive from now on.
    Live,
    Broken {
        /// Whether waiting for the objects is in vain: the watch is dead, or the type is not served.
        for_long: bool,
    },
}

#[derive(Debug, thiserror::Error)]
enum Break {
    #[error(transparent)]
    Request(#[from] ClusterError),
    #[error("the watch was cut off: {0}")]
    Cut(String),
    #[error("the watch was cut off: {0}")]
    Garbled(#[from] serde_json::Error),
    /// Only a new list gives a version to go on from.
    #[error("the watch cannot go on: {0}")]
    Expired(String),
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    /// Parsed one at a time, since a page as a tree is ten times its size.
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageMetadata {
    r#continue: Option<String>,
    resource_version: Option<String>,
}

#[derive(Deserialize)]
struct Line<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

struct Follower<'a, H> {
    cluster: &'a Cluster,
    collection: Collection<'a>,
    pulse: Option<Pulse>,
    handle: H,
    version: Option<String>,
    failures: u32,
}

/// Never returns. With a `pulse`, the manager's health depends on this watch.
pub async fn follow(
    cluster: &Cluster,
    collection: Collection<'_>,
    pulse: Option<Pulse>,
    handle: impl FnMut(Event<'_>),
) {
    let mut follower = Follower { cluster, collection, pulse, handle, version: None, failures: 0 };
    loop {
        if let Err(cause) = follower.attempt().await {
            follower.broke(&cause);
            tokio::time::sleep(backoff(follower.failures, LONGEST_PAUSE)).await;
        }
    }
}

impl<H: FnMut(Event<'_>)> Follower<'_, H> {
    async fn attempt(&mut self) -> Result<(), Break> {
        if self.version.is_none() {
            self.list().await?;
        }
        let seconds = fastrand::u32(WATCH_SECONDS);
        let lines = self.cluster.changes(self.collection, self.version.as_deref().unwrap_or_default(), seconds).await?;
        self.pulse.as_ref().inspect(|pulse| pulse.live());
        (self.handle)(Event::Live);

        let started = Instant::now();
        let read = async {
            let mut lines = std::pin::pin!(lines.lines());
            while let Some(line) = lines.next().await {
                self.take(&line.map_err(|error| Break::Cut(error.to_string()))?)?;
            }
            Ok(())
        };
        let ended = tokio::time::timeout(Duration::from_secs(seconds.into()) + LATENESS, read).await;
        let ended = ended.unwrap_or_else(|_| Err(Break::Cut("the API server has gone silent".into())));
        if started.elapsed() < STEADY {
            return ended.and(Err(Break::Cut("it ended at once".into())));
        }
        self.failures = 0;
        ended
    }

    async fn list(&mut self) -> Result<(), Break> {
        (self.handle)(Event::Listing);
        let mut token = None;
        loop {
            let text = self.cluster.page(self.collection, token.as_deref()).await?;
            let page: Page<'_> = serde_json::from_str(&text)?;
            for item in page.items.into_iter().flatten() {
                (self.handle)(Event::Changed(Sighting::new(item.get())?));
            }
            token = page.metadata.r#continue.filter(|token| !token.is_empty());
            if token.is_none() {
                self.version = page.metadata.resource_version;
                (self.handle)(Event::Listed);
                return Ok(());
            }
        }
    }

    fn take(&mut self, line: &str) -> Result<(), Break> {
        let Line { r#type, object } = serde_json::from_str(line)?;
        if r#type == "ERROR" {
            return Err(Break::Expired(parse(object.get())?.text("message").unwrap_or_default().to_owned()));
        }
        let sighting = Sighting::new(object.get())?;
        (self.version, self.failures) = (Some(sighting.metadata.resource_version.to_string()), 0);
        match r#type {
            "ADDED" | "MODIFIED" => (self.handle)(Event::Changed(sighting)),
            "DELETED" => (self.handle)(Event::Deleted(sighting)),
            _ => {}
        }
        Ok(())
    }

    fn broke(&mut self, cause: &Break) {
        self.failures += 1;
        let code = if let Break::Request(error) = cause { error.code() } else { None };
        if matches!(cause, Break::Expired(_)) || matches!(code, Some(404 | 410 | 504)) {
            self.version = None;
        }
        let (api, unserved, dead) = (self.collection.api, code == Some(404), self.failures >= FAILURES_OF_THE_DEAD);
        let why = if unserved {
            format!("the cluster does not serve {} as {}; install its CRD", api.kind, api.api_version())
        } else if code.is_some() {
            cause.to_string()
        } else {
            format!("cannot watch {}: {cause}", api.plural)
        };
        // One failure is routine: watches expire, and a new CRD takes a moment to be served.
        if self.failures > 1 && self.failures.is_power_of_two() {
            tracing::warn!("{why}");
        }
        match &self.pulse {
            // There are no objects to miss, and a restart would not help.
            Some(pulse) if unserved => pulse.live(),
            Some(pulse) if dead => pulse.dead(why),
            _ => {}
        }
        (self.handle)(Event::Broken { for_long: dead || unserved });
    }
}
