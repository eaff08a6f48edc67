//! See journals/logging.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::LogSink;

    /// Outside a project every sink has a writer of its own, and an update must not ask to give that up.
    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        if verb == Verb::Update && context.name.is_some_and(|name| name.get("project").is_none()) {
            let call = call.edit(|request: &mut pb::UpdateSinkRequest| request.unique_writer_identity = true)?;
            return service.send(call).await;
        }
        service.send(call).await
    }
}
