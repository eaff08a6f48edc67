//! See journals/storage-control.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb;

const RESUME: &str = "ResumeAnywhereCache";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::AnywhereCache;

    /// A cache starts by itself, and only one that has started can change its state.
    fn normalize(&self, _: Context<'_>, desired: &mut pb::AnywhereCache, actual: Option<&pb::AnywhereCache>) {
        let has_started = |cache: &&pb::AnywhereCache| {
            ["running", "paused", "disabled"].contains(&cache.state.to_lowercase().as_str())
        };
        match actual.filter(has_started) {
            Some(actual) if actual.state.eq_ignore_ascii_case(&desired.state) => {
                actual.state.clone_into(&mut desired.state)
            }
            Some(_) => {}
            None => desired.state.clear(),
        }
    }

    /// The three methods take the same request.
    async fn send(
        &self,
        context: Context<'_>,
        _: Verb,
        mut call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        if call.method.ends_with(RESUME) {
            let method = match context.spec["desiredState"].as_str().map(str::to_lowercase).as_deref() {
                Some("running") | None => RESUME,
                Some("paused") => "PauseAnywhereCache",
                Some("disabled") => "DisableAnywhereCache",
                Some(_) => {
                    return Err(CallError::new(
                        Code::InvalidArgument,
                        "spec.desiredState must be running, paused or disabled",
                    ));
                }
            };
            call.method = call.method.replace(RESUME, method);
        }
        service.send(call).await
    }
}
