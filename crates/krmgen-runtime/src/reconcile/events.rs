//! Tells what a pass did, in the log and in events.

use serde_json::json;

use super::shared::Shared;
use super::status::shortened;
use crate::k8s::{ApiType, KeyParts, Object, ObjectKey, to_the_second};
use crate::plan::Reason;

/// An event that cannot be stored, as in a namespace that is being deleted, is only logged.
pub async fn publish(shared: &Shared, key: &ObjectKey, object: &Object, told: Vec<(Reason, String)>) {
    let KeyParts { api, namespace, name } = &**key;
    let events = ApiType::new("", "v1", "Event", "events");
    let source = format!("{}-controller", api.kind.to_lowercase());
    for (reason, message) in told {
        let (message, now) = (shortened(message), (shared.clock)().wall);
        if reason.is_warning() {
            tracing::warn!(reason = reason.as_str(), "{message}");
        } else {
            tracing::info!(reason = reason.as_str(), "{message}");
        }
        // Names that rise with time keep the events of one second in order.
        let nanos = now.as_nanosecond();
        let stem = name[..name.floor_char_boundary(200)].trim_end_matches(['.', '-']);
        let key =
            ObjectKey::new(&events, Some(namespace.as_deref().unwrap_or("default")), &format!("{stem}.{nanos:x}"));
        let event = json!({
            "apiVersion": "v1", "kind": "Event", "metadata": {"name": key.name},
            "involvedObject": {"apiVersion": api.api_version(), "kind": api.kind, "namespace": namespace,
                "name": name, "uid": object.uid()},
            "type": if reason.is_warning() { "Warning" } else { "Normal" },
            "reason": reason.as_str(), "message": message,
            "source": {"component": source}, "reportingComponent": source,
            "firstTimestamp": to_the_second(now), "lastTimestamp": to_the_second(now), "count": 1,
        });
        if let Err(error) = shared.cluster.create(&key, &event).await {
            tracing::debug!("{error}");
        }
    }
}
