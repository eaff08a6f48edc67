//! See journals/compute.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{InsertNodeGroupRequest, NodeGroup};
use crate::shared::respell_shares;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = NodeGroup;

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let start_with_size = |request: &mut InsertNodeGroupRequest| {
            let size = request.node_group_resource.as_ref().and_then(|group| group.size);
            request.initial_node_count = size.unwrap_or(request.initial_node_count);
        };
        let reply = service.send(if verb == Verb::Create { call.edit(start_with_size)? } else { call }).await?;
        if verb != Verb::Get {
            return Ok(reply);
        }
        respell_shares(at, reply, |it: &mut NodeGroup| &mut it.share_settings, service).await
    }
}
