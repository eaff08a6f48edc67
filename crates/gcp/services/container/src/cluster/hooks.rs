//! See journals/container.md.

use std::mem::take;

use krmgen_kind::async_trait;
use krmgen_kind::call::{Call, CallError, Reply, Service};
use krmgen_kind::hooks::{self, Context, Verb};

use crate::pb::{
    AdditionalPodRangesConfig, Cluster, ControlPlaneEndpointsConfig,
    ControlPlaneEndpointsConfigIpEndpointsConfig as IpEndpoints, CreateClusterRequest, GetClusterRequest,
    NetworkConfig, UpdateClusterRequest,
};

// The crate's root is generated, so each kind has the module for itself.
#[allow(clippy::duplicate_mod)]
#[path = "../nodes.rs"]
mod nodes;

const GET: &str = "google.container.v1beta1.ClusterManager.GetCluster";
const UPDATE: &str = "google.container.v1beta1.ClusterManager.UpdateCluster";
const DEFAULT_POOL: &str = "default-pool";

pub struct Hooks;

#[async_trait]
impl hooks::Hooks for Hooks {
    type Resource = Cluster;

    fn after_read(&self, at: Context<'_>, actual: &mut Cluster) {
        // The cluster's own two fields tell of whichever pool is first or oldest.
        match actual.node_pools.iter().find(|pool| pool.name == DEFAULT_POOL) {
            Some(pool) => {
                actual.node_config = pool.config.clone().or(actual.node_config.take());
                prefer(&mut actual.current_node_version, &pool.version);
            }
            None => actual.remove_default_node_pool = true.to_string(),
        }
        prefer(&mut actual.initial_cluster_version, &actual.current_master_version);
        if let Some(config) = &mut actual.network_config {
            prefer(&mut actual.network, &config.network);
            prefer(&mut actual.subnetwork, &config.subnetwork);
            let is_private = actual.private_cluster_config.as_ref().is_some_and(|it| it.enable_private_nodes);
            config.default_enable_private_nodes.get_or_insert(is_private);
        }
        if let Some(endpoints) = ip_endpoints(&mut actual.control_plane_endpoints_config) {
            endpoints.global_access.get_or_insert(false);
            // In an exported manifest, the block would turn the restriction on.
            let is_given = at.spec.get("masterAuthorizedNetworksConfig").is_some();
            endpoints.authorized_networks_config.take_if(|networks| !networks.enabled && !is_given);
        }
        if let Some(auth) = actual.master_auth.as_mut().filter(|auth| !auth.client_certificate.is_empty()) {
            auth.client_certificate_config.get_or_insert_default().issue_client_certificate = true;
        }
        // They repeat the pool, and would contradict an update of it.
        if let Some(config) = &mut actual.workload_identity_config {
            config.identity_namespace.clear();
            config.identity_provider.clear();
        }
        actual.release_channel.get_or_insert_default();
    }

    fn normalize(&self, at: Context<'_>, desired: &mut Cluster, actual: Option<&Cluster>) {
        imply_flags(at, desired);
        nodes::normalize(desired.node_config.as_mut(), actual.and_then(|actual| actual.node_config.as_ref()));
        if let Some(defaults) =
            desired.autoscaling.as_mut().and_then(|it| it.autoprovisioning_node_pool_defaults.as_mut())
        {
            nodes::spell_scopes(&mut defaults.oauth_scopes);
        }
        if let Some(config) = desired.workload_identity_config.as_mut() {
            let namespace = take(&mut config.identity_namespace);
            if config.workload_pool.is_empty() {
                config.workload_pool = namespace;
            }
        }
        // The nodes of a zonal cluster are in its own zone too, which a manifest need not list.
        let zone = at.spec["location"].as_str().filter(|location| location.matches('-').count() == 2);
        if let Some(zone) =
            zone.filter(|zone| !desired.locations.is_empty() && !desired.locations.iter().any(|it| it == zone))
        {
            desired.locations.push(zone.to_owned());
        }
        // A spec with no field would leave the empty record of an adoption, after which no pool is removed.
        if !desired.remove_default_node_pool.is_empty() && desired.initial_node_count == 0 {
            desired.initial_node_count = actual.map_or(1, |actual| actual.initial_node_count.max(1));
        }
        match actual {
            Some(actual) => accept(desired, actual),
            // The pool is created with the cluster, as `nodeConfig` has it.
            None => desired.remove_default_node_pool.clear(),
        }
    }

    async fn send(&self, at: Context<'_>, verb: Verb, call: Call, service: &dyn Service) -> Result<Reply, CallError> {
        let call = match verb {
            Verb::Create => {
                call.edit(|request: &mut CreateClusterRequest| complete(at, request.cluster.get_or_insert_default()))?
            }
            Verb::Update if call.method == UPDATE => rephrase(call, service).await?,
            _ => call,
        };
        service.send(call).await
    }
}

