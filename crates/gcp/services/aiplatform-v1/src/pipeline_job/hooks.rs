//! See journals/aiplatform-v1.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use prost_types::value::Kind;
use prost_types::{Struct, Value};

use crate::pb;

const CANCEL: &str = "google.cloud.aiplatform.v1.PipelineService.CancelPipelineJob";
const EXECUTORS: &str = "executors";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::PipelineJob;

    /// The service reads executors from `deploymentSpec`, and older pipelines have them in `deploymentConfig`.
    fn normalize(&self, _: Context<'_>, desired: &mut pb::PipelineJob, _: Option<&pb::PipelineJob>) {
        let Some(pipeline) =
            desired.pipeline_spec.as_mut().filter(|pipeline| !pipeline.fields.contains_key("deploymentSpec"))
        else {
            return;
        };
        if let Some(Value { kind: Some(Kind::StructValue(config)) }) = pipeline.fields.get_mut("deploymentConfig")
            && let Some(executors) = config.fields.remove_entry(EXECUTORS)
        {
            let spec = Struct { fields: [executors].into() };
            pipeline.fields.insert("deploymentSpec".to_owned(), Value { kind: Some(Kind::StructValue(spec)) });
        }
    }

    /// The service refuses to delete a job that runs. Once it is cancelled, a later attempt succeeds.
    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let reply = service.send(call.clone()).await;
        if verb == Verb::Delete && reply.as_ref().is_err_and(|error| error.code == Code::FailedPrecondition) {
            let pb::DeletePipelineJobRequest { name } = call.decode()?;
            service.send(Call::new(CANCEL, &pb::CancelPipelineJobRequest { name })).await?;
        }
        reply
    }
}
