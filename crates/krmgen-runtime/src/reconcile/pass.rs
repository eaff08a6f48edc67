//! One pass over one object: what it holds, how it stores the record, and when the next is due.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures::FutureExt;
use krmgen_kind::ResourceName;
use prost_reflect::DynamicMessage;
use serde_json::json;

use super::Controller;
use super::memory::{Memory, Settled, backoff};
use super::queue::Priority;
use super::store::intent_digest;
use crate::catalog::LoadedKind;
use crate::cloud::{Cloud, Failure};
use crate::cluster::ClusterError;
use crate::plan::{
    Blocked, Checked, Desired, FINALIZER, Object, ObjectKey, RECORD_ANNOTATION, Reason, Record, Snapshot, known_name,
};

const LONGEST_RETRY: Duration = Duration::from_mins(2);
const LONGEST_POLL: Duration = Duration::from_secs(15);

/// How a pass ends when nothing is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    UpToDate,
    /// Nothing has changed since the last pass, and no resync is due.
    NotDue,
    /// The service is at work.
    Waiting,
    /// The object is no longer ours to keep.
    Released,
}

/// What cuts a pass short.
#[derive(Debug, thiserror::Error)]
pub enum Halt {
    #[error(transparent)]
    Blocked(#[from] Blocked),
    #[error(transparent)]
    Cloud(#[from] Failure),
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    #[error("the object changed during the pass")]
    Superseded,
    #[error("the project's request budget is used up")]
    Deferred(Duration),
    /// The panic's own text may hold a secret.
    #[error("a hook, a mapper or the controller panicked; the manager's log says where")]
    Panicked,
}

/// Turns a panic into a failure of this object, and so keeps what the pass has learnt.
async fn contained<T>(step: impl Future<Output = Result<T, Halt>>) -> Result<T, Halt> {
    AssertUnwindSafe(step).catch_unwind().await.unwrap_or(Err(Halt::Panicked))
}

impl Halt {
    fn is_outdated(&self) -> bool {
        matches!(self, Self::Superseded) || matches!(self, Self::Cluster(error) if error.is_outdated())
    }
}

pub struct Pass<'a> {
    pub controller: &'a Controller,
    pub key: &'a ObjectKey,
    pub kind: &'a LoadedKind,
    /// As it was when the pass began.
    pub object: &'a Object,
    pub memory: &'a mut Memory,
    pub record: Record,
    /// The record that the object holds, and its generation.
    pub stored: Option<(Record, i64)>,
    /// The reply to our last write to the object.
    written: Option<Object>,
    /// Whether `record` holds something that only this process knows.
    pub irreplaceable: bool,
    /// The resource as last read, once it is ours.
    pub actual: Option<DynamicMessage>,
    pub events: Vec<(Reason, String)>,
    /// Told along with a change, so that a quiet pass stays quiet.
    pub warnings: Vec<String>,
    /// Whether the object, or what it depends on, changed since the last pass of this process.
    pub edited: bool,
}

impl<'a> Pass<'a> {
    pub fn new(
        controller: &'a Controller,
        key: &'a ObjectKey,
        kind: &'a LoadedKind,
        object: &'a Object,
        memory: &'a mut Memory,
    ) -> Self {
        let (record, stored, written, irreplaceable, actual, events, warnings, edited) = Default::default();
        Self {
            controller,
            key,
            kind,
            object,
            memory,
            record,
            stored,
            written,
            irreplaceable,
            actual,
            events,
            warnings,
            edited,
        }
    }