fn prefer(value: &mut String, better: &str) {
    if !better.is_empty() {
        better.clone_into(value);
    }
}

fn ip_endpoints(config: &mut Option<ControlPlaneEndpointsConfig>) -> Option<&mut IpEndpoints> {
    config.as_mut()?.ip_endpoints_config.as_mut()
}

/// Sets the flags that a manifest gives by having a block.
fn imply_flags(at: Context<'_>, desired: &mut Cluster) {
    let endpoints = ip_endpoints(&mut desired.control_plane_endpoints_config);
    if let Some(networks) = endpoints.and_then(|it| it.authorized_networks_config.as_mut()) {
        networks.enabled = at.spec["masterAuthorizedNetworksConfig"]["enabled"] != false;
    }
    if let Some(groups) = &mut desired.authenticator_groups_config {
        groups.enabled = !groups.security_group.is_empty() && at.spec["authenticatorGroupsConfig"]["enabled"] != false;
    }
    if let Some(policy) = &mut desired.ip_allocation_policy {
        policy.use_ip_aliases = !uses_routes(at);
    }
}

fn uses_routes(at: Context<'_>) -> bool {
    at.spec["networkingMode"].as_str().is_some_and(|mode| mode.eq_ignore_ascii_case("ROUTES"))
}

/// Has the spec agree with what the service has rightly made of it.
fn accept(desired: &mut Cluster, actual: &Cluster) {
    nodes::accept_newer(&mut desired.initial_cluster_version, &actual.initial_cluster_version);
    nodes::accept_newer(&mut desired.current_node_version, &actual.current_node_version);
    let Some(policy) = desired.network_policy.as_mut().filter(|policy| !policy.enabled) else { return };
    let present = actual.network_policy.unwrap_or_default();
    // A policy that is off may read with no provider.
    if policy.provider != 0 {
        policy.provider = present.provider;
    }
    // The add-on is turned on before the policy, and must be turned off after it.
    let addon = desired.addons_config.as_mut().and_then(|addons| addons.network_policy_config.as_mut());
    if let Some(addon) = addon.filter(|_| present.enabled) {
        addon.disabled = false;
    }
}

/// Adds what only a create needs.
fn complete(at: Context<'_>, cluster: &mut Cluster) {
    if cluster.initial_node_count == 0 && !cluster.autopilot.as_ref().is_some_and(|autopilot| autopilot.enabled) {
        cluster.initial_node_count = 1;
    }
    if uses_routes(at) {
        cluster.ip_allocation_policy.get_or_insert_default().use_routes = true;
    }
    if let Some(endpoints) = ip_endpoints(&mut cluster.control_plane_endpoints_config)
        && *endpoints.enabled.get_or_insert(true)
    {
        endpoints.enable_public_endpoint.get_or_insert(true);
    }
    // A range for the control plane is taken only beside the older flag.
    if let Some(config) = cluster.private_cluster_config.as_mut().filter(|it| !it.master_ipv4_cidr_block.is_empty()) {
        config.enable_private_nodes =
            cluster.network_config.as_ref().is_some_and(NetworkConfig::default_enable_private_nodes);
    }
}

/// Puts an update as the service takes it, where that is not the new value whole.
async fn rephrase(call: Call, service: &dyn Service) -> Result<Call, CallError> {
    let UpdateClusterRequest { name, update, .. } = call.decode()?;
    let Some(wanted) = update.and_then(|update| update.additional_pod_ranges_config) else {
        return call.edit(|request: &mut UpdateClusterRequest| {
            let endpoints =
                request.update.as_mut().and_then(|it| ip_endpoints(&mut it.desired_control_plane_endpoints_config));
            if let Some(endpoints) = endpoints.filter(|endpoints| endpoints.enabled == Some(false)) {
                *endpoints = IpEndpoints { enabled: Some(false), ..Default::default() };
            }
        });
    };
    let get = GetClusterRequest { name, ..Default::default() };
    let cluster: Cluster = service.send(Call::new(GET, &get)).await?.decode()?;
    let present =
        cluster.ip_allocation_policy.and_then(|policy| policy.additional_pod_ranges_config).unwrap_or_default();
    let less = |all: &AdditionalPodRangesConfig, others: &AdditionalPodRangesConfig| {
        let names = all.pod_range_names.iter().filter(|name| !others.pod_range_names.contains(name));
        Some(AdditionalPodRangesConfig { pod_range_names: names.cloned().collect(), ..Default::default() })
    };
    call.edit(|request: &mut UpdateClusterRequest| {
        let update = request.update.get_or_insert_default();
        update.additional_pod_ranges_config = less(&wanted, &present);
        update.removed_additional_pod_ranges_config = less(&present, &wanted);
    })
}
