//! See journals/dns.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{
    DeleteManagedZoneRequest, DeleteResourceRecordSetRequest, ListResourceRecordSetsRequest, ManagedZone,
    ResourceRecordSet, ResourceRecordSetsListResponse,
};

const LIST_RECORDS: &str = "google.cloud.dns.v1.ResourceRecordSetsService.ListResourceRecordSets";
const DELETE_RECORDS: &str = "google.cloud.dns.v1.ResourceRecordSetsService.DeleteResourceRecordSet";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = ManagedZone;

    fn normalize(&self, _: Context<'_>, desired: &mut ManagedZone, _: Option<&ManagedZone>) {
        let url =
            desired.service_directory_config.as_mut().and_then(|it| it.namespace.as_mut()?.namespace_url.as_mut());
        if let Some(url) = url.filter(|url| url.starts_with("projects/")) {
            url.insert_str(0, "https://servicedirectory.googleapis.com/v1/");
        }
    }

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        match service.send(call.clone()).await {
            Err(error) if verb == Verb::Delete && error.reason.as_deref() == Some("containerNotEmpty") => {
                if !at.force_destroy {
                    let remedy = "To have its records deleted too, set the annotation force-destroy to true.";
                    return Err(CallError::new(Code::FailedPrecondition, format!("{} {remedy}", error.message)));
                }
                delete_records(call.decode()?, service).await?;
                service.send(call).await
            }
            outcome => outcome,
        }
    }
}

/// Leaves the SOA and NS records of the apex, which go only with the zone.
async fn delete_records(zone: DeleteManagedZoneRequest, service: &dyn Service) -> Result<(), CallError> {
    let DeleteManagedZoneRequest { project, managed_zone, .. } = zone;
    let mut list = ListResourceRecordSetsRequest { managed_zone, project, ..Default::default() };
    let mut sets = Vec::new();
    loop {
        let page: ResourceRecordSetsListResponse = service.send(Call::new(LIST_RECORDS, &list)).await?.decode()?;
        sets.extend(page.rrsets);
        let Some(token) = page.next_page_token.filter(|token| !token.is_empty()) else { break };
        list.page_token = Some(token);
    }
    let apex = sets.iter().find(|set| set.r#type() == "SOA").map(ResourceRecordSet::name);
    // The service keeps a delegation's NS records for as long as it has DS records.
    let (delegations, others): (Vec<_>, Vec<_>) = sets.iter().partition(|set| matches!(set.r#type(), "NS" | "SOA"));
    for set in others.into_iter().chain(delegations.into_iter().filter(|set| Some(set.name()) != apex)) {
        let delete = DeleteResourceRecordSetRequest {
            project: list.project.clone(),
            managed_zone: list.managed_zone.clone(),
            name: set.name().to_owned(),
            r#type: set.r#type().to_owned(),
            client_operation_id: None,
        };
        // A record that has gone meanwhile must not pass for the zone having gone.
        let outcome = service.send(Call::new(DELETE_RECORDS, &delete)).await;
        outcome.err().filter(|error| error.code != Code::NotFound).map_or(Ok(()), Err)?;
    }
    Ok(())
}
