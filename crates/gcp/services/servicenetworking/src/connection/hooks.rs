//! See journals/servicenetworking.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{self, Connection};

const GET_PROJECT: &str = "google.cloud.resourcemanager.v3.Projects.GetProject";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Connection;

    /// The service wants the network under its project's number.
    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let Some(name) = at.name else { return service.send(call).await };
        let project = by_number(name.get("project").unwrap_or_default(), service).await?;
        let network = Some(format!("{project}/global/networks/{}", name.get("network").unwrap_or_default()));
        let call = match verb {
            Verb::Create => call.edit(|it: &mut pb::CreateConnectionRequest| {
                it.connection.get_or_insert_default().network = network;
            }),
            Verb::Update => call.edit(|it: &mut pb::UpdateConnectionRequest| {
                it.connection.get_or_insert_default().network = network;
            }),
            Verb::Delete => call.edit(|it: &mut pb::ConnectionsDeleteConnectionRequest| {
                it.consumer_network = network;
                // No read has shown the peering, whose usual name follows from the producer's.
                if it.name.is_empty() {
                    it.name = format!("services/{}/connections/{}", name.id(), name.id().replace('.', "-"));
                }
            }),
            _ => call.edit(|it: &mut pb::ListConnectionsRequest| it.network = network),
        };
        service.send(call?).await
    }
}

async fn by_number(project: &str, service: &dyn Service) -> Result<String, CallError> {
    let name = format!("projects/{project}");
    if project.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(name);
    }
    match service.send(Call::new(GET_PROJECT, &pb::ResourcemanagerGetProjectRequest { name: name.clone() })).await {
        // This must not pass for the connection being absent. The service can judge the id.
        Err(error) if matches!(error.code, Code::NotFound | Code::PermissionDenied | Code::Unimplemented) => Ok(name),
        read => Ok(read?.decode::<pb::ResourcemanagerProject>()?.name),
    }
}
