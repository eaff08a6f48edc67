//! See journals/aiplatform-v1.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb;

const CANCEL: &str = "google.cloud.aiplatform.v1.PipelineService.CancelTrainingPipeline";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::TrainingPipeline;

    /// The service refuses to delete a pipeline that runs. Once it is cancelled, a later attempt succeeds.
    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let reply = service.send(call.clone()).await;
        if verb == Verb::Delete && reply.as_ref().is_err_and(|error| error.code == Code::FailedPrecondition) {
            let pb::DeleteTrainingPipelineRequest { name } = call.decode()?;
            service.send(Call::new(CANCEL, &pb::CancelTrainingPipelineRequest { name })).await?;
        }
        reply
    }
}
