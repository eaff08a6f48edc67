//! From what an object holds to its binding. Nothing else reads a record, or reads status to decide anything.

use std::sync::Arc;
use std::time::Duration;

use super::binding::{Binding, Bound, Creating, Inherited, Name, Operation, Origin, Replacing, Stage};
use super::facts::{Now, Traits};
use super::record::{Intent, IntentOutcome, Record, ReplacementStage};

/// What an object holds of its past.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stored {
    pub uid: String,
    pub object: String,
    pub generation: i64,
    /// This copy of the record outlives a restore.
    pub annotation: Option<Arc<Record>>,
    /// This one outlives `kubectl replace`.
    pub in_status: Option<Arc<Record>>,
    pub shown: Shown,
}

/// What the rest of its status says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shown {
    pub name: Option<Name>,
    pub observed_generation: Option<i64>,
    /// Whether a controller has had it Ready, and nothing has gone wrong since but its deletion.
    pub was_ready: bool,
    /// Whether it is just as another controller left it.
    pub by_another_controller: bool,
    /// False for an object that has only observed its resource.
    pub adopted: Option<bool>,
    /// Whether it tells of a create whose resource has no name yet.
    pub is_creating: bool,
}

/// A record, and how far it can be trusted.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    None,
    Current(&'a Record),
    /// It was rolled back, or another controller has been at work since. Only its name holds.
    Stale(&'a Record),
    /// It was written under another UID.
    Foreign(&'a Record),
}

impl Stored {
    /// A record is large, and the copies that a pass holds are mostly the same.
    pub fn shared(&self, record: Record) -> Arc<Record> {
        let same = self.in_status.iter().chain(&self.annotation).find(|copy| ***copy == record);
        same.cloned().unwrap_or_else(|| record.into())
    }

    /// The newest of the copies, among which may be one that this process remembers.
    pub fn source<'a>(&'a self, remembered: Option<&'a Record>) -> Source<'a> {
        let agrees = |record: &&Record| record.name.as_ref().zip(self.shown.name.as_ref()).is_none_or(|(a, b)| a == b);
        let copies =
            || [remembered.filter(agrees), self.in_status.as_deref(), self.annotation.as_deref()].into_iter().flatten();
        let is_stale = |record: &Record| record.handed_back || Some(record.generation) < self.shown.observed_generation;
        if let Some(own) = copies().filter(|record| record.uid == self.uid).max_by_key(|record| record.sequence) {
            return if is_stale(own) { Source::Stale(own) } else { Source::Current(own) };
        }
        let is_ours = |record: &&Record| record.object.as_ref().is_none_or(|name| *name == self.object);
        copies()
            .filter(is_ours)
            .filter(agrees)
            .max_by_key(|record| record.sequence)
            .map_or(Source::None, Source::Foreign)
    }
}

/// `deadline` is that of the binding, if this process remembers it. Otherwise a call may have been sent just now.
pub fn binding_of(stored: &Stored, source: Source<'_>, deadline: Option<Duration>, kind: &Traits, now: Now) -> Binding {
    let timing = Timing { deadline, kind, now };
    let shown = &stored.shown;
    let recorded = match source {
        Source::Current(record) => from_record(record, shown, timing),
        Source::Foreign(record) => restore(record, stored, timing),
        Source::Stale(Record { name: Some(name), creating: None, adopted, .. }) => {
            let origin = origin(*adopted || shown.adopted == Some(true));
            Some(Binding::Bound(Bound::new(name, origin)))
        }
        Source::Stale(_) | Source::None => None,
    };
    recorded.unwrap_or_else(|| from_status(stored, source, timing))
}

#[derive(Clone, Copy)]
struct Timing<'a> {
    deadline: Option<Duration>,
    kind: &'a Traits,
    now: Now,
}

impl Timing<'_> {
    fn lands_by(self, is_unanswered: bool) -> Duration {
        self.deadline.unwrap_or(self.now.steady + if is_unanswered { self.kind.call_timeout } else { Duration::ZERO })
    }
}

fn origin(adopted: bool) -> Origin {
    if adopted { Origin::Adopted } else { Origin::Created }
}

