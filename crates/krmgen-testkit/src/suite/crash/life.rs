//! Takes one object through create, update and delete, as its user, and notes how things stand after each.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use http::Method;
use regex::Regex;
use serde_json::{Value, json};

use super::json_pointer;
use super::points::{Lag, Meddling, Phase, Upset};
use super::track::{Progress, Track};
use super::wave::{APPLY, Wave};
use crate::suite::fixture::Manifests;
use crate::suite::{Failure, goldens};

pub(super) const PATIENCE: Duration = Duration::from_mins(3);
/// The object is read when the manager writes to it, and otherwise this often.
const GLANCE: Duration = Duration::from_secs(5);
const MERGE: &str = "application/merge-patch+json";
/// In the condition of an object whose resource, if it has one, cannot be found, and of a task that may have run.
const BLOCKED: [&str; 2] = ["the id that the service assigned is not known", "is gone, and may have finished"];
/// The reasons of `Healthy` that the mock's resource gives until its create has finished, though its object is Ready.
const PENDING: [&str; 2] = ["OperationPending", "TaskPending"];

/// A marker follows from the object's name, which differs from run to run.
static MARKER: LazyLock<Regex> = LazyLock::new(|| Regex::new("\"[0-9a-f]{32}\"").expect("the pattern is valid"));

/// The cloud and the object at the end of a phase, with all that is the run's own hidden.
#[derive(PartialEq, Eq)]
pub(super) struct Snapshot {
    pub phase: Phase,
    pub resources: Vec<String>,
    /// Empty once it is gone.
    pub object: String,
}

#[derive(Default)]
pub(super) struct Ending {
    /// A phase that the user cut short has none.
    pub snapshots: Vec<Snapshot>,
    /// Whether the last snapshot is that of an object which waits for a person.
    pub blocked: bool,
    /// Whether some phase ended with a resource that is pending.
    pub pending: bool,
}

pub(super) struct Life<'a> {
    wave: &'a Wave<'a>,
    track: &'a Arc<Track>,
    manifests: &'a Manifests,
    /// What the user has last asked for.
    phase: Phase,
    /// The resources of the dependencies.
    given: Vec<String>,
    /// The generations that a restore has taken from the object.
    lost_generations: i64,
    /// What `lastChange` was when the phase began.
    earlier_change: Value,
}

impl<'a> Life<'a> {
    pub fn new(wave: &'a Wave<'a>, track: &'a Arc<Track>, manifests: &'a Manifests) -> Self {
        let given = wave.mock.names();
        Self { wave, track, manifests, phase: Phase::Create, given, lost_generations: 0, earlier_change: Value::Null }
    }

    pub async fn run(mut self) -> Result<Ending, Failure> {
        let first = self.enter(Phase::Create).await?;
        if self.track.upset() == Some(Upset::Stale(Lag::AsFirstApplied)) {
            self.track.state.send_modify(|state| state.stale = first);
        }
        let mut ending = Ending::default();
        loop {
            let object = self.settle().await?;
            ending.blocked = object.as_ref().is_some_and(is_blocked);
            ending.pending |= object.as_ref().is_some_and(is_pending);
            ending.snapshots.push(self.snapshot(object.as_ref())?);
            // What follows a duplicate would only hide it.
            if ending.blocked || self.phase == Phase::Delete || self.resources().len() > 1 {
                return Ok(ending);
            }
            let updates = self.phase == Phase::Create && self.manifests.update.is_some();
            self.enter(if updates { Phase::Update } else { Phase::Delete }).await?;
        }
    }

    async fn enter(&mut self, phase: Phase) -> Result<Option<Value>, Failure> {
        self.phase = phase;
        self.track.state.send_modify(|state| state.phase = Some(phase));
        let manifest = match phase {
            Phase::Create => Some(&self.manifests.create),
            Phase::Update => self.manifests.update.as_ref(),
            Phase::Delete => None,
        };
        let method = if manifest.is_some() { Method::PATCH } else { Method::DELETE };
        let object = self.wave.send(method, &self.track.path, manifest.map(|manifest| (APPLY, manifest))).await?;
        self.earlier_change = object.as_ref().map(|object| object["status"]["lastChange"].clone()).unwrap_or_default();
        Ok(object)
    }

    async fn get(&self) -> Result<Option<Value>, Failure> {
        self.wave.send(Method::GET, &self.track.path, None).await
    }

    /// Waits until the object is Ready, blocked or gone, and plays the user's part in the upset if that comes first.
    async fn settle(&mut self) -> Result<Option<Value>, Failure> {
        let (mut changes, mut started) = (self.track.state.subscribe(), Instant::now());
        loop {
            changes.mark_unchanged();
            if self.track.progress() == Progress::Held {
                self.play_upset().await?;
                started = Instant::now();
            }
            let (before, object) = (self.track.progress(), self.get().await?);
            let is_settled = object.as_ref().is_none_or(|object| {
                let is_current = object["status"]["observedGeneration"] == object["metadata"]["generation"];
                let is_ready = self.phase != Phase::Delete && ready(object)["status"] == "True";
                is_current && (is_blocked(object) || (is_ready && self.has_relabelled(object)))
            });
            if is_settled && before == self.track.progress() && matches!(before, Progress::Ahead | Progress::Over) {
                let is_early = before == Progress::Over && !self.wave.exploration.stays_pending;
                if !(is_early && object.as_ref().is_some_and(is_pending)) {
                    return Ok(object);
                }
                self.turn_resyncs_on().await?;
            }
            if started.elapsed() > PATIENCE {
                let condition = object.as_ref().map_or(&Value::Null, ready);
                return Err(Failure::Check(format!("the {:?} took over {PATIENCE:?}: {condition}", self.phase)));
            }
            tokio::time::timeout(GLANCE, changes.changed()).await.ok();
        }
    }

