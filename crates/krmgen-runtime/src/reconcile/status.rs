//! The status that an object should have after a pass.

use std::time::{Duration, SystemTime};

use krmgen_definition::HealthRules;
use krmgen_kind::Part;
use krmgen_kind::health::{self, Health};
use krmgen_kind::hooks::Context;
use prost::Message;
use prost_types::Timestamp;
use serde_json::{Value, json};

use super::pass::Pass;
use crate::plan::{
    ADOPTED_CONDITION, Checkup, Difference, MANAGED_CONDITION, Mode, OperationVerb, Reason, without_secrets,
};

/// The most paths that a list in status holds.
const LISTED: usize = 50;
const VALUE_BYTES: usize = 256;

/// RFC 3339, to the second.
pub fn now() -> String {
    Timestamp { nanos: 0, ..SystemTime::now().into() }.to_string()
}

/// The time since `then`, in RFC 3339. What cannot be read is long ago.
pub fn time_since(then: &str) -> Duration {
    let then = then.parse::<Timestamp>().ok().and_then(|then| SystemTime::try_from(then).ok());
    then.map_or(Duration::MAX, |then| then.elapsed().unwrap_or_default())
}

/// Writes that the service has accepted, and that status has yet to tell of.
pub struct Change {
    pub action: &'static str,
    /// Spec paths.
    pub fields: Vec<String>,
    pub time: String,
}

