//! See journals/logging.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb;

/// Every project, folder and organization has these, and the service refuses to delete them.
const BUILT_IN: [&str; 2] = ["_Default", "_Required"];

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::LogBucket;

    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        if verb == Verb::Delete && context.name.is_some_and(|name| BUILT_IN.contains(&name.id())) {
            return Ok(Reply { method: call.method, response: Vec::new() });
        }
        service.send(call).await
    }
}
