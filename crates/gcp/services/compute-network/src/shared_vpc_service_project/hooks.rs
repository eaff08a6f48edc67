//! See journals/compute.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::Project;

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Project;

    /// A read shows the project's host, and another host is not this attachment.
    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let (reply, host) = (service.send(call).await?, at.name.and_then(|name| name.get("project")));
        if verb == Verb::Get && reply.decode::<Project>()?.name.as_deref() != host {
            return Ok(Reply::new(&reply.method, &Project::default()));
        }
        Ok(reply)
    }
}
