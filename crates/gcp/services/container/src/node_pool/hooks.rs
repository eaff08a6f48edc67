//! See journals/container.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{CreateNodePoolRequest, NodePool};

// The crate's root is generated, so each kind has the module for itself.
#[allow(clippy::duplicate_mod)]
#[path = "../nodes.rs"]
mod nodes;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = NodePool;

    /// To have the block is to have the pool scale itself.
    fn after_read(&self, _: Context<'_>, actual: &mut NodePool) {
        actual.autoscaling.take_if(|autoscaling| !autoscaling.enabled);
    }

    fn normalize(&self, _: Context<'_>, desired: &mut NodePool, actual: Option<&NodePool>) {
        nodes::normalize(desired.config.as_mut(), actual.and_then(|actual| actual.config.as_ref()));
        if let Some(autoscaling) = &mut desired.autoscaling {
            autoscaling.enabled = true;
        }
        let Some(actual) = actual else { return };
        let upgrades_itself = actual.management.as_ref().is_some_and(|management| management.auto_upgrade);
        if upgrades_itself || !desired.version.contains('.') {
            nodes::accept_newer(&mut desired.version, &actual.version);
        }
    }

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let count = at.spec["nodeCount"].as_i64().and_then(|count| i32::try_from(count).ok());
        let Some(count) = count.filter(|_| verb == Verb::Create) else { return service.send(call).await };
        let sized = call.edit(|request: &mut CreateNodePoolRequest| {
            let pool = request.node_pool.get_or_insert_default();
            if pool.autoscaling.is_none() || pool.initial_node_count == 0 {
                pool.initial_node_count = count;
            }
        })?;
        service.send(sized).await
    }
}