    /// Returns when the object is next due.
    pub async fn run(mut self) -> Option<(Duration, Priority)> {
        let mut result =
            if self.object.is_deleting() { contained(self.delete()).await } else { contained(self.apply()).await };
        if !matches!(result, Ok(Outcome::NotDue | Outcome::Released)) {
            let mut reported = match &result {
                Err(Halt::Deferred(wait)) => Err(Halt::Deferred(*wait)),
                Err(halt) if halt.is_outdated() => Err(Halt::Superseded),
                _ => contained(self.report(&result)).await,
            };
            if matches!(reported, Err(Halt::Panicked)) {
                // Without the resource, the status needs no mapper.
                (self.actual, result) = (None, Err(Halt::Panicked));
                reported = self.report(&result).await;
            }
            if let Err(halt) = reported {
                self.memory.unsaved = self.irreplaceable.then(|| self.record.clone());
                result = result.and(Err(halt));
            }
        }
        let under_way = self.record.creating.is_some() || self.record.operation.is_some();
        self.memory.unfinished = under_way.then(|| self.record.clone());
        if self.memory.unsaved.is_none() && !under_way {
            self.memory.reservation = None;
        }
        self.publish_events().await;
        match &result {
            Err(halt) if halt.is_outdated() => self.controller.refresh(self.kind, self.key).await,
            Err(Halt::Cluster(error)) => tracing::warn!("{error}"),
            _ => {}
        }
        let next = self.schedule(&result);
        match result {
            Ok(Outcome::NotDue) => tracing::trace!("pass not due"),
            Err(Halt::Deferred(wait)) => tracing::debug!(?wait, "pass put off"),
            Ok(outcome) => tracing::debug!(generation = self.object.generation(), ?outcome, "pass finished"),
            Err(halt) => tracing::debug!(generation = self.object.generation(), error = %halt, "pass finished"),
        }
        next
    }

    fn schedule(&mut self, result: &Result<Outcome, Halt>) -> Option<(Duration, Priority)> {
        let resync = self.resync();
        let halt = match result {
            Ok(Outcome::Released) => return None,
            Ok(Outcome::Waiting) => {
                self.memory.polls += 1;
                return Some((backoff(self.memory.polls, LONGEST_POLL), Priority::Retry));
            }
            Ok(outcome) => {
                if *outcome == Outcome::UpToDate {
                    self.settle();
                }
                let settled = self.memory.settled.as_ref()?;
                return Some((settled.resync_after?.saturating_sub(settled.at.elapsed()), Priority::Resync));
            }
            Err(Halt::Deferred(wait)) => return Some((*wait, Priority::Retry)),
            Err(halt) => halt,
        };
        self.memory.failures += 1;
        let failures = self.memory.failures;
        let delay = match halt {
            // A blocked pass only reads, so it can keep the pace of a resync.
            Halt::Blocked(_) => backoff(failures, resync.map_or(LONGEST_RETRY, |resync| resync.min(LONGEST_RETRY))),
            Halt::Cloud(failure) => backoff(failures, LONGEST_RETRY).max(failure.error.retry_after.unwrap_or_default()),
            _ => backoff(failures, LONGEST_RETRY),
        };
        Some((delay, Priority::Retry))
    }

    /// The mean resync period, unless resyncs are off.
    fn resync(&self) -> Option<Duration> {
        Some(self.own_interval().unwrap_or(self.controller.settings.resync)).filter(|period| !period.is_zero())
    }

    fn own_interval(&self) -> Option<Duration> {
        self.object.interval(self.kind).ok().flatten()
    }

    fn settle(&mut self) {
        let resync_after = self.resync().map(|period| period.mul_f64(0.5 + fastrand::f64()));
        self.memory.settled = Some(Settled { at: Instant::now(), interval: self.own_interval(), resync_after });
        (self.memory.failures, self.memory.polls, self.memory.attempt) = (0, 0, None);
    }

    /// Whether there is anything to do. A referent's change often leaves the value that we take from it as it was.
    pub fn is_due(&mut self, desired: Option<&Desired>) -> bool {
        let mut hasher = DefaultHasher::new();
        (intent_digest(self.kind, self.object), desired.map(Desired::fingerprint)).hash(&mut hasher);
        let (is_new, interval) = (self.memory.is_new(), self.own_interval());
        self.edited = self.memory.asked_for(hasher.finish());
        let whole = self.object.is_settled() && self.has_finalizer() && self.stored.is_some() && !self.irreplaceable;
        match self.memory.settled.take() {
            _ if !whole || desired.is_none() || self.record.operation.is_some() => true,
            last if interval == Some(Duration::ZERO) && (is_new || last.is_some()) => {
                self.settle();
                false
            }
            Some(last)
                if last.interval == interval && last.resync_after.is_none_or(|after| last.at.elapsed() < after) =>
            {
                self.memory.settled = Some(last);
                false
            }
            _ => true,
        }
    }

    pub fn load_record(&mut self) -> Result<(), Blocked> {
        self.stored = Record::read(self.kind, self.object)?;
        let unfinished = self.memory.unfinished.take().filter(|_| !self.has_current_record());
        let unsaved = self.memory.unsaved.take().or(unfinished);
        self.irreplaceable = unsaved.is_some();
        self.record = unsaved.or_else(|| self.stored.as_ref().map(|(record, _)| record.clone())).unwrap_or_default();
        self.recall_lost_intent();
        Ok(())
    }

