//! One condition of a status.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::time::to_the_second;

pub const READY: &str = "Ready";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition<'a> {
    /// Its `type`.
    pub name: &'a str,
    /// None is `Unknown`.
    pub status: Option<bool>,
    pub reason: &'a str,
    pub message: &'a str,
    /// When `status` last changed.
    pub since: Option<Timestamp>,
}

impl<'a> Condition<'a> {
    pub fn new(name: &'a str, status: Option<bool>, reason: &'a str, message: &'a str) -> Self {
        Self { name, status, reason, message, since: None }
    }

    /// Other controllers write conditions too, so what is missing or malformed reads as empty.
    pub fn read(json: &'a Value) -> Self {
        let text = |member: &str| json[member].as_str().unwrap_or_default();
        let status = match text("status") {
            "True" => Some(true),
            "False" => Some(false),
            _ => None,
        };
        let since = text("lastTransitionTime").parse().ok();
        Self { name: text("type"), status, reason: text("reason"), message: text("message"), since }
    }

    /// Keeps the time of `previous` unless the status has changed.
    pub fn following(self, previous: Option<Condition<'_>>, now: Timestamp) -> Self {
        let unchanged = previous.filter(|previous| previous.status == self.status);
        Self { since: unchanged.and_then(|previous| previous.since).or(Some(now)), ..self }
    }

    pub fn to_json(self) -> Value {
        let status = self.status.map_or("Unknown", |status| if status { "True" } else { "False" });
        let mut json = json!({"type": self.name, "status": status, "reason": self.reason, "message": self.message});
        if let Some(since) = self.since {
            json["lastTransitionTime"] = to_the_second(since).into();
        }
        json
    }
}
