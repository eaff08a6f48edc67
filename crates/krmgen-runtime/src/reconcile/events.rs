//! Tells what a pass did, in the log and in events.

use std::time::SystemTime;

use serde_json::json;

use super::pass::Pass;
use super::status::now;
use crate::plan::{ApiType, KeyParts, ObjectKey};

impl Pass<'_> {
    /// An event that cannot be stored, as in a namespace that is being deleted, is only logged.
    pub async fn publish_events(&mut self) {
        let KeyParts { api, namespace, name } = &**self.key;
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
