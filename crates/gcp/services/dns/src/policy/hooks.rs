//! A policy cannot be deleted while networks use it. See journals/dns.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{DeletePolicyRequest, GetPolicyRequest, Policy, ReplacePolicyRequest};

const GET: &str = "google.cloud.dns.v1.PoliciesService.GetPolicy";
const REPLACE: &str = "google.cloud.dns.v1.PoliciesService.ReplacePolicy";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Policy;

    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        match service.send(call.clone()).await {
            Err(error)
                if verb == Verb::Delete
                    && matches!(error.code, Code::InvalidArgument | Code::FailedPrecondition | Code::Aborted) =>
            {
                let DeletePolicyRequest { project, policy, .. } = call.decode()?;
                let get = GetPolicyRequest { project, policy, client_operation_id: None };
                let mut held: Policy = service.send(Call::new(GET, &get)).await?.decode()?;
                if std::mem::take(&mut held.networks).is_empty() {
                    return Err(error);
                }
                let GetPolicyRequest { project, policy, client_operation_id } = get;
                let detach = ReplacePolicyRequest { project, policy, policy_resource: Some(held), client_operation_id };
                service.send(Call::new(REPLACE, &detach)).await?;
                service.send(call).await
            }
            outcome => outcome,
        }
    }
}
