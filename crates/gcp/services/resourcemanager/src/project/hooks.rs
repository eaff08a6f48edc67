//! See journals/resourcemanager.md.

use std::time::{Duration, SystemTime};

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, ErrorClass, Verb};
use prost_types::Timestamp;

use crate::pb;

const GET_SERVICE: &str = "google.api.serviceusage.v1.ServiceUsage.GetService";
const ENABLE_SERVICE: &str = "google.api.serviceusage.v1.ServiceUsage.EnableService";
const GET_NETWORK: &str = "google.cloud.compute.v1.Networks.Get";
const DELETE_NETWORK: &str = "google.cloud.compute.v1.Networks.Delete";
const LIST_FIREWALLS: &str = "google.cloud.compute.v1.Firewalls.List";
const DELETE_FIREWALL: &str = "google.cloud.compute.v1.Firewalls.Delete";

/// An older network did not come of this object's create, and machines may rely on its firewall rules.
const OLDEST_NETWORK: Duration = Duration::from_hours(1);

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = pb::Project;

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let is_update = call.method.ends_with(".UpdateProject") && verb == Verb::Update;
        let mask = is_update.then(|| call.decode::<pb::UpdateProjectRequest>()).transpose()?;
        match (mask.and_then(|request| request.update_mask), at.name) {
            (Some(mask), Some(name)) if mask.paths == ["default_network"] => remove_network(name.id(), service).await,
            _ => service.send(call).await,
        }
    }

    /// A missing project and a missing permission get one answer. A Delete that is denied must not pass for done.
    fn classify(&self, verb: Verb, error: &CallError, default: ErrorClass) -> ErrorClass {
        if verb == Verb::Delete && error.code == Code::PermissionDenied { ErrorClass::Refused } else { default }
    }
}

/// Takes the next step, and asks to be called again until a read shows that the network is gone.
async fn remove_network(project: &str, service: &dyn Service) -> Result<Reply, CallError> {
    let under_way = || CallError::new(Code::FailedPrecondition, "the default network is being deleted");
    // The network appears only once Compute is enabled.
    let name = format!("projects/{project}/services/compute.googleapis.com");
    let get = Call::new(GET_SERVICE, &pb::ServiceusageGetServiceRequest { name: name.clone() });
    if service.send(get).await?.decode::<pb::ServiceusageService>()?.state() != pb::ServiceusageState::Enabled {
        start(Call::new(ENABLE_SERVICE, &pb::ServiceusageEnableServiceRequest { name }), service).await?;
        return Err(under_way());
    }
    let (project, network) = (project.to_owned(), "default".to_owned());
    let get = pb::ComputeGetNetworkRequest { project: project.clone(), network: network.clone() };
    let found: pb::ComputeNetwork = match service.send(Call::new(GET_NETWORK, &get)).await {
        Err(error) if error.code == Code::NotFound => return Ok(Reply::new(GET_NETWORK, &())),
        reply => reply?.decode()?,
    };
    if age(found.creation_timestamp()).is_none_or(|age| age > OLDEST_NETWORK) {
        let cause = "the default network is over an hour old and may be in use; delete it, or drop auto-create-network";
        return Err(CallError::new(Code::FailedPrecondition, cause));
    }
    let list = pb::ComputeListFirewallsRequest { project: project.clone(), ..Default::default() };
    let mut rules = service.send(Call::new(LIST_FIREWALLS, &list)).await?.decode::<pb::ComputeFirewallList>()?.items;
    rules.retain(|rule| rule.network().ends_with("/networks/default") && rule.name().starts_with("default-allow-"));
    for rule in &rules {
        let (project, firewall) = (project.clone(), rule.name().to_owned());
        let delete = pb::ComputeDeleteFirewallRequest { project, firewall, request_id: None };
        start(Call::new(DELETE_FIREWALL, &delete), service).await?;
    }
    if rules.is_empty() {
        let delete = pb::ComputeDeleteNetworkRequest { project, network, request_id: None };
        start(Call::new(DELETE_NETWORK, &delete), service).await?;
    }
    Err(under_way())
}

/// An earlier pass may have started the same step, or seen it through.
async fn start(call: Call, service: &dyn Service) -> Result<(), CallError> {
    match service.send(call).await {
        Err(error) if !matches!(error.code, Code::Aborted | Code::NotFound) => Err(error),
        _ => Ok(()),
    }
}

fn age(created: &str) -> Option<Duration> {
    let created = SystemTime::try_from(created.parse::<Timestamp>().ok()?).ok()?;
    Some(created.elapsed().unwrap_or_default())
}
