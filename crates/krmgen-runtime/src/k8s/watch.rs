//! Follows the objects of one type, for ever. kube's watcher cannot say when a broken watch works again, which the
//! health checks need to know.

use std::time::{Duration, Instant};

use futures::future::OptionFuture;
use futures::{AsyncBufReadExt, StreamExt};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::cluster::{Cluster, Collection};
use super::error::ClusterError;
use super::parse::parse;
use super::watched::Watched;
use crate::backoff::backoff;
use crate::telemetry::WatchHealth;

const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// The server ends each watch after a time in this range, which bounds how long a dead connection goes unnoticed.
const WATCH_SECONDS: std::ops::Range<u32> = 120..180;
const LATENESS: Duration = Duration::from_secs(10);
/// A watch that lasts this long has worked, however it ends.
const STEADY: Duration = Duration::from_secs(2);
/// So many failures in a row make a watch dead. Fewer are routine.
const FAILURES_OF_THE_DEAD: u32 = 5;
/// How many objects of a list are taken in before the connection gets a turn.
const ITEMS_AT_A_TIME: usize = 8;

pub enum Event<'a> {
    /// All objects follow. Those that do not are gone.
    Listing,
    Listed,
    Changed(Watched<'a>),
    Deleted(Watched<'a>),
    /// Changes arrive from now on.
    Live,
    Broken(Outage),
}

#[derive(Clone, Copy)]
pub enum Outage {
    Passing,
    /// The watch has failed many times in a row.
    Lasting,
    /// The cluster does not serve the type.
    Unserved,
}

#[derive(Debug, thiserror::Error)]
enum Break {
    #[error(transparent)]
    Request(#[from] ClusterError),
    #[error("the watch was cut off: {0}")]
    Cut(String),
    #[error("the watch was cut off: {0}")]
    Garbled(#[from] serde_json::Error),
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
    health: Option<WatchHealth>,
    handle: H,
    version: Option<String>,
    failures: u32,
}

/// Never returns. With a `health`, the manager's health depends on this watch.
pub async fn follow(
    cluster: &Cluster,
    collection: Collection<'_>,
    health: Option<WatchHealth>,
    handle: impl FnMut(Event<'_>),
) {
    let mut follower = Follower { cluster, collection, health, handle, version: None, failures: 0 };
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
        self.health.as_ref().inspect(|health| health.live());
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
        // An API server that shuts down ends its watches early, and in good order.
        let is_early = started.elapsed() + LATENESS < Duration::from_secs(seconds.into());
        ended.and(if is_early { Err(Break::Cut("it ended early".into())) } else { Ok(()) })
    }

    async fn list(&mut self) -> Result<(), Break> {
        (self.handle)(Event::Listing);
        let mut text = self.cluster.page(self.collection, None).await?;
        loop {
            let Page { metadata, items } = serde_json::from_str(&text)?;
            let token = metadata.r#continue.filter(|token| !token.is_empty());
            // The API server writes the next page while this one is taken in.
            let next =
                OptionFuture::from(token.as_deref().map(|token| self.cluster.page(self.collection, Some(token))));
            let take_in = async {
                for some in items.unwrap_or_default().chunks(ITEMS_AT_A_TIME) {
                    tokio::task::yield_now().await;
                    for item in some {
                        (self.handle)(Event::Changed(Watched::new(item.get())?));
                    }
                }
                serde_json::Result::Ok(())
            };
            let (next, outcome) = tokio::join!(next, take_in);
            outcome?;
            let Some(next) = next else {
                self.version = metadata.resource_version;
                (self.handle)(Event::Listed);
                return Ok(());
            };
            text = next?;
        }
    }

    fn take(&mut self, line: &str) -> Result<(), Break> {
        let Line { r#type, object } = serde_json::from_str(line)?;
        if r#type == "ERROR" {
            return Err(Break::Expired(parse(object.get())?.text("message").unwrap_or_default().to_owned()));
        }
        let watched = Watched::new(object.get())?;
        (self.version, self.failures) = (Some(watched.metadata.resource_version.to_string()), 0);
        match r#type {
            "ADDED" | "MODIFIED" => (self.handle)(Event::Changed(watched)),
            "DELETED" => (self.handle)(Event::Deleted(watched)),
            _ => {}
        }
        Ok(())
    }

    fn broke(&mut self, cause: &Break) {
        self.failures += 1;
        let code = if let Break::Request(error) = cause { error.code() } else { None };
        // The API server may come back from a backup, and would then wait in silence for a version that it never had.
        self.version = None;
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
        match &self.health {
            // There are no objects to miss, and a restart would not help.
            Some(health) if unserved => health.live(),
            Some(health) if dead => health.dead(why),
            _ => {}
        }
        let outage = if dead { Outage::Lasting } else { Outage::Passing };
        (self.handle)(Event::Broken(if unserved { Outage::Unserved } else { outage }));
    }
}
