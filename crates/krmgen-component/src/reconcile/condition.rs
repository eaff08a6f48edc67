//! A component's condition, which is also the clock of its grace period.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use crate::Reason;

const MESSAGE_BYTES: usize = 4096;

pub fn time(text: &Value) -> Option<Timestamp> {
    text.as_str()?.parse().ok()
}

/// The condition as the last pass left it, or null.
pub struct Condition(Value);

impl Condition {
    pub fn find(status: &Value, name: &str) -> Self {
        let mut conditions = status["conditions"].as_array().into_iter().flatten();
        Self(conditions.find(|condition| condition["type"] == name).cloned().unwrap_or_default())
    }

    /// Since when the component has been trying to converge. None if it was not.
    pub fn converging_since(&self) -> Option<Timestamp> {
        time(&self.0["lastTransitionTime"]).filter(|_| self.0["status"] == "False" && !self.is_suspension())
    }

    fn is_suspension(&self) -> bool {
        [Reason::Suspending, Reason::Suspended].iter().any(|reason| self.0["reason"] == reason.to_string())
    }

    /// The condition that follows it. Suspending and resuming are transitions too, so that time spent suspended is no
    /// part of a grace period.
    pub fn next(&self, name: &str, reason: Reason, message: &str) -> Value {
        let truth = if reason.is_converged() { "True" } else { "False" };
        let suspends = matches!(reason, Reason::Suspending | Reason::Suspended);
        let goes_on = self.0["status"] == truth && self.is_suspension() == suspends;
        let since = self.0["lastTransitionTime"].as_str().filter(|_| goes_on);
        json!({
            "type": name,
            "status": truth,
            "reason": reason.to_string(),
            "message": message[..message.floor_char_boundary(MESSAGE_BYTES)],
            "lastTransitionTime": since.map_or_else(|| format!("{:.0}", Timestamp::now()), str::to_owned),
        })
    }
}

/// Puts `condition` in the place of its type, or at the end.
pub fn set(status: &mut Value, condition: Value) {
    let mut conditions = status["conditions"].as_array().cloned().unwrap_or_default();
    match conditions.iter_mut().find(|other| other["type"] == condition["type"]) {
        Some(other) => *other = condition,
        None => conditions.push(condition),
    }
    status["conditions"] = conditions.into();
}
