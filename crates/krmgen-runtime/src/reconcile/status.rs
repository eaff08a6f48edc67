//! The status that an object should have, from the one that it has and what a pass found. It does no I/O.

use std::collections::BTreeSet;

use k8s_openapi::jiff::Timestamp;
use krmgen_definition::HealthRules;
use krmgen_kind::health;
use serde_json::{Map, Value, json};

use crate::catalog::LoadedKind;
use crate::inquiry::STATUS_RECORD;
use crate::k8s::{Condition, Object, READY, to_the_second};
use crate::lifecycle::{Binding, Creating, Intention, Origin, Verb};
use crate::plan::{
    ADOPTED_CONDITION, APPLIED_CONDITION, APPROVED_CONDITION, CREATED_CONDITION, Checkup, Difference,
    MANAGED_CONDITION, Mode, Progress, RECONCILING_CONDITION, Reason, STALLED_CONDITION,
};
use crate::policy::ModeSetting;

/// False while the resource's fields are left out of status.
const REPORTED_CONDITION: &str = "Reported";
/// The most paths that a list in status holds.
const LISTED: usize = 50;
const VALUE_BYTES: usize = 256;
pub const MESSAGE_BYTES: usize = 4096;

/// What the Ready condition says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub reason: Reason,
    pub message: String,
    pub progress: Progress,
}

impl Verdict {
    pub fn new(reason: Reason, message: impl Into<String>) -> Self {
        Self { reason, message: shortened(message.into()), progress: reason.progress() }
    }

    pub fn is_shown_by(&self, object: &Object) -> bool {
        object.ready().is_some_and(|ready| ready.reason == self.reason.as_str() && ready.message == self.message)
    }
}

/// A message that any condition or event has room for.
pub fn shortened(mut message: String) -> String {
    message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
    message
}

/// Writes that the service has accepted, and that status has yet to tell of.
#[derive(Clone)]
pub struct Change {
    pub action: &'static str,
    /// Spec paths.
    pub fields: Vec<String>,
    pub time: Timestamp,
}

/// A plan that waits for approval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pending {
    pub intention: Intention,
    pub digest: String,
    /// The plan, and how to approve it.
    pub message: String,
}

impl Pending {
    fn reason(intention: Intention) -> &'static str {
        match intention {
            Intention::Create => "Create",
            Intention::Undelete => "Undelete",
            Intention::Update => "Update",
            Intention::Replace => "DeleteThenCreate",
            Intention::Delete => "Delete",
        }
    }

    /// Whether the condition Approved tells of a deletion that waits.
    pub fn is_deletion(approved: Option<Condition<'_>>) -> bool {
        approved.is_some_and(|condition| condition.reason == Self::reason(Intention::Delete))
    }
}

/// The resource, as a pass has read it.
pub struct Reading {
    pub name: String,
    /// Its part of status, or why that is left out.
    pub fields: Result<Map<String, Value>, String>,
    pub checkup: Option<Checkup>,
}

pub struct Findings {
    pub generation: i64,
    pub verdict: Verdict,
    /// None if it is not known.
    pub mode: Option<ModeSetting>,
    pub binding: Binding,
    /// Without one, the resource's fields stay as they are.
    pub reading: Option<Reading>,
    pub drift: Vec<Difference>,
    pub change: Option<Change>,
    /// The member that may hold an issued value, and what it holds.
    pub issued: Option<(String, Value)>,
    /// A sentence for each thing that is not sent. None if the pass made no plan.
    pub unsent: Option<Vec<String>>,
    pub pending: Option<Pending>,
    /// Whether an approved plan is being carried out.
    pub is_approved: bool,
    pub record: Option<String>,
    pub now: Timestamp,
}

/// Our own conditions, by type. One that is None is taken away.
struct Conditions<'a> {
    previous: &'a Object,
    now: Timestamp,
    ours: Vec<(&'static str, Option<Value>)>,
}

