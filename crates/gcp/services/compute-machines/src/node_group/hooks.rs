//! See journals/compute.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{InsertNodeGroupRequest, NodeGroup};

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = NodeGroup;

    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let start_with_size = |request: &mut InsertNodeGroupRequest| {
            let size = request.node_group_resource.as_ref().and_then(|group| group.size);
            request.initial_node_count = size.unwrap_or(request.initial_node_count);
        };
        service.send(if verb == Verb::Create { call.edit(start_with_size)? } else { call }).await
    }
}
