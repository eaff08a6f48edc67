//! The `hooks.rs` that a kind's author starts from.

use krmgen_model::{Kind, Model};

use crate::rust::pb::Messages;

/// Every hook, each doing what the runtime does without it.
pub fn first(model: &Model, kind: &Kind) -> String {
    let siblings: Vec<_> = model.kinds.iter().filter(|other| other.config.service == kind.config.service).collect();
    let resource = Messages::of(&siblings).rust_type(&kind.message).to_string().replace(' ', "");
    let name = &kind.definition.kind;
    format!(
        r"//! The hooks of {name}. Each may run any number of times for one change, and must not block.

use krmgen_kind::async_trait;
use krmgen_kind::call::{{Call, CallError, Reply, Service}};
use krmgen_kind::health::Health;
use krmgen_kind::hooks::{{self, Context, ErrorClass, Verb}};

use crate::pb;

type Resource = {resource};

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {{
    type Resource = Resource;

    /// Undoes what the service adds, before the diff and status see it.
    fn after_read(&self, _: Context<'_>, _actual: &mut Resource) {{}}

    /// Fills defaults, and respells the desired resource as the service will.
    fn normalize(&self, _: Context<'_>, _desired: &mut Resource, _actual: Option<&Resource>) {{}}

    /// Blocks a write by returning the reason.
    fn guard(
        &self,
        _: Context<'_>,
        _verb: Verb,
        _desired: Option<&Resource>,
        _actual: Option<&Resource>,
    ) -> Result<(), String> {{
        Ok(())
    }}

    /// Edits a request or its reply, or makes other calls.
    async fn send(
        &self,
        _: Context<'_>,
        _verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {{
        service.send(call).await
    }}

    /// Says what a failed call means.
    fn classify(&self, _verb: Verb, _error: &CallError, default: ErrorClass) -> ErrorClass {{
        default
    }}

    /// Says whether the resource works.
    fn health(
        &self,
        _: Context<'_>,
        _actual: &Resource,
        default: Option<Health>,
    ) -> Option<Health> {{
        default
    }}
}}
"
    )
}