impl Pass<'_> {
    /// The whole status, as the installed CRD can hold it. Without a fresh read, the resource's fields stay.
    pub fn status(&self, reason: Reason, message: &str) -> Value {
        let current = &self.latest().0["status"];
        let mapped = self.actual.as_ref().and_then(|actual| {
            let encoded = without_secrets(self.kind, actual).encode_to_vec();
            let mapped = self.kind.code.mapper(Part::Status).to_json(&self.kind.pool, &encoded);
            mapped.inspect_err(|mistakes| tracing::warn!(?mistakes, "the resource does not map to a status")).ok()
        });
        let status = mapped.or_else(|| Some(current.clone()));
        let mut status = if let Some(Value::Object(members)) = status { members } else { serde_json::Map::new() };

        let is_up_to_date = reason == Reason::UpToDate;
        let has_synced = is_up_to_date && (!self.latest().is_settled() || self.memory.change.is_some());
        let drift = self.drift.as_ref().map(|drift| &drift.differences).filter(|differences| !differences.is_empty());
        let ready = self.condition("Ready", if is_up_to_date { "True" } else { "False" }, reason.as_str(), message);
        for (name, value) in [
            ("externalRef", json!(self.external_ref())),
            ("observedGeneration", self.object.generation().into()),
            ("conditions", self.conditions(ready, self.health(reason))),
            ("lastChange", self.last_change()),
            ("lastSyncTime", if has_synced { now().into() } else { current["lastSyncTime"].clone() }),
            ("drift", drift.map(|differences| differences.iter().take(LISTED).map(show).collect::<Value>()).into()),
        ] {
            if value.is_null() {
                status.remove(name)
            } else {
                status.insert(name.to_owned(), value)
            };
        }
        self.pruned(status.into())
    }

    fn external_ref(&self) -> Option<&str> {
        self.latest().external_ref().or(self.name_read.as_deref().filter(|_| self.actual.is_some()))
    }

    /// Whether the status will name the resource, which not every installed CRD has room for.
    pub fn will_show_name(&self) -> bool {
        self.external_ref().is_some_and(|name| self.pruned(json!({"externalRef": name})).get("externalRef").is_some())
    }

    /// The status as it is, but for saying so. A reason that tells what was under way is kept for the next pass.
    pub fn paused_status(&self) -> Value {
        let (object, message) = (self.latest(), self.mode_message.as_str());
        let ready = match object.ready()["reason"].as_str() {
            None => self.condition("Ready", "False", Reason::Paused.as_str(), message),
            Some(reason) if [Reason::UpToDate, Reason::Paused].iter().any(|quiet| quiet.as_str() == reason) => self
                .condition(
                    "Ready",
                    object.ready()["status"].as_str().unwrap_or("True"),
                    Reason::Paused.as_str(),
                    message,
                ),
            Some(_) => object.ready().clone(),
        };
        let mut status = Some(object.0["status"].clone()).filter(Value::is_object).unwrap_or_else(|| json!({}));
        status["conditions"] = self.conditions(ready, object.condition(health::CONDITION).clone());
        self.pruned(status)
    }

    fn pruned(&self, mut status: Value) -> Value {
        self.schema.as_ref().map(|schema| schema.prune(&mut status));
        status
    }

    /// Ours, less those that are null, and then those of others.
    fn conditions(&self, ready: Value, health: Value) -> Value {
        let is_ours = |condition: &Value| match condition["type"].as_str() {
            Some("Ready" | MANAGED_CONDITION | ADOPTED_CONDITION) => true,
            Some(health::CONDITION) => self.kind.definition.health.is_some() || !health.is_null(),
            _ => false,
        };
        let current = self.latest().0["status"]["conditions"].as_array().into_iter().flatten();
        let others: Vec<_> = current.filter(|condition| !is_ours(condition)).cloned().collect();
        [ready, health, self.management(), self.adoption()]
            .into_iter()
            .filter(|ours| !ours.is_null())
            .chain(others)
            .collect()
    }

    fn condition(&self, name: &str, truth: &str, reason: &str, message: &str) -> Value {
        let current = self.latest().condition(name);
        let since = current["lastTransitionTime"].as_str().filter(|_| current["status"] == truth);
        let since = since.map_or_else(now, str::to_owned);
        json!({"type": name, "status": truth, "reason": reason, "message": message, "lastTransitionTime": since})
    }

    /// Present only while the object does not manage its resource.
    fn management(&self) -> Value {
        let unmanaged = |reason: Reason, message| self.condition(MANAGED_CONDITION, "False", reason.as_str(), message);
        match self.mode {
            None => self.latest().condition(MANAGED_CONDITION).clone(),
            Some(Mode::Observe) => unmanaged(Reason::Observed, &self.mode_message),
            Some(Mode::Pause) => unmanaged(Reason::Paused, &self.mode_message),
            Some(Mode::Manage) => Value::Null,
        }
    }

    /// Present from when observing first puts a resource in status until the object adopts it, whatever the mode.
    fn adoption(&self) -> Value {
        let is_stranger = self.known_name() == Ok(None) && self.record.inherited.is_none();
        let begins = self.mode == Some(Mode::Observe) && self.actual.is_some() && is_stranger;
        if !begins && !self.record.only_observed(self.latest()) {
            return Value::Null;
        }
        self.condition(ADOPTED_CONDITION, "False", Reason::Observed.as_str(), "The object has no claim to the resource")
    }

    /// What the resource said of itself when it was read in this pass.
    pub fn checkup(&self) -> Option<Checkup> {
        let name = self.known_name().ok().flatten();
        Checkup::of(self.kind, Context::new(name.as_ref(), self.object.spec()), self.actual.as_ref()?)
    }

    fn health(&self, reason: Reason) -> Value {
        let current = self.latest().condition(health::CONDITION);
        let under_way = match self.record.operation.as_ref().map(|operation| operation.verb) {
            Some(OperationVerb::Update) => Checkup::updating(self.kind),
            _ if reason == Reason::Updating && self.record.creating.is_some() => Checkup::creating(self.kind),
            _ => None,
        };
        let Some(Checkup { health, message }) = under_way.or_else(|| self.checkup()) else {
            // What a create left here says nothing once it has ended.
            return if self.actual.is_some() || self.known_name() == Ok(None) { Value::Null } else { current.clone() };
        };
        let Some(health) = health else { return self.condition(health::CONDITION, "Unknown", "Unknown", &message) };
        let grace =
            self.kind.definition.health.as_ref().map_or(HealthRules::GRACE_SECONDS, |rules| rules.grace_seconds);
        let since = current["lastTransitionTime"].as_str().filter(|_| current["status"] == "False");
        let is_overdue = since.is_some_and(|since| time_since(since).as_secs() >= grace.into());
        let health: Health = if is_overdue { health.overdue() } else { health };
        self.condition(
            health::CONDITION,
            if health.is_converged() { "True" } else { "False" },
            &health.to_string(),
            &message,
        )
    }

    /// The calls that one edit takes count as one change.
    fn last_change(&self) -> Value {
        let (object, last) = (self.latest(), &self.latest().0["status"]["lastChange"]);
        let Some(Change { action, fields, time }) = self.memory.change.as_deref() else { return last.clone() };
        let goes_on = object.ready()["reason"] == Reason::Updating.as_str()
            && object.observed_generation() == Some(self.object.generation());
        let last = if goes_on { last } else { &Value::Null };
        let earlier = last["fields"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let fields: std::collections::BTreeSet<_> = earlier.chain(fields.iter().map(String::as_str)).collect();
        let mut change = json!({"time": time, "action": last["action"].as_str().unwrap_or(action)});
        if !fields.is_empty() {
            change["fields"] = fields.into_iter().take(LISTED).collect();
        }
        change
    }
}

fn show(difference: &Difference) -> Value {
    let [actual, desired] = [&difference.actual, &difference.desired].map(|value| {
        let text = value.to_string();
        if text.len() > VALUE_BYTES { format!("{}…", &text[..text.floor_char_boundary(VALUE_BYTES)]) } else { text }
    });
    json!({"path": difference.path, "actual": actual, "desired": desired})
}