/// None for a record that ties the object to nothing.
fn from_record(record: &Record, shown: &Shown, timing: Timing<'_>) -> Option<Binding> {
    let origin = origin(record.adopted);
    let has_ended = record.is_ended_by_status(shown.name.as_deref()) && shown.adopted != Some(false);
    if let Some(intent) = record.creating.as_ref().filter(|_| !has_ended) {
        return Some(creating(record, intent, timing));
    }
    if let Some(generation) = record.inherited.filter(|_| record.operation.is_none()) {
        let name = record.name.clone().or_else(|| shown.name.clone());
        let from_another_controller = !record.forgotten;
        return Some(Binding::Inherited(Inherited { name, generation, origin, from_another_controller }));
    }
    let stray = timing.deadline.unwrap_or(timing.lands_by(true) + timing.kind.start_lag);
    Some(Binding::Bound(Bound {
        name: record.name.clone()?,
        alias: record.alias.clone(),
        origin,
        operation: record.operation.as_ref().map(|it| Operation { name: it.name.clone(), verb: it.verb }),
        stray: record.stray.then_some(stray),
        replacing: record.replacing.map(|stage| match stage {
            ReplacementStage::Deleting => Replacing::Deleting(timing.lands_by(true)),
            ReplacementStage::Deleted => Replacing::Deleted,
        }),
    }))
}

fn creating(record: &Record, intent: &Intent, timing: Timing<'_>) -> Binding {
    let stage = match (&record.operation, intent.outcome, &intent.made) {
        (_, Some(IntentOutcome::Misnamed), Some(made)) => return Binding::Misnamed { made: made.clone() },
        (Some(operation), ..) => Stage::Running(operation.name.clone()),
        (_, Some(IntentOutcome::Succeeded), made) => Stage::Succeeded { made: made.clone() },
        (_, Some(IntentOutcome::Ended), _) => Stage::Ended,
        _ => Stage::Sent,
    };
    // Version 1 sent no marker with an id of the client's, so a resource without one may still be its work.
    let is_unmarked =
        timing.kind.has_marker && record.object.is_none() && record.name.is_some() && stage == Stage::Sent;
    Binding::Creating(Creating {
        name: record.name.clone(),
        parent: intent.parent.clone(),
        request_id: intent.request_id.clone(),
        generation: intent.generation,
        since: intent.first_sent(timing.now.wall),
        earlier: (intent.again || is_unmarked).then_some(origin(record.adopted)),
        resent: record.stray,
        lands_by: timing.lands_by(record.stray || stage == Stage::Sent),
        stage,
    })
}

fn restore(record: &Record, stored: &Stored, timing: Timing<'_>) -> Option<Binding> {
    let mut binding = from_record(record, &stored.shown, timing)?;
    // The object's generations start over, and what was current in the backup is current now.
    let renumber = |generation: &mut i64| *generation += stored.generation - record.generation;
    match &mut binding {
        Binding::Creating(creating) => {
            renumber(&mut creating.generation);
            // Status had ended most such creates. The marker cannot tell, since a restore may change the namespace.
            creating.earlier = creating.name.as_ref().map(|_| origin(record.adopted));
        }
        Binding::Inherited(inherited) => renumber(&mut inherited.generation),
        _ => {}
    }
    Some(if stored.shown.name.is_some() { binding } else { Binding::Restored(binding.into()) })
}

fn from_status(stored: &Stored, source: Source<'_>, timing: Timing<'_>) -> Binding {
    let shown = &stored.shown;
    let origin = origin(shown.adopted == Some(true));
    let generation = shown.observed_generation.unwrap_or(stored.generation);
    let inherited = |from_another_controller| {
        Binding::Inherited(Inherited { name: shown.name.clone(), generation, origin, from_another_controller })
    };
    match (&shown.name, source) {
        _ if shown.adopted == Some(false) => Binding::Observing { name: shown.name.clone() },
        (_, Source::None | Source::Foreign(_)) if shown.by_another_controller => inherited(true),
        (Some(name), _) => Binding::Bound(Bound::new(name, origin)),
        (None, Source::Current(_)) => Binding::Unbound,
        _ if shown.is_creating => Binding::Creating(Creating {
            name: None,
            parent: None,
            request_id: None,
            generation,
            since: timing.now.wall,
            stage: Stage::Sent,
            earlier: None,
            resent: false,
            lands_by: timing.lands_by(true),
        }),
        _ if shown.was_ready => inherited(false),
        _ => Binding::Unbound,
    }
}