    /// A restarted manager can find a resource whose operation still runs, and only reads it again with resyncs on.
    async fn turn_resyncs_on(&self) -> Result<(), Failure> {
        let interval = format!("{}/reconcile-interval-in-seconds", self.wave.exploration.definition.domain);
        let patch = json!({"metadata": {"annotations": {interval: "3600"}}});
        self.wave.send(Method::PATCH, &self.track.path, Some((MERGE, &patch))).await.map(drop)
    }

    /// An edit of labels alone raises no generation, so the resource and `lastChange` have to show that it is done.
    fn has_relabelled(&self, object: &Value) -> bool {
        let labels = self.wave.exploration.new_labels(self.manifests);
        let Some((pointer, labels)) = labels.filter(|_| self.phase == Phase::Update) else { return true };
        let has_all = |resource: &Value| {
            resource.pointer(&pointer).is_some_and(|held| labels.iter().all(|(key, value)| held[key] == *value))
        };
        // A crash can lose `lastChange`, and after the upset no step is counted any more.
        let is_told = object["status"]["lastChange"] != self.earlier_change || self.track.progress() == Progress::Over;
        is_told && self.resources().iter().all(has_all)
    }

    /// The manager is held, so it has no part in this.
    async fn restore(&mut self) -> Result<(), Failure> {
        let Some(Value::Object(backup)) = self.get().await?.map(|mut it| it["metadata"].take()) else { return Ok(()) };
        let path = &self.track.path;
        self.wave.send(Method::PATCH, path, Some((MERGE, &json!({"metadata": {"finalizers": null}})))).await?;
        self.wave.send(Method::DELETE, path, None).await?;
        self.enter(self.phase).await?;
        self.lost_generations = backup.get("generation").and_then(Value::as_i64).unwrap_or(1) - 1;
        let kept = json!({"annotations": backup.get("annotations"), "finalizers": backup.get("finalizers")});
        self.wave.send(Method::PATCH, path, Some((MERGE, &json!({"metadata": kept})))).await.map(drop)
    }

    async fn play_upset(&mut self) -> Result<(), Failure> {
        let Some(upset) = self.track.upset() else { return Ok(()) };
        if let Some(meddling) = upset.meddling() {
            self.enter(if meddling == Meddling::Edit { Phase::Update } else { Phase::Delete }).await?;
        }
        if !upset.kills() {
            self.track.advance(Progress::Over);
            return Ok(());
        }
        if upset == Upset::Restore {
            self.restore().await?;
        }
        self.track.advance(Progress::Parked);
        self.track.until(|state| state.progress == Progress::Over).await;
        if self.get().await?.is_some() {
            let resumed = tokio::time::timeout(PATIENCE, self.track.until(|state| state.resumed)).await;
            resumed.map_err(|_| Failure::Check("the restarted manager never took up the object".into()))?;
        }
        if matches!(upset, Upset::Stale(_)) {
            // A cache catches up in the end. This makes the watch send the object as it is.
            let touch = json!({"metadata": {"annotations": {"caught-up": "true"}}});
            self.wave.send(Method::PATCH, &self.track.path, Some((MERGE, &touch))).await?;
        }
        Ok(())
    }

    fn resources(&self) -> Vec<Value> {
        let (mock, definition) = (&self.wave.mock, &self.wave.exploration.definition);
        let is_ours =
            |name: &str| self.wave.tracks.of_resource(name).is_some_and(|track| Arc::ptr_eq(track, self.track));
        let parts = mock.parts(definition).into_iter().filter(|(holder, _)| is_ours(holder)).map(|(_, part)| part);
        let names = mock.names().into_iter().filter(|name| is_ours(name) && !self.given.contains(name));
        names.filter_map(|name| mock.resource(&name)).chain(parts).collect()
    }

    fn snapshot(&self, object: Option<&Value>) -> Result<Snapshot, Failure> {
        let hide = |text: String| {
            let text = self.wave.placeholders.restore(&self.track.placeholders.restore(&text));
            goldens::hide_made_up(&MARKER.replace_all(&text, "marker"), "")
        };
        // Like an event, it is not told again after a crash between the write and the status.
        let mut object = object.cloned();
        object.as_mut().and_then(|object| object.get_mut("status")?.as_object_mut()?.remove("lastChange"));
        for pointer in ["/metadata/generation", "/status/observedGeneration"] {
            if let Some(generation) = object.as_mut().and_then(|object| object.pointer_mut(pointer)) {
                *generation = generation.as_i64().map(|number| number + self.lost_generations).into();
            }
        }
        // A token may count the writes, and an unreadable field is rightly sent again after a lost reply.
        let mut resources = self.resources();
        for pointer in self.wave.exploration.definition.tokens().map(|path| json_pointer(path)) {
            resources
                .iter_mut()
                .filter_map(|resource| resource.pointer_mut(&pointer))
                .for_each(|it| *it = "token".into());
        }
        Ok(Snapshot {
            phase: self.phase,
            resources: resources.iter().map(Value::to_string).map(hide).collect(),
            object: object.as_ref().map(goldens::object).transpose()?.map(hide).unwrap_or_default(),
        })
    }
}

fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
}

pub(super) fn ready(object: &Value) -> &Value {
    condition(object, "Ready")
}

fn is_pending(object: &Value) -> bool {
    PENDING.iter().any(|reason| condition(object, "Healthy")["reason"] == *reason)
}

fn is_blocked(object: &Value) -> bool {
    ready(object)["message"].as_str().is_some_and(|message| BLOCKED.iter().any(|words| message.contains(words)))
}