impl Conditions<'_> {
    fn set(&mut self, name: &'static str, says: Option<(Option<bool>, &str, &str)>) {
        let condition = says.map(|(status, reason, message)| Condition::new(name, status, reason, message));
        let condition = condition.map(|condition| condition.following(self.previous.condition(name), self.now));
        self.ours.push((name, condition.map(Condition::to_json)));
    }

    fn keep(&mut self, name: &'static str) {
        self.ours.push((name, self.previous.conditions().find(|condition| condition["type"] == name).cloned()));
    }

    fn set_mode(&mut self, setting: Option<&ModeSetting>) {
        let Some(ModeSetting { mode, message }) = setting else { return self.keep(MANAGED_CONDITION) };
        let reason = match mode {
            Mode::Manage | Mode::Approve => None,
            Mode::Observe => Some(Reason::Observed),
            Mode::Pause => Some(Reason::Paused),
        };
        self.set(MANAGED_CONDITION, reason.map(|reason| (Some(false), reason.as_str(), message.as_str())));
    }

    /// Ours, and then those of others.
    fn into_json(self) -> Value {
        let is_ours = |condition: &Value| self.ours.iter().any(|(name, _)| condition["type"] == *name);
        let others: Vec<_> = self.previous.conditions().filter(|condition| !is_ours(condition)).cloned().collect();
        self.ours.into_iter().filter_map(|(_, condition)| condition).chain(others).collect()
    }
}

pub fn render(kind: &LoadedKind, previous: &Object, found: &Findings) -> Value {
    let mut status = match &found.reading {
        Some(reading) => reading.fields.clone().unwrap_or_default(),
        None => previous.status().as_object().cloned().unwrap_or_default(),
    };
    let has_synced = found.verdict.reason == Reason::UpToDate && (!previous.is_settled() || found.change.is_some());
    let synced = has_synced.then(|| to_the_second(found.now).into());
    let is_in_doubt = matches!(found.binding, Binding::Unreadable | Binding::Restored(_));
    let drift: Value = found.drift.iter().take(LISTED).map(show).collect();
    let members = [
        ("externalRef", json!(external_ref(previous, found))),
        ("observedGeneration", found.generation.into()),
        ("conditions", conditions(kind, previous, found, is_in_doubt)),
        ("lastChange", last_change(previous, found)),
        ("lastSyncTime", synced.unwrap_or_else(|| previous.status()["lastSyncTime"].clone())),
        ("drift", if found.drift.is_empty() { Value::Null } else { drift }),
        (STATUS_RECORD, if is_in_doubt { previous.status()[STATUS_RECORD].clone() } else { json!(found.record) }),
    ];
    for (name, value) in members.into_iter().chain(found.issued.iter().map(|(name, it)| (name.as_str(), it.clone()))) {
        if value.is_null() {
            status.remove(name);
        } else {
            status.insert(name.to_owned(), value);
        }
    }
    status.into()
}

/// The status as it is, but for saying so. A reason that tells what was under way is kept for the next pass.
pub fn render_paused(previous: &Object, setting: &ModeSetting, now: Timestamp) -> Value {
    let mut conditions = Conditions { previous, now, ours: Vec::new() };
    let paused = |status| Some((status, Reason::Paused.as_str(), setting.message.as_str()));
    match previous.ready() {
        None => conditions.set(READY, paused(Some(false))),
        Some(ready) if Reason::UpToDate.is_of(Some(ready)) || Reason::Paused.is_of(Some(ready)) => {
            conditions.set(READY, paused(ready.status));
        }
        Some(_) => conditions.keep(READY),
    }
    conditions.keep(health::CONDITION);
    conditions.set_mode(Some(setting));
    conditions.set(RECONCILING_CONDITION, None);
    let mut status = previous.status().as_object().cloned().unwrap_or_default();
    status.insert("conditions".to_owned(), conditions.into_json());
    status.into()
}

/// A name here ends a first create, so one that was only observed must not stay during it.
pub fn external_ref<'a>(previous: &'a Object, found: &'a Findings) -> Option<&'a str> {
    let is_first_create = matches!(found.binding, Binding::Creating(Creating { earlier: None, .. }));
    let read = found.reading.as_ref().map(|reading| reading.name.as_str());
    previous.external_ref().or(read).filter(|_| !is_first_create)
}

