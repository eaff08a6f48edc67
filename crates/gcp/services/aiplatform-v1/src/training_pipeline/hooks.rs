//! See journals/aiplatform-v1.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};
use prost_types::Value;
use prost_types::value::Kind;

use crate::pb;
use crate::pb::explanation_metadata_output_metadata::DisplayNameMapping;

const CANCEL: &str = "google.cloud.aiplatform.v1.PipelineService.CancelTrainingPipeline";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::TrainingPipeline;

    fn normalize(&self, _: Context<'_>, desired: &mut pb::TrainingPipeline, _: Option<&pb::TrainingPipeline>) {
        desired.training_task_inputs.iter_mut().for_each(unwrap);
        let Some(model) = &mut desired.model_to_upload else { return };
        model.metadata.iter_mut().for_each(unwrap);
        if let Some(explanation) = &mut model.explanation_spec {
            unwrap_explanation(explanation);
        }
    }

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

fn unwrap_explanation(explanation: &mut pb::ExplanationSpec) {
    if let Some(pb::explanation_parameters::Method::Examples(examples)) =
        explanation.parameters.as_mut().and_then(|parameters| parameters.method.as_mut())
        && let Some(pb::examples::Config::NearestNeighborSearchConfig(config)) = &mut examples.config
    {
        unwrap(config);
    }
    let Some(metadata) = &mut explanation.metadata else { return };
    for input in metadata.inputs.values_mut() {
        input.input_baselines.iter_mut().chain(&mut input.encoded_baselines).for_each(unwrap);
    }
    for output in metadata.outputs.values_mut() {
        if let Some(DisplayNameMapping::IndexDisplayNameMapping(mapping)) = &mut output.display_name_mapping {
            unwrap(mapping);
        }
    }
}

/// Config Connector's CRD wraps each JSON value in a field that names its type, as in `{structValue: {...}}`.
fn unwrap(value: &mut Value) {
    const WRAPPERS: [&str; 4] = ["boolValue", "numberValue", "stringValue", "structValue"];
    if let Some(Kind::StructValue(wrapper)) = &mut value.kind
        && wrapper.fields.len() == 1
        && let Some(inner) = WRAPPERS.iter().find_map(|name| wrapper.fields.remove(*name))
    {
        *value = inner;
    }
}
