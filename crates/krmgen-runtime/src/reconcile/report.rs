//! The end of a pass: the record, and one status write if anything changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use krmgen_kind::hooks::Verb;
use serde_json::{Value, json};

use super::create::OUTCOME_UNKNOWN;
use super::pass::{Halt, Outcome, Pass};
use crate::cluster::ClusterError;
use crate::plan::{KeyParts, MANAGED_CONDITION, Reason};

const MESSAGE_BYTES: usize = 4096;
const UP_TO_DATE: &str = "The resource is up to date";

impl Pass<'_> {
    pub async fn report(&mut self, result: &Result<Outcome, Halt>) -> Result<(), Halt> {
        if matches!(result, Ok(Outcome::Paused)) {
            return self.report_pause().await;
        }
        let (reason, message) = self.verdict(result);
        if self.object.is_deleting() && self.mode.is_none() {
            // The deletion has not begun, and what Ready says now decides whether there is anything to delete.
            self.events.extend((self.memory.failures == 0).then_some((reason, message)));
            return Ok(());
        }
        self.converging = self.checkup().is_some_and(|checkup| checkup.is_converging());
        // A status with the name ends the intent, so the record needs no write for that alone.
        if self.record.creating.is_none()
            && self.record.operation.is_none()
            && self.stored.as_ref().is_some_and(|(stored, _)| stored.creating.is_some())
            && self.will_show_name()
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

    async fn report_pause(&mut self) -> Result<(), Halt> {
        if self.irreplaceable {
            self.save().await?;
        }
        let is_news = self.latest().condition(MANAGED_CONDITION)["reason"] != Reason::Paused.as_str();
        self.apply_status(self.paused_status()).await?;
        self.events.extend(is_news.then(|| (Reason::Paused, self.mode_message.clone())));
        Ok(())
    }

    fn verdict(&self, result: &Result<Outcome, Halt>) -> (Reason, String) {
        let deleting = self.object.is_deleting();
        let (reason, mut message) = match result {
            Ok(Outcome::Waiting) if deleting => (Reason::Deleting, "Deletion in progress".to_owned()),
            Ok(Outcome::Waiting) => (Reason::Updating, "Update in progress".to_owned()),
            Ok(_) => match &self.drift {
                Some(drift) => (Reason::Drifted, drift.summary.clone()),
                None => (Reason::UpToDate, UP_TO_DATE.to_owned()),
            },
            Err(halt) if deleting => (Reason::DeleteFailed, format!("Delete call failed: {halt}")),
            Err(Halt::Blocked(blocked)) if blocked.reason != Reason::UpdateFailed => {
                (blocked.reason, blocked.to_string())
            }
            Err(Halt::Cloud(failure)) if failure.write == Some(Verb::Create) => {
                (Reason::UpdateFailed, format!("Create call failed: {failure}"))
            }
            Err(halt) => (Reason::UpdateFailed, format!("Update call failed: {halt}")),
        };
        message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
        if reason != Reason::Updating && self.is_name_lost() == Ok(true) && !message.contains(OUTCOME_UNKNOWN) {
            message = format!("{message}; {OUTCOME_UNKNOWN}");
        }
        (reason, message)
    }

    /// Whether the object's status is already the one that a quiet pass would write.
    pub fn shows_up_to_date(&self) -> bool {
        let (status, current) = (self.status(Reason::UpToDate, UP_TO_DATE), &self.latest().0["status"]);
        holds(current, &status) && holds(&status, current)
    }

    pub async fn write_status(&mut self, reason: Reason, message: &str) -> Result<(), ClusterError> {
        self.apply_status(self.status(reason, message)).await?;
        self.memory.change = None;
        Ok(())
    }

    async fn apply_status(&mut self, status: Value) -> Result<(), ClusterError> {
        let mut hasher = DefaultHasher::new();
        status.hash(&mut hasher);
        let (digest, current) = (Some(hasher.finish()), &self.latest().0["status"]);
        // Fields that another writer owns stay whatever we apply, so they are no cause to apply it again.
        if holds(current, &status) && (holds(&status, current) || self.memory.status == digest) {
            return Ok(());
        }
        // Server-side apply turns a message into null if it loses all its fields at once, and null is then refused.
        let mut interim = status.clone();
        drop_emptied(&mut interim, current);
        if interim != status {
            self.send_status(interim).await?;
        }
        self.send_status(status).await?;
        self.memory.status = digest;
        Ok(())
    }

    async fn send_status(&mut self, status: Value) -> Result<(), ClusterError> {
        let KeyParts { api, namespace, name } = &**self.key;
        let metadata = json!({"name": name, "namespace": namespace, "uid": self.object.uid()});
        let mut object = json!({"apiVersion": api.api_version(), "kind": api.kind});
        (object["metadata"], object["status"]) = (metadata, status);
        let reply = self.controller.cluster.apply_status(self.key, &object).await?;
        self.wrote(reply);
        Ok(())
    }
}

/// Removes from `status` each message that has nothing in it, and has something in `current`.
fn drop_emptied(status: &mut Value, current: &Value) {
    let is_empty = |value: &Value| value.as_object().is_some_and(serde_json::Map::is_empty);
    if let (Value::Object(members), Value::Object(current)) = (status, current) {
        members.retain(|name, member| {
            let Some(current) = current.get(name).filter(|current| !is_empty(current)) else { return true };
            drop_emptied(member, current);
            !is_empty(member)
        });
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
