//! The end of a pass: the record, one status write if anything changed, and events.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::SystemTime;

use krmgen_kind::Part;
use prost::Message;
use prost_types::Timestamp;
use serde_json::{Value, json};

use super::create::OUTCOME_UNKNOWN;
use super::pass::{Halt, Outcome, Pass};
use crate::cluster::ClusterError;
use crate::lock;
use crate::plan::{ApiType, ObjectKey, Reason, without_secrets};

const MESSAGE_BYTES: usize = 4096;

/// RFC 3339, to the second.
pub fn now() -> String {
    Timestamp { nanos: 0, ..SystemTime::now().into() }.to_string()
}

impl Pass<'_> {
    pub async fn report(&mut self, result: &Result<Outcome, Halt>) -> Result<(), Halt> {
        let (reason, message) = self.condition(result);
        // A status with the name ends the intent, so the record needs no write for that alone.
        if self.record.creating.is_none()
            && self.record.operation.is_none()
            && self.status(reason, &message).get("externalRef").is_some()
            && let Some((stored, _)) = &mut self.stored
        {
            stored.creating = None;
        }
        // The record goes first: one that is older than the status counts as stale.
        self.save().await?;

        let ready = self.latest().ready();
        let is_news = ready["reason"] != reason.as_str() || ready["message"] != message;
        let acted = self.events.iter().any(|(reason, _)| *reason == Reason::Updating);
        if self.edited || self.latest().observed_generation() != Some(self.object.generation()) {
            self.events.extend(self.warnings.drain(..).map(|warning| (Reason::NotApplied, warning)));
        }
        self.write_status(reason, &message).await?;
        // The event of a write says more than the condition that follows from it.
        if (is_news || (acted && reason == Reason::UpToDate)) && !(acted && reason == Reason::Updating) {
            self.events.push((reason, message));
        }
        Ok(())
    }

    fn condition(&self, result: &Result<Outcome, Halt>) -> (Reason, String) {
        let deleting = self.object.is_deleting();
        let (reason, mut message) = match result {
            Ok(Outcome::Waiting) if deleting => (Reason::Deleting, "Deletion in progress".to_owned()),
            Ok(Outcome::Waiting) => (Reason::Updating, "Update in progress".to_owned()),
            Ok(_) => (Reason::UpToDate, "The resource is up to date".to_owned()),
            Err(halt) if deleting => (Reason::DeleteFailed, format!("Delete call failed: {halt}")),
            Err(Halt::Blocked(blocked)) if blocked.reason != Reason::UpdateFailed => {
                (blocked.reason, blocked.to_string())
            }
            Err(halt) => (Reason::UpdateFailed, format!("Update call failed: {halt}")),
        };
        message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
        if reason != Reason::Updating && self.is_name_lost() == Ok(true) && !message.contains(OUTCOME_UNKNOWN) {
            message = format!("{message}; {OUTCOME_UNKNOWN}");
        }
        (reason, message)
    }

    /// The whole status, as the installed CRD can hold it. Without a fresh read, the resource's fields stay.
    fn status(&self, reason: Reason, message: &str) -> Value {
        let (current, ready) = (&self.latest().0["status"], self.latest().ready());
        let mapped = self.actual.as_ref().and_then(|actual| {
            let encoded = without_secrets(self.kind, actual).encode_to_vec();
            let mapped = self.kind.code.mapper(Part::Status).to_json(&self.kind.pool, &encoded);
            mapped.inspect_err(|mistakes| tracing::warn!(?mistakes, "the resource does not map to a status")).ok()
        });
        let mut status = mapped.or_else(|| Some(current.clone())).filter(Value::is_object).unwrap_or_else(|| json!({}));
        let read = self.record.name.as_deref().filter(|_| self.actual.is_some());
        if let Some(name) = self.latest().external_ref().or(read) {
            status["externalRef"] = name.into();
        }
        let truth = if reason == Reason::UpToDate { "True" } else { "False" };
        let since =
            ready["lastTransitionTime"].as_str().filter(|_| ready["status"] == truth).map_or_else(now, str::to_owned);
        let ours = json!({"type": "Ready", "status": truth, "reason": reason.as_str(), "message": message, "lastTransitionTime": since});
        let others = current["conditions"].as_array().into_iter().flatten().filter(|other| other["type"] != "Ready");
        status["conditions"] = std::iter::once(ours).chain(others.cloned()).collect();
        status["observedGeneration"] = self.object.generation().into();
        if let Some(schema) = lock(&self.controller.schemas).get(&self.key.api) {
            schema.prune(&mut status);
        }
        status
    }

    pub async fn write_status(&mut self, reason: Reason, message: &str) -> Result<(), ClusterError> {
        let status = self.status(reason, message);
        let mut hasher = DefaultHasher::new();
        status.to_string().hash(&mut hasher);
        let (digest, current) = (Some(hasher.finish()), &self.latest().0["status"]);
        // Fields that another writer owns stay whatever we apply, so they are no cause to apply it again.
        if holds(current, &status) && (holds(&status, current) || self.memory.status == digest) {
            return Ok(());
        }
        let ObjectKey { api, namespace, name } = self.key;
        let metadata = json!({"name": name, "namespace": namespace, "uid": self.object.uid()});
        let object = json!({"apiVersion": api.api_version(), "kind": api.kind, "metadata": metadata, "status": status});
        let reply = self.controller.cluster.apply_status(self.key, &object).await?;
        self.wrote(reply);
        self.memory.status = digest;
        Ok(())
    }

    /// An event that cannot be stored, as in a namespace that is being deleted, is only logged.
    pub async fn publish_events(&mut self) {
        let ObjectKey { api, namespace, name } = self.key;
        let events = ApiType::new("", "v1", "Event", "events");
        let source = format!("{}-controller", api.kind.to_lowercase());
        for (reason, message) in std::mem::take(&mut self.events) {
            if reason.is_warning() {
                tracing::warn!(reason = reason.as_str(), "{message}");
            } else {
                tracing::info!(reason = reason.as_str(), "{message}");
            }
            // Names that rise with time keep the events of one second in order.
            let nanos = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
            let stem = name[..name.floor_char_boundary(200)].trim_end_matches(['.', '-']);
            let key =
                ObjectKey::new(&events, Some(namespace.as_deref().unwrap_or("default")), &format!("{stem}.{nanos:x}"));
            let event = json!({
                "apiVersion": "v1", "kind": "Event", "metadata": {"name": key.name},
                "involvedObject": {"apiVersion": api.api_version(), "kind": api.kind, "namespace": namespace,
                    "name": name, "uid": self.object.uid()},
                "type": if reason.is_warning() { "Warning" } else { "Normal" },
                "reason": reason.as_str(), "message": message,
                "source": {"component": source}, "reportingComponent": source,
                "firstTimestamp": now(), "lastTimestamp": now(), "count": 1,
            });
            if let Err(error) = self.controller.cluster.create(&key, &event).await {
                tracing::debug!("{error}");
            }
        }
    }
}

/// Whether `whole` has all that `part` has. The API server may respell a number.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| holds(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(whole, part)| holds(whole, part))
        }
        (Value::Number(whole), Value::Number(part)) if whole.is_f64() || part.is_f64() => {
            whole.as_f64() == part.as_f64()
        }
        _ => whole == part,
    }
}
