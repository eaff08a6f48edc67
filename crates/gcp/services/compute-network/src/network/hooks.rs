//! See journals/compute.md.

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Code, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{
    DeleteRouteRequest, ListRoutesRequest, Network, Operation, OperationStatus, PatchNetworkRequest, Route, RouteList,
};

const PATCH: &str = "google.cloud.compute.v1.Networks.Patch";
const LIST_ROUTES: &str = "google.cloud.compute.v1.Routes.List";
const DELETE_ROUTE: &str = "google.cloud.compute.v1.Routes.Delete";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Network;

    /// A patch with no body stands for `deleteDefaultRoutesOnCreate`, and is not sent.
    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let patch = (verb == Verb::Update).then(|| call.decode::<PatchNetworkRequest>()).transpose()?;
        let Some(PatchNetworkRequest { project, network, network_resource: None, .. }) = patch else {
            return service.send(call).await;
        };
        let mut last =
            Reply::new(PATCH, &Operation { status: Some(OperationStatus::Done.into()), ..Default::default() });
        if at.spec["deleteDefaultRoutesOnCreate"] != true {
            return Ok(last);
        }
        let (filter, own) = (Some(r#"destRange = "0.0.0.0/0""#.to_owned()), format!("/networks/{network}"));
        let mut list = ListRoutesRequest { project: project.clone(), filter, ..Default::default() };
        loop {
            let page: RouteList = service.send(Call::new(LIST_ROUTES, &list)).await?.decode()?;
            for route in page.items.iter().filter(|route| route.network().ends_with(&own) && is_default(route)) {
                let delete =
                    DeleteRouteRequest { project: project.clone(), route: route.name().into(), request_id: None };
                match service.send(Call::new(DELETE_ROUTE, &delete)).await {
                    Err(error) if error.code == Code::NotFound => {}
                    outcome => last = outcome?,
                }
            }
            let Some(token) = page.next_page_token.filter(|token| !token.is_empty()) else { return Ok(last) };
            list.page_token = Some(token);
        }
    }
}

/// Whether the service made it, as the way to the internet.
fn is_default(route: &Route) -> bool {
    route.name().starts_with("default-route-")
        && route.dest_range() == "0.0.0.0/0"
        && route.next_hop_gateway().ends_with("/default-internet-gateway")
}
