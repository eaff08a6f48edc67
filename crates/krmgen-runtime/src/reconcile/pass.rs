//! One pass over one object: what it holds, which way it goes, and how it stores the record.

use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use krmgen_kind::ResourceName;
use prost_reflect::DynamicMessage;
use serde_json::json;

use super::Controller;
use super::memory::Memory;
use super::modes::Drift;
use super::queue::Priority;
use super::schema::Schema;
use super::store::intent_digest;
use crate::backoff::pause_in_pass;
use crate::catalog::LoadedKind;
use crate::cloud::{Cloud, Failure};
use crate::cluster::{ClusterError, slim};
use crate::plan::{
    Blocked, Checked, Desired, FINALIZER, Mode, Object, ObjectKey, Observed, RECORD_ANNOTATION, Reason, Record,
    Snapshot, is_taken_over, known_name,
};
use crate::telemetry::metrics;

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
    /// It is only observed, and its resource is not as the spec says.
    Drifted,
    Paused,
    /// It is a legacy controller's.
    LeftAlone,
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
    /// Waits for a write's passing fault to be over, or gives up. The write may have landed, so the caller reads again.
    pub async fn wait_out(self, retries: &mut u32) -> Result<(), Self> {
        let pause = match &self {
            Self::Cloud(failure) if failure.write.is_some() => pause_in_pass(&failure.error, *retries),
            _ => None,
        };
        *retries += 1;
        tokio::time::sleep(pause.ok_or(self)?).await;
        Ok(())
    }

    fn is_outdated(&self) -> bool {
        matches!(self, Self::Superseded) || matches!(self, Self::Cluster(error) if error.is_outdated())
    }
}

pub struct Pass<'a> {
    pub controller: &'a Arc<Controller>,
    pub key: &'a ObjectKey,
    pub kind: &'a LoadedKind,
    /// As it was when the pass began.
    pub object: &'a Object,
    pub memory: &'a mut Memory,
    /// That with which it left the queue.
    pub priority: Priority,
    /// Whether it only looks, outside the queue, and so may run beside a real pass.
    pub is_rehearsal: bool,
    pub namespace: Option<Arc<Object>>,
    /// Of the status, in the CRD that is installed.
    pub schema: Option<Arc<Schema>>,
    /// None while it is not known.
    pub mode: Option<Mode>,
    /// Says what set the mode.
    pub mode_message: String,
    pub record: Record,
    /// The record that the object holds, and its generation.
    pub stored: Option<(Record, i64)>,
    /// The reply to our last write to the object.
    written: Option<Object>,
    /// Whether `record` holds something that only this process knows.
    pub irreplaceable: bool,
    /// The resource as last read, once it is ours or is observed.
    pub actual: Option<DynamicMessage>,
    pub name_read: Option<String>,
    pub drift: Option<Drift>,
    /// Whether the resource is on its way to health, and so is read again soon.
    pub converging: bool,
    pub events: Vec<(Reason, String)>,
    /// Told along with a change, so that a quiet pass stays quiet.
    pub warnings: Vec<String>,
    /// Whether the object, or what it depends on, changed since the last pass of this process.
    pub edited: bool,
}

impl<'a> Pass<'a> {
    pub fn new(
        controller: &'a Arc<Controller>,
        key: &'a ObjectKey,
        kind: &'a LoadedKind,
        object: &'a Object,
        memory: &'a mut Memory,
        priority: Priority,
    ) -> Self {
        Self {
            controller,
            key,
            kind,
            object,
            memory,
            priority,
            is_rehearsal: false,
            namespace: None,
            schema: None,
            mode: None,
            mode_message: String::new(),
            record: Record::default(),
            stored: None,
            written: None,
            irreplaceable: false,
            actual: None,
            name_read: None,
            drift: None,
            converging: false,
            events: Vec::new(),
            warnings: Vec::new(),
            edited: false,
        }
    }