fn conditions(kind: &LoadedKind, previous: &Object, found: &Findings, is_in_doubt: bool) -> Value {
    let mut conditions = Conditions { previous, now: found.now, ours: Vec::new() };
    let Verdict { reason, message, progress } = &found.verdict;
    conditions.set(READY, Some((Some(*reason == Reason::UpToDate), reason.as_str(), message)));
    set_health(&mut conditions, kind, found);
    conditions.set_mode(found.mode.as_ref());
    if !is_in_doubt {
        let adopted = match &found.binding {
            Binding::Observing { .. } => {
                Some((Some(false), Reason::Observed, "The object has no claim to the resource"))
            }
            binding => (binding.origin() == Some(Origin::Adopted)).then_some((
                Some(true),
                Reason::Adopted,
                "The resource was there before the object, and goes with it only under the deletion policy `delete`",
            )),
        };
        conditions.set(ADOPTED_CONDITION, adopted.map(|(status, reason, message)| (status, reason.as_str(), message)));
        let is_unknown = found.binding.is_name_unknown() || matches!(found.binding, Binding::Misnamed { .. });
        let unknown =
            (None, Reason::OutcomeUnknown.as_str(), "A create may have made a resource that status does not name");
        conditions.set(CREATED_CONDITION, is_unknown.then_some(unknown));
    }
    // The brake goes by this condition, so a pass that cannot plan a held deletion leaves it there.
    if found.pending.is_none() && !found.is_approved && Pending::is_deletion(previous.condition(APPROVED_CONDITION)) {
        conditions.keep(APPROVED_CONDITION);
    } else {
        let pending = found.pending.as_ref();
        conditions.set(APPROVED_CONDITION, pending.map(|it| (Some(false), Pending::reason(it.intention), &*it.digest)));
    }
    if let Some(unsent) = &found.unsent {
        let message = shortened(unsent.join("; "));
        conditions.set(
            APPLIED_CONDITION,
            (!unsent.is_empty()).then_some((Some(false), Reason::NotApplied.as_str(), &message)),
        );
    }
    if let Some(reading) = &found.reading {
        conditions.set(
            REPORTED_CONDITION,
            reading.fields.as_ref().err().map(|why| (Some(false), "FieldsLeftOut", why.as_str())),
        );
    }
    let why = (Some(true), reason.as_str(), message.as_str());
    conditions.set(RECONCILING_CONDITION, (*progress == Progress::Busy).then_some(why));
    // kstatus has no word for a wait, and a plan that waits gets no further without a person.
    conditions.set(STALLED_CONDITION, matches!(progress, Progress::Stalled | Progress::Held).then_some(why));
    conditions.into_json()
}

fn set_health(conditions: &mut Conditions<'_>, kind: &LoadedKind, found: &Findings) {
    let is_creating = found.verdict.reason == Reason::Updating && matches!(found.binding, Binding::Creating(_));
    let under_way = match found.binding.operation().map(|operation| operation.verb) {
        Some(Verb::Update) => Checkup::updating(kind),
        _ if is_creating => Checkup::creating(kind),
        _ => None,
    };
    let read = found.reading.as_ref().and_then(|reading| reading.checkup.as_ref());
    let Some(Checkup { health, message }) = under_way.as_ref().or(read) else {
        // What a create left here says nothing once it has ended. A kind with no health may have another's condition.
        let is_over = kind.definition.health.is_some() && (found.reading.is_some() || found.binding.name().is_none());
        return if is_over { conditions.set(health::CONDITION, None) } else { conditions.keep(health::CONDITION) };
    };
    let Some(health) = health else { return conditions.set(health::CONDITION, Some((None, "Unknown", message))) };
    let grace = kind.definition.health.as_ref().map_or(HealthRules::GRACE_SECONDS, |rules| rules.grace_seconds);
    let unwell = conditions.previous.condition(health::CONDITION).filter(|condition| condition.status == Some(false));
    let is_overdue =
        unwell.and_then(|it| it.since).is_some_and(|it| found.now.duration_since(it).as_secs() >= grace.into());
    let health = if is_overdue { health.overdue() } else { *health };
    conditions.set(health::CONDITION, Some((Some(health.is_converged()), &health.to_string(), message)));
}

/// The calls that one edit takes count as one change.
fn last_change(previous: &Object, found: &Findings) -> Value {
    let last = &previous.status()["lastChange"];
    let Some(Change { action, fields, time }) = &found.change else { return last.clone() };
    let goes_on = Reason::Updating.is_of(previous.ready()) && previous.observed_generation() == Some(found.generation);
    let last = if goes_on { last } else { &Value::Null };
    let earlier = last["fields"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let fields: BTreeSet<_> = earlier.chain(fields.iter().map(String::as_str)).collect();
    let mut change = json!({"time": to_the_second(*time), "action": last["action"].as_str().unwrap_or(action)});
    if !fields.is_empty() {
        change["fields"] = fields.into_iter().take(LISTED).collect();
    }
    change
}

pub fn short_json(value: &Value) -> String {
    let text = value.to_string();
    if text.len() > VALUE_BYTES { format!("{}…", &text[..text.floor_char_boundary(VALUE_BYTES)]) } else { text }
}

fn show(Difference { path, actual, desired, .. }: &Difference) -> Value {
    json!({"path": path, "actual": short_json(actual), "desired": short_json(desired)})
}