    /// False if the record was dropped or rolled back, as by `kubectl replace`.
    pub fn has_current_record(&self) -> bool {
        self.stored.as_ref().is_some_and(|(_, generation)| Some(*generation) >= self.object.observed_generation())
    }

    pub fn known_name(&self) -> Result<Option<ResourceName>, Blocked> {
        known_name(self.kind, self.object, &self.record)
    }

    /// Resolves the spec. From now on a change to what it depends on wakes the object.
    pub async fn desire(&self) -> Result<Desired, Halt> {
        let checked = Checked::new(self.kind, self.object)?;
        let snapshot = self.snapshot(checked.dependencies()).await?;
        let pinned = self.known_name()?.filter(|_| !self.record.is_tentative(self.kind, self.object));
        let desired = checked.resolve(&snapshot, pinned.as_ref())?;
        self.tenant().admit(pinned.as_ref().or(desired.location.scope()))?;
        Ok(desired)
    }

    /// Reads what the object depends on, if its namespace may.
    pub async fn snapshot(&self, keys: HashSet<ObjectKey>) -> Result<Snapshot, Halt> {
        self.tenant().admit_references(self.key.namespace.as_deref(), &keys)?;
        Ok(self.controller.referents.snapshot(self.key, keys).await?)
    }

    pub fn cloud<'c>(&self, desired: Option<&'c Desired>) -> Cloud<'c>
    where
        'a: 'c,
    {
        Cloud::new(self.clients(), self.kind, self.object, desired).hiding(&self.memory.secrets)
    }

    /// The newest version of the object that this pass has seen.
    pub fn latest(&self) -> &Object {
        self.written.as_ref().unwrap_or(self.object)
    }

    pub fn has_finalizer(&self) -> bool {
        self.latest().has_finalizer(&self.kind.qualified(FINALIZER))
    }

    pub fn wrote(&mut self, reply: Object) {
        self.controller.wrote(self.kind, self.key, reply.clone());
        self.written = Some(reply);
    }

    /// Stores `record` and the finalizer ahead of a write to the service, provided that the object is still as read.
    pub async fn commit(&mut self, record: Record) -> Result<(), Halt> {
        if intent_digest(self.kind, self.latest()) != intent_digest(self.kind, self.object) {
            return Err(Halt::Superseded);
        }
        let before = std::mem::replace(&mut self.record, record);
        let saved = self.patch_metadata(true).await;
        if let Err(error) = &saved {
            self.record = before;
            // The patch may have landed, and would then tell of a write that was never sent.
            if !error.is_outdated() {
                self.stored = Some((self.record.clone(), i64::MIN));
                self.irreplaceable = true;
            }
        }
        Ok(saved?)
    }

    /// Stores the record if it has changed, whatever else has happened to the object.
    pub async fn save(&mut self) -> Result<(), ClusterError> {
        self.patch_metadata(false).await
    }

    async fn patch_metadata(&mut self, if_unchanged: bool) -> Result<(), ClusterError> {
        let (generation, latest) = (self.object.generation(), self.latest());
        let holds_resource =
            self.record.name.is_some() || self.record.creating.is_some() || latest.external_ref().is_some();
        let needs_finalizer = holds_resource && !self.has_finalizer() && !latest.is_deleting();
        let is_stored = match &self.stored {
            Some((stored, written_for)) => *stored == self.record && *written_for == generation,
            None => self.record == Record::default(),
        };
        if needs_finalizer || !is_stored {
            let annotation =
                (self.kind.qualified(RECORD_ANNOTATION), self.record.encode(self.object.uid(), generation));
            let mut metadata =
                json!({"uid": self.object.uid(), "annotations": serde_json::Value::from_iter([annotation])});
            if if_unchanged || needs_finalizer {
                metadata["resourceVersion"] = latest.resource_version().into();
            }
            if needs_finalizer {
                metadata["finalizers"] = latest.finalizers().chain([self.kind.qualified(FINALIZER).as_str()]).collect();
            }
            let reply = self.controller.cluster.merge(self.key, &json!({"metadata": metadata})).await?;
            self.wrote(reply);
            self.stored = Some((self.record.clone(), generation));
        }
        self.irreplaceable = false;
        Ok(())
    }
}
