//! See journals/dns.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{DeleteResponsePolicyRequest, GetResponsePolicyRequest, ReplaceResponsePolicyRequest, ResponsePolicy};

const GET: &str = "google.cloud.dns.v1.ResponsePoliciesService.GetResponsePolicy";
const REPLACE: &str = "google.cloud.dns.v1.ResponsePoliciesService.ReplaceResponsePolicy";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = ResponsePolicy;

    fn normalize(&self, _: Context<'_>, desired: &mut ResponsePolicy, _: Option<&ResponsePolicy>) {
        let urls = desired.networks.iter_mut().flat_map(|network| &mut network.network_url);
        for url in urls.filter(|url| url.starts_with("projects/")) {
            url.insert_str(0, "https://www.googleapis.com/compute/v1/");
        }
    }

    async fn send(&self, _: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        match service.send(call.clone()).await {
            Err(error) if verb == Verb::Delete && is_for_use(&error) => {
                let DeleteResponsePolicyRequest { project, response_policy, .. } = call.decode()?;
                let get = GetResponsePolicyRequest { project, response_policy, client_operation_id: None };
                let held: ResponsePolicy = service.send(Call::new(GET, &get)).await?.decode()?;
                if held.networks.is_empty() && held.gke_clusters.is_empty() {
                    return Err(error);
                }
                let detach = ReplaceResponsePolicyRequest {
                    project: get.project,
                    response_policy: get.response_policy,
                    response_policy_resource: Some(ResponsePolicy {
                        networks: Vec::new(),
                        gke_clusters: Vec::new(),
                        ..held
                    }),
                    client_operation_id: None,
                };
                service.send(Call::new(REPLACE, &detach)).await?;
                service.send(call).await
            }
            outcome => outcome,
        }
    }
}

/// A policy that still has rules cannot go in any case, and so stays in force.
fn is_for_use(error: &CallError) -> bool {
    matches!(error.code, Code::InvalidArgument | Code::FailedPrecondition | Code::Aborted)
        && error.reason.as_deref() != Some("containerNotEmpty")
}
