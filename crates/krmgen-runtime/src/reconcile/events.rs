//! Tells what a pass did, in the log and in events.

use k8s_openapi::api::core::v1::{Event, EventSource, ObjectReference};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};

use super::shared::Shared;
use super::status::shortened;
use crate::k8s::{ApiType, KeyParts, Object, ObjectKey};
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
        let event = Event {
            metadata: ObjectMeta { name: Some(key.name.clone()), ..ObjectMeta::default() },
            involved_object: ObjectReference {
                api_version: Some(api.api_version()),
                kind: Some(api.kind.clone()),
                namespace: namespace.as_deref().map(str::to_owned),
                name: Some(name.clone()),
                uid: Some(object.uid().to_owned()),
                ..ObjectReference::default()
            },
            type_: Some(if reason.is_warning() { "Warning" } else { "Normal" }.to_owned()),
            reason: Some(reason.as_str().to_owned()),
            message: Some(message),
            source: Some(EventSource { component: Some(source.clone()), host: None }),
            reporting_component: Some(source.clone()),
            first_timestamp: Some(Time(now)),
            last_timestamp: Some(Time(now)),
            count: Some(1),
            ..Event::default()
        };
        if let Err(error) = shared.cluster.create(&key, &event).await {
            tracing::debug!("{error}");
        }
    }
}
