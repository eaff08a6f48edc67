//! See journals/firestore-admin.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::BackupSchedule;

    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        service.send(if verb == Verb::Update { call.edit(name_the_oneof)? } else { call }).await
    }
}

/// The mask names the oneof, not its arm.
fn name_the_oneof(request: &mut pb::UpdateBackupScheduleRequest) {
    for path in
        request.update_mask.iter_mut().flat_map(|mask| &mut mask.paths).filter(|path| path.ends_with("_recurrence"))
    {
        "recurrence".clone_into(path);
    }
}
