//! See journals/cloudidentity.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{CreateGroupRequest, CreateGroupRequestInitialGroupConfigEnum as InitialConfig, Group};

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Group;

    fn normalize(&self, _: Context<'_>, desired: &mut Group, actual: Option<&Group>) {
        if let (Some(key), Some(held)) = (&mut desired.group_key, actual.and_then(|group| group.group_key.as_ref()))
            && key.namespace().is_empty()
            && key.id().eq_ignore_ascii_case(held.id())
        {
            key.id.clone_from(&held.id);
        }
    }

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        if verb != Verb::Create || at.spec["initialGroupConfig"].is_string() {
            return service.send(call).await;
        }
        service
            .send(call.edit(|request: &mut CreateGroupRequest| request.set_initial_group_config(InitialConfig::Empty))?)
            .await
    }
}
