//! See journals/aiplatform-v1.md.

use krmgen_kind::hooks::{self, Context};
use prost_types::value::Kind;
use prost_types::{Struct, Value};

use crate::pb;

const EXECUTORS: &str = "executors";

pub struct Hooks;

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
}
