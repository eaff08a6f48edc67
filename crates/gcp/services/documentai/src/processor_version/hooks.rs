//! See journals/documentai.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use prost::Message;

use crate::pb::{LongrunningOperation, ProcessorVersion, TrainProcessorVersionMetadata};

const GET: &str = "google.cloud.documentai.v1.DocumentProcessorService.GetProcessorVersion";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = ProcessorVersion;

    /// The version exists from the start of its training, and stays if that fails. So the create is done once it is named.
    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let reply = service.send(call).await?;
        if verb != Verb::Create {
            return Ok(reply);
        }
        let metadata = reply.decode::<LongrunningOperation>()?.metadata.unwrap_or_default();
        let name = TrainProcessorVersionMetadata::decode(metadata.value.as_slice())
            .ok()
            .and_then(|it| Some(it.common_metadata?.resource));
        Ok(match name.filter(|name| name.contains("/processorVersions/")) {
            Some(name) => Reply::new(GET, &ProcessorVersion { name, ..ProcessorVersion::default() }),
            None => reply,
        })
    }
}
