//! The oddities of the Feeds service.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, ErrorClass, Verb};

use crate::pb::{Feed, UpdateFeedRequest};

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Feed;

    fn after_read(&self, _: Context<'_>, actual: &mut Feed) {
        if let Some(supplier) = actual.supplier.strip_suffix(" (verified)") {
            actual.supplier = supplier.to_owned();
        }
    }

    fn normalize(&self, _: Context<'_>, desired: &mut Feed, _: Option<&Feed>) {
        // A mistake on purpose, to show what a panic does.
        assert!(desired.grain != "nettles", "{} sent nettles", desired.supplier);
        desired.grain.make_ascii_lowercase();
    }

    fn guard(&self, _: Context<'_>, _: Verb, desired: Option<&Feed>, actual: Option<&Feed>) -> Result<(), String> {
        match desired.zip(actual) {
            Some((desired, actual)) if (1..actual.silo_tonnes).contains(&desired.silo_tonnes) => {
                Err(format!("spec.siloTonnes cannot shrink below {}", actual.silo_tonnes))
            }
            _ => Ok(()),
        }
    }

    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let is_silage = |feed: &Feed| feed.grain == "silage";
        if verb == Verb::Update
            && let Some(feed) = call.decode::<UpdateFeedRequest>()?.feed.filter(is_silage)
        {
            // Silage cannot be patched, only put whole.
            return service.send(Call::new("example.farm.v1.Feeds.CreateFeed", &feed)).await;
        }
        let call = match verb {
            Verb::Update => call.edit(|request: &mut UpdateFeedRequest| request.reason = "declared".into())?,
            Verb::Create => call.header("x-reason", "declared").secret_header("x-approval", "open-sesame"),
            _ => call,
        };
        service.send(call).await
    }

    fn classify(&self, verb: Verb, error: &CallError, default: ErrorClass) -> ErrorClass {
        let says_absent = error.code == Code::InvalidArgument && error.message.contains("no such feed");
        if verb == Verb::Get && says_absent { ErrorClass::Absent } else { default }
    }
}
