//! See journals/monitoring.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{self, NotificationChannel};

/// Each label that holds a credential, and its field in `spec.sensitiveLabels`.
const SENSITIVE: [(&str, &str); 3] =
    [("auth_token", "authToken"), ("password", "password"), ("service_key", "serviceKey")];

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = NotificationChannel;

    /// A read shows these labels masked, which is no value to compare or to send back.
    fn after_read(&self, context: Context<'_>, actual: &mut NotificationChannel) {
        for (label, _) in SENSITIVE.iter().filter(|(label, _)| context.spec["labels"][label].is_null()) {
            actual.labels.remove(*label);
        }
    }

    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        let call = match verb {
            Verb::Create => call.edit(|request: &mut pb::CreateNotificationChannelRequest| {
                add_credentials(context, request.notification_channel.get_or_insert_default());
            })?,
            Verb::Update => call.edit(|request: &mut pb::UpdateNotificationChannelRequest| {
                add_credentials(context, request.notification_channel.get_or_insert_default());
                let paths = &mut request.update_mask.get_or_insert_default().paths;
                for path in paths.iter_mut().filter(|path| SENSITIVE.iter().any(|(label, _)| label == path)) {
                    "labels".clone_into(path);
                }
                paths.sort();
                paths.dedup();
            })?,
            _ => call,
        };
        service.send(call).await
    }
}

/// `labels` is replaced whole, so every write carries them all.
fn add_credentials(context: Context<'_>, channel: &mut NotificationChannel) {
    for (label, field) in SENSITIVE {
        let value = context.spec["sensitiveLabels"][field]["value"].as_str();
        channel.labels.extend(value.map(|value| (label.to_owned(), value.to_owned())));
    }
}