    /// Returns when the object is next due.
    pub async fn run(mut self) -> Option<(Duration, Priority)> {
        // Loaded first, because whatever is reported has to keep the record current.
        let (started, loaded) = (Instant::now(), self.load_record());
        let (mut result, is_ours) = match self.read_context().await {
            Err(error) => {
                (Err(error.into()), self.kind.definition.legacy_controller.is_none() && self.schema.is_some())
            }
            Ok(()) if self.is_legacy() && !self.has_work_to_finish() => (self.stand_aside().await, false),
            Ok(()) => (contained(self.act(loaded)).await, true),
        };
        if !is_ours {
            self.memory.unsaved = self.irreplaceable.then(|| self.record.clone().into());
        } else if !matches!(result, Ok(Outcome::NotDue | Outcome::Released)) {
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
                self.memory.unsaved = self.irreplaceable.then(|| self.record.clone().into());
                result = result.and(Err(halt));
            }
        }
        let under_way = self.record.creating.is_some() || self.record.operation.is_some();
        self.memory.unfinished = under_way.then(|| serde_json::to_string(&self.record).ok()).flatten().map(Into::into);
        if self.memory.unsaved.is_none() && !under_way {
            self.memory.reservation = None;
        }
        self.publish_events().await;
        match &result {
            Err(halt) if halt.is_outdated() => self.controller.refresh(self.kind, self.key).await,
            Err(Halt::Cluster(error)) => tracing::warn!("{error}"),
            _ => {}
        }
        let is_to_hand_back = is_ours && matches!(result, Ok(Outcome::UpToDate | Outcome::Drifted)) && self.is_legacy();
        let next = if is_to_hand_back { Some((Duration::ZERO, Priority::Retry)) } else { self.schedule(&result) };
        if !matches!(result, Ok(Outcome::NotDue | Outcome::LeftAlone) | Err(Halt::Deferred(_))) {
            metrics::pass_took(&self.key.api.kind, started.elapsed());
        }
        match result {
            Ok(Outcome::NotDue) => tracing::trace!("pass not due"),
            Err(Halt::Deferred(wait)) => tracing::debug!(?wait, "pass put off"),
            Ok(outcome) => tracing::debug!(generation = self.object.generation(), ?outcome, "pass finished"),
            Err(halt) => tracing::debug!(generation = self.object.generation(), error = %halt, "pass finished"),
        }
        next
    }

    pub async fn read_context(&mut self) -> Result<(), ClusterError> {
        self.schema = Some(self.controller.schemas.of(&self.controller.cluster, &self.key.api).await?);
        self.namespace = match &self.key.namespace {
            // What follows from a stale deletion policy or mode cannot be undone.
            Some(name) if self.object.is_deleting() && self.has_finalizer() => {
                self.controller.namespace(name).await?;
                self.controller.read_namespace(name).await?
            }
            Some(name) => self.controller.namespace(name).await?,
            None => None,
        };
        Ok(())
    }

    fn is_legacy(&self) -> bool {
        self.controller.settings.routing.legacy_controller(self.kind, self.object, self.namespace.as_deref()).is_some()
    }

    async fn act(&mut self, loaded: Result<(), Blocked>) -> Result<Outcome, Halt> {
        let (mode, message) =
            self.controller.settings.defaults.mode(self.kind, self.object, self.namespace.as_deref())?;
        (self.mode, self.mode_message) = (Some(mode), message);
        match (mode, loaded) {
            (Mode::Pause, _) => Ok(Outcome::Paused),
            (_, loaded) if self.object.is_deleting() => self.delete(loaded).await,
            (_, Err(damaged)) => Err(damaged.into()),
            (Mode::Observe, _) => self.observe().await,
            (Mode::Manage, _) => self.apply().await,
        }
    }

    /// The resource goes into status.
    pub fn saw(&mut self, observed: &Observed) {
        self.actual.clone_from(&observed.actual);
        self.name_read = observed.name.as_ref().map(ToString::to_string);
    }

    /// The resource is not as desired. That is drift if nothing has been asked for since it was.
    pub fn count_drift(&self) {
        if self.object.is_settled() && !self.edited && self.priority == Priority::Resync && self.memory.change.is_none()
        {
            metrics::drifted(&self.key.api.kind);
        }
    }

    pub fn load_record(&mut self) -> Result<(), Blocked> {
        self.stored = Record::read(self.kind, self.object)?;
        let unfinished = self.memory.unfinished.take().filter(|_| !self.has_current_record());
        let unsaved = self.memory.unsaved.take().or_else(|| serde_json::from_str(&unfinished?).ok());
        self.irreplaceable = unsaved.is_some();
        self.record = unsaved
            .map(|record| *record)
            .or_else(|| self.stored.as_ref().map(|(record, _)| record.clone()))
            .unwrap_or_default();
        // Our first failure would overwrite the only other sign of this.
        if self.record == Record::default() && is_taken_over(self.kind, self.object) {
            self.record.inherited = Some(self.object.generation());
        }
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
    pub async fn snapshot(&self, mut keys: HashSet<ObjectKey>) -> Result<Snapshot, Halt> {
        self.tenant().admit_references(self.key.namespace.as_deref(), &keys)?;
        let own = self.key.namespace.as_deref().and_then(|name| keys.take(&ObjectKey::namespace(name)));
        if !self.is_rehearsal {
            self.controller.referents.register(self.key, keys.clone());
        }
        let mut snapshot = self.controller.named_referents(self.kind, keys, 0).await?;
        snapshot.extend(own.zip(self.namespace.clone()));
        Ok(snapshot)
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
        let reply = slim(reply);
        self.controller.wrote(self.kind, self.key, &reply);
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
        let holds_resource = self.record.name.is_some()
            || self.record.creating.is_some()
            || (latest.external_ref().is_some() && !latest.is_onlooker());
        let needs_finalizer =
            holds_resource && self.mode == Some(Mode::Manage) && !self.has_finalizer() && !latest.is_deleting();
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
