//! See journals/bigtable-admin.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::AppProfile;

    /// The spec can ask what the annotation `ignore-warnings` does.
    async fn send(
        &self,
        context: Context<'_>,
        verb: Verb,
        call: Call,
        service: &dyn Service,
    ) -> Result<Reply, CallError> {
        let call = match (verb, context.spec["ignoreWarnings"] == true) {
            (Verb::Create, true) => {
                call.edit(|request: &mut pb::CreateAppProfileRequest| request.ignore_warnings = true)?
            }
            (Verb::Update, true) => {
                call.edit(|request: &mut pb::UpdateAppProfileRequest| request.ignore_warnings = true)?
            }
            _ => call,
        };
        service.send(call).await
    }
}
