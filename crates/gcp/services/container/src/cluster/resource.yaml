# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ContainerCluster
message: google.container.v1beta1.Cluster
crd: {flatStatus: true}
acronyms: [KMS, L4Ilb, run]
identity:
  patterns: ["projects/{project}/locations/{location}/clusters/{cluster}"]
annotations:
  remove-default-node-pool: {"true": {gives: remove_default_node_pool}, "false": nothing}
  remove-default-node-pool-allow-node-config: {"true": nothing, "false": nothing}
addedFields:
  remove_default_node_pool: {}
mockValues:
  endpoint: 192.0.2.1
  self_link: "https://container.googleapis.com/v1beta1/{parent}/clusters/{id}"
fields:
  # It is sent once, so that a later pool of that name stays.
  remove_default_node_pool:
    omit: internal
    because: an annotation gives it
    sentOnlyOnEdit: true
    excludes: [node_config, current_node_version]
  master_auth.client_key: {omit: internal, because: all who can read the object would have it}
  node_pools: {omit: internal, because: each is a ContainerNodePool}
  maintenance_policy.resource_version: {omit: internal, because: it is a token that goes back as it was read}
  ip_allocation_policy.use_routes: {omit: internal, because: networkingMode gives it}
  ip_allocation_policy.cluster_ipv4_cidr: &replaced {omit: internal, because: a newer field has replaced it}
  ip_allocation_policy.node_ipv4_cidr: *replaced
  ip_allocation_policy.services_ipv4_cidr: *replaced
  master_authorized_networks_config: *replaced
  master_ipv4_cidr_block: *replaced
  private_cluster: *replaced
  private_cluster_config.enable_private_endpoint: *replaced
  private_cluster_config.enable_private_nodes: *replaced
  private_cluster_config.master_global_access_config: *replaced
  private_cluster_config.private_endpoint_subnetwork: *replaced
  workload_identity_config.identity_provider: *replaced
  autopilot.enabled: {moveTo: enableAutopilot}
  autopilot.workload_policy_config.allow_net_admin: {moveTo: allowNetAdmin}
  autoscaling: {name: clusterAutoscaling}
  autoscaling.autoprovisioning_locations: {unordered: true}
  autoscaling.autoprovisioning_node_pool_defaults: {name: autoProvisioningDefaults}
  autoscaling.autoprovisioning_node_pool_defaults.boot_disk_kms_key: {ref: {kind: KMSCryptoKey}}
  autoscaling.autoprovisioning_node_pool_defaults.disk_size_gb: {name: diskSize}
  autoscaling.autoprovisioning_node_pool_defaults.management.upgrade_options: {type: list}
  autoscaling.autoprovisioning_node_pool_defaults.min_cpu_platform: {readsAs: {automatic: [""]}}
  autoscaling.autoprovisioning_node_pool_defaults.service_account: {ref: {kind: IAMServiceAccount}}
  autoscaling.enable_node_autoprovisioning: {name: enabled}
  autoscaling.resource_limits: {listKey: [resource_type]}
  binary_authorization.enabled: {also: [{moveTo: enableBinaryAuthorization}]}
  binary_authorization.evaluation_mode: {excludes: [enabled]}
  control_plane_endpoints_config.ip_endpoints_config.authorized_networks_config: {moveTo: masterAuthorizedNetworksConfig}
  control_plane_endpoints_config.ip_endpoints_config.authorized_networks_config.cidr_blocks: {unordered: true}
  control_plane_endpoints_config.ip_endpoints_config.enable_public_endpoint:
    moveTo: privateClusterConfig.enablePrivateEndpoint
    manual: true
    description: Whether the control plane has no public address.
  control_plane_endpoints_config.ip_endpoints_config.global_access:
    moveTo: privateClusterConfig.masterGlobalAccessConfig.enabled
  control_plane_endpoints_config.ip_endpoints_config.private_endpoint_subnetwork:
    moveTo: privateClusterConfig.privateEndpointSubnetworkRef
    ref: {kind: ComputeSubnetwork}
    immutable: true
  current_node_version:
    name: nodeVersion
    outputOnly: false
    sentAfterCreate: true
    description: The least version of the default pool. A newer one is left as it is.
  default_max_pods_constraint.max_pods_per_node: {moveTo: defaultMaxPodsPerNode}
  enable_k8s_beta_apis.enabled_apis: {unordered: true}
  initial_cluster_version:
    name: minMasterVersion
    description: The least version of the control plane. A newer one is left as it is.
  ip_allocation_policy.additional_ip_ranges_configs: {outputOnly: false, sentAfterCreate: true, listKey: [subnetwork]}
  ip_allocation_policy.additional_ip_ranges_configs.subnetwork: {ref: {kind: ComputeSubnetwork}}
  ip_allocation_policy.additional_pod_ranges_config: {outputOnly: false, sentAfterCreate: true}
  ip_allocation_policy.additional_pod_ranges_config.pod_range_names: {unordered: true}
  ip_allocation_policy.use_ip_aliases: {moveTo: networkingMode, values: {VPC_NATIVE: true, ROUTES: false}}
  legacy_abac.enabled: {moveTo: enableLegacyAbac}
  logging_config.component_config.enable_components: {moveTo: loggingConfig.enableComponents, unordered: true}
  maintenance_policy.window.daily_maintenance_window: {moveTo: maintenancePolicy.dailyMaintenanceWindow}
  maintenance_policy.window.maintenance_exclusions:
    moveTo: maintenancePolicy.maintenanceExclusion
    entries: {key: exclusionName}
  maintenance_policy.window.recurring_window: {moveTo: maintenancePolicy.recurringWindow}
  maintenance_policy.window.recurring_window.window.end_time: {moveTo: maintenancePolicy.recurringWindow.endTime}
  maintenance_policy.window.recurring_window.window.start_time: {moveTo: maintenancePolicy.recurringWindow.startTime}
  TimeWindow.maintenance_exclusion_options: {name: exclusionOptions}
  monitoring_config.advanced_datapath_observability_config: {type: list}
  monitoring_config.component_config.enable_components:
    moveTo: monitoringConfig.enableComponents
    unordered: true
    onRemove: keep
  monitoring_config.managed_prometheus_config: {name: managedPrometheus}
  network: {ref: {kind: ComputeNetwork}}
  network_config.datapath_provider: {moveTo: datapathProvider}
  network_config.default_enable_private_nodes: {moveTo: privateClusterConfig.enablePrivateNodes}
  network_config.default_snat_status: {moveTo: defaultSnatStatus}
  network_config.disable_l4_lb_firewall_reconciliation: {moveTo: disableL4LbFirewallReconciliation}
  network_config.dns_config: {moveTo: dnsConfig}
  network_config.enable_cilium_clusterwide_network_policy: {moveTo: enableCiliumClusterwideNetworkPolicy}
  network_config.enable_fqdn_network_policy: {moveTo: enableFqdnNetworkPolicy}
  network_config.enable_intra_node_visibility: {moveTo: enableIntranodeVisibility}
  network_config.enable_l4ilb_subsetting: {moveTo: enableL4IlbSubsetting}
  network_config.enable_multi_networking: {moveTo: enableMultiNetworking}
  network_config.gateway_api_config: {moveTo: gatewayApiConfig}
  network_config.in_transit_encryption_config: {moveTo: inTransitEncryptionConfig}
  network_config.private_ipv6_google_access: {moveTo: privateIpv6GoogleAccess}
  network_config.service_external_ips_config: {moveTo: serviceExternalIpsConfig}
  node_config.logging_config.variant_config.variant: {moveTo: nodeConfig.loggingVariant}
  node_config.resource_manager_tags.tags: {moveTo: nodeConfig.resourceManagerTags}
  node_pool_auto_config.network_tags.tags: {unordered: true}
  node_pool_auto_config.resource_manager_tags.tags: {moveTo: nodePoolAutoConfig.resourceManagerTags}
  node_pool_defaults.node_config_defaults.logging_config.variant_config.variant:
    moveTo: nodePoolDefaults.nodeConfigDefaults.loggingVariant
  notification_config.pubsub.filter.event_type: {unordered: true}
  # UNSPECIFIED leaves the channel.
  release_channel.channel: {onRemove: reset}
  resource_usage_export_config.consumption_metering_config: {createDefault: {enabled: true}}
  resource_usage_export_config.consumption_metering_config.enabled:
    moveTo: resourceUsageExportConfig.enableResourceConsumptionMetering
  shielded_nodes.enabled: {moveTo: enableShieldedNodes}
  subnetwork: {ref: {kind: ComputeSubnetwork}}
status:
  control_plane_endpoints_config: {moveTo: observedState.controlPlaneEndpointsConfig}
  current_master_version: {name: masterVersion}
  label_fingerprint: {}
  master_auth: {moveTo: observedState.masterAuth}
  private_cluster_config: {moveTo: observedState.privateClusterConfig}
extraFields:
  spec.clusterAutoscaling.autoProvisioningDefaults.management.upgradeOptions.autoUpgradeStartTime:
    &output {ignored: the service sets it}
  spec.clusterAutoscaling.autoProvisioningDefaults.management.upgradeOptions.description: *output
  spec.maintenancePolicy.dailyMaintenanceWindow.duration: *output
  spec.masterAuth.clientCertificate: *output
  spec.masterAuth.clientKey: *output
  spec.masterAuth.clusterCaCertificate: *output
  spec.privateClusterConfig.peeringName: *output
  spec.privateClusterConfig.privateEndpoint: *output
  spec.privateClusterConfig.publicEndpoint: *output
  status.operation: {}
methods:
  # The service takes one change in a call. A field with no route is immutable.
  routes:
    # The master goes first, since a setting or a node version may need a newer one.
    - name: UpdateCluster
      fields: [initial_cluster_version]
      request: {update.desired_master_version: {field: initial_cluster_version}}
    - name: DeleteNodePool
      fields: [remove_default_node_pool]
      request: {name: &defaultPool {text: "{parent}/clusters/{id}/nodePools/default-pool"}}
    - name: UpdateCluster
      fields: [release_channel]
      request: {update.desired_release_channel: {field: release_channel}}
    - name: UpdateCluster
      fields: [control_plane_endpoints_config]
      request: {update.desired_control_plane_endpoints_config: {field: control_plane_endpoints_config}}
    - name: UpdateCluster
      fields: [network_config.default_enable_private_nodes]
      request: {update.desired_default_enable_private_nodes: {field: network_config.default_enable_private_nodes}}
    - name: UpdateCluster
      fields: [workload_identity_config]
      request: {update.desired_workload_identity_config: {field: workload_identity_config}}
    - {name: UpdateCluster, fields: [addons_config], request: {update.desired_addons_config: {field: addons_config}}}
    - {name: SetNetworkPolicy, fields: [network_policy]}
    # The service refuses either without the other.
    - name: UpdateCluster
      fields: [logging_service, monitoring_service]
      request:
        update.desired_logging_service: {field: logging_service}
        update.desired_monitoring_service: {field: monitoring_service}
    - {name: UpdateCluster, fields: [autoscaling], request: {update.desired_cluster_autoscaling: {field: autoscaling}}}
    - name: UpdateCluster
      fields: [anonymous_authentication_config]
      request: {update.desired_anonymous_authentication_config: {field: anonymous_authentication_config}}
    - name: UpdateCluster
      fields: [authenticator_groups_config]
      request: {update.desired_authenticator_groups_config: {field: authenticator_groups_config}}
    - name: UpdateCluster
      fields: [binary_authorization]
      request: {update.desired_binary_authorization: {field: binary_authorization}}
    - name: UpdateCluster
      fields: [cluster_telemetry]
      request: {update.desired_cluster_telemetry: {field: cluster_telemetry}}
    - name: UpdateCluster
      fields: [compliance_posture_config]
      request: {update.desired_compliance_posture_config: {field: compliance_posture_config}}
    - name: UpdateCluster
      fields: [control_plane_egress]
      request: {update.desired_control_plane_egress: {field: control_plane_egress}}
    - name: UpdateCluster
      fields: [cost_management_config]
      request: {update.desired_cost_management_config: {field: cost_management_config}}
    - name: UpdateCluster
      fields: [database_encryption]
      request: {update.desired_database_encryption: {field: database_encryption}}
    - {name: UpdateCluster, fields: [fleet], request: {update.desired_fleet: {field: fleet}}}
    - name: UpdateCluster
      fields: [identity_service_config]
      request: {update.desired_identity_service_config: {field: identity_service_config}}
    - {name: UpdateCluster, fields: [locations], request: {update.desired_locations: {field: locations}}}
    - {name: UpdateCluster, fields: [logging_config], request: {update.desired_logging_config: {field: logging_config}}}
    - name: UpdateCluster
      fields: [managed_machine_learning_diagnostics_config]
      request: {update.desired_managed_machine_learning_diagnostics_config: {field: managed_machine_learning_diagnostics_config}}
    - name: UpdateCluster
      fields: [managed_opentelemetry_config]
      request: {update.desired_managed_opentelemetry_config: {field: managed_opentelemetry_config}}
    - name: UpdateCluster
      fields: [mesh_certificates]
      request: {update.desired_mesh_certificates: {field: mesh_certificates}}
    - name: UpdateCluster
      fields: [monitoring_config]
      request: {update.desired_monitoring_config: {field: monitoring_config}}
    - name: UpdateCluster
      fields: [node_creation_config]
      request: {update.desired_node_creation_config: {field: node_creation_config}}
    - name: UpdateCluster
      fields: [node_pool_upgrade_concurrency_config]
      request: {update.desired_node_pool_upgrade_concurrency_config: {field: node_pool_upgrade_concurrency_config}}
    - name: UpdateCluster
      fields: [notification_config]
      request: {update.desired_notification_config: {field: notification_config}}
    - name: UpdateCluster
      fields: [pod_autoscaling]
      request: {update.desired_pod_autoscaling: {field: pod_autoscaling}}
    - name: UpdateCluster
      fields: [pod_security_policy_config]
      request: {update.desired_pod_security_policy_config: {field: pod_security_policy_config}}
    - {name: UpdateCluster, fields: [protect_config], request: {update.desired_protect_config: {field: protect_config}}}
    - name: UpdateCluster
      fields: [rbac_binding_config]
      request: {update.desired_rbac_binding_config: {field: rbac_binding_config}}
    - name: UpdateCluster
      fields: [resource_usage_export_config]
      request: {update.desired_resource_usage_export_config: {field: resource_usage_export_config}}
    - name: UpdateCluster
      fields: [rollback_safe_upgrade]
      request: {update.desired_rollback_safe_upgrade: {field: rollback_safe_upgrade}}
    - name: UpdateCluster
      fields: [schedule_upgrade_config]
      request: {update.desired_schedule_upgrade_config: {field: schedule_upgrade_config}}
    - name: UpdateCluster
      fields: [secret_manager_config]
      request: {update.desired_secret_manager_config: {field: secret_manager_config}}
    - name: UpdateCluster
      fields: [secret_sync_config]
      request: {update.desired_secret_sync_config: {field: secret_sync_config}}
    - name: UpdateCluster
      fields: [security_posture_config]
      request: {update.desired_security_posture_config: {field: security_posture_config}}
    - {name: UpdateCluster, fields: [shielded_nodes], request: {update.desired_shielded_nodes: {field: shielded_nodes}}}
    - name: UpdateCluster
      fields: [user_managed_keys_config]
      request: {update.desired_user_managed_keys_config: {field: user_managed_keys_config}}
    - name: UpdateCluster
      fields: [vertical_pod_autoscaling]
      request: {update.desired_vertical_pod_autoscaling: {field: vertical_pod_autoscaling}}
    - name: UpdateCluster
      fields: [workload_alts_config]
      request: {update.desired_workload_alts_config: {field: workload_alts_config}}
    - name: UpdateCluster
      fields: [workload_certificates]
      request: {update.desired_workload_certificates: {field: workload_certificates}}
    - name: UpdateCluster
      fields: [autopilot.cluster_policy_config]
      request: {update.desired_autopilot_cluster_policy_config: {field: autopilot.cluster_policy_config}}
    - name: UpdateCluster
      fields: [autopilot.privileged_admission_config]
      request: {update.desired_privileged_admission_config: {field: autopilot.privileged_admission_config}}
    - name: UpdateCluster
      fields: [autopilot.workload_policy_config]
      request: {update.desired_autopilot_workload_policy_config: {field: autopilot.workload_policy_config}}
    - name: UpdateCluster
      fields: [enable_k8s_beta_apis]
      request: {update.desired_k8s_beta_apis: {field: enable_k8s_beta_apis}}
    - name: UpdateCluster
      fields: [gke_auto_upgrade_config]
      request: {update.gke_auto_upgrade_config: {field: gke_auto_upgrade_config}}
    - name: UpdateCluster
      fields: [ip_allocation_policy.additional_ip_ranges_configs]
      request: {update.desired_additional_ip_ranges_config.additional_ip_ranges_configs: {field: ip_allocation_policy.additional_ip_ranges_configs}}
    - name: UpdateCluster
      fields: [ip_allocation_policy.additional_pod_ranges_config]
      request: {update.additional_pod_ranges_config: {field: ip_allocation_policy.additional_pod_ranges_config}}
    - name: UpdateCluster
      fields: [ip_allocation_policy.auto_ipam_config]
      request: {update.desired_auto_ipam_config: {field: ip_allocation_policy.auto_ipam_config}}
    - name: UpdateCluster
      fields: [ip_allocation_policy.network_tier_config]
      request: {update.desired_network_tier_config: {field: ip_allocation_policy.network_tier_config}}
    - name: UpdateCluster
      fields: [ip_allocation_policy.stack_type]
      request: {update.desired_stack_type: {field: ip_allocation_policy.stack_type}}
    - name: UpdateCluster
      fields: [network_config.default_snat_status]
      request: {update.desired_default_snat_status: {field: network_config.default_snat_status}}
    - name: UpdateCluster
      fields: [network_config.disable_l4_lb_firewall_reconciliation]
      request: {update.desired_disable_l4_lb_firewall_reconciliation: {field: network_config.disable_l4_lb_firewall_reconciliation}}
    - name: UpdateCluster
      fields: [network_config.dns_config]
      request: {update.desired_dns_config: {field: network_config.dns_config}}
    - name: UpdateCluster
      fields: [network_config.enable_cilium_clusterwide_network_policy]
      request: {update.desired_enable_cilium_clusterwide_network_policy: {field: network_config.enable_cilium_clusterwide_network_policy}}
    - name: UpdateCluster
      fields: [network_config.enable_fqdn_network_policy]
      request: {update.desired_enable_fqdn_network_policy: {field: network_config.enable_fqdn_network_policy}}
    - name: UpdateCluster
      fields: [network_config.gateway_api_config]
      request: {update.desired_gateway_api_config: {field: network_config.gateway_api_config}}
    - name: UpdateCluster
      fields: [network_config.in_transit_encryption_config]
      request: {update.desired_in_transit_encryption_config: {field: network_config.in_transit_encryption_config}}
    - name: UpdateCluster
      fields: [network_config.network_performance_config]
      request: {update.desired_network_performance_config: {field: network_config.network_performance_config}}
    - name: UpdateCluster
      fields: [network_config.private_ipv6_google_access]
      request: {update.desired_private_ipv6_google_access: {field: network_config.private_ipv6_google_access}}
    - name: UpdateCluster
      fields: [network_config.service_external_ips_config]
      request: {update.desired_service_external_ips_config: {field: network_config.service_external_ips_config}}
    - name: UpdateCluster
      fields: [network_config.enable_intra_node_visibility]
      request: {update.desired_intra_node_visibility_config.enabled: {field: network_config.enable_intra_node_visibility}}
    - name: UpdateCluster
      fields: [network_config.enable_l4ilb_subsetting]
      request: {update.desired_l4ilb_subsetting_config.enabled: {field: network_config.enable_l4ilb_subsetting}}
    - name: UpdateCluster
      fields: [node_pool_auto_config.network_tags]
      request: {update.desired_node_pool_auto_config_network_tags: {field: node_pool_auto_config.network_tags}}
    - name: UpdateCluster
      fields: [node_pool_auto_config.node_kubelet_config]
      request: {update.desired_node_pool_auto_config_kubelet_config: {field: node_pool_auto_config.node_kubelet_config}}
    - name: UpdateCluster
      fields: [node_pool_auto_config.resource_manager_tags]
      request: {update.desired_node_pool_auto_config_resource_manager_tags: {field: node_pool_auto_config.resource_manager_tags}}
    - name: UpdateCluster
      fields: [node_pool_defaults.node_config_defaults.containerd_config]
      request: {update.desired_containerd_config: {field: node_pool_defaults.node_config_defaults.containerd_config}}
    - name: UpdateCluster
      fields: [node_pool_defaults.node_config_defaults.gcfs_config]
      request: {update.desired_gcfs_config: {field: node_pool_defaults.node_config_defaults.gcfs_config}}
    - name: UpdateCluster
      fields: [node_pool_defaults.node_config_defaults.host_maintenance_policy]
      request: {update.desired_host_maintenance_policy: {field: node_pool_defaults.node_config_defaults.host_maintenance_policy}}
    - name: UpdateCluster
      fields: [node_pool_defaults.node_config_defaults.logging_config]
      request: {update.desired_node_pool_logging_config: {field: node_pool_defaults.node_config_defaults.logging_config}}
    - name: UpdateCluster
      fields: [node_pool_defaults.node_config_defaults.node_kubelet_config]
      request: {update.desired_node_kubelet_config: {field: node_pool_defaults.node_config_defaults.node_kubelet_config}}
    - {name: SetLegacyAbac, fields: [legacy_abac.enabled], request: {enabled: {field: legacy_abac.enabled}}}
    # The proto requires the three fields that `name` has replaced.
    - name: SetMaintenancePolicy
      fields: [maintenance_policy]
      request: {project_id: {value: ""}, zone: {value: ""}, cluster_id: {value: ""}}
    - {name: SetLabels, fields: [resource_labels]}
    # These belong to the default pool, which must not get the cluster's fields of the same names.
    - name: UpdateNodePool
      fields: [current_node_version]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        node_version: {field: current_node_version}}
    - name: UpdateNodePool
      fields: [node_config.containerd_config]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        containerd_config: {field: node_config.containerd_config}}
    - name: UpdateNodePool
      fields: [node_config.fast_socket]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        fast_socket: {field: node_config.fast_socket}}
    - name: UpdateNodePool
      fields: [node_config.image_type]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        image_type: {field: node_config.image_type}}
    - name: UpdateNodePool
      fields: [node_config.kubelet_config]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        kubelet_config: {field: node_config.kubelet_config}}
    - name: UpdateNodePool
      fields: [node_config.labels]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        labels.labels: {field: node_config.labels}}
    - name: UpdateNodePool
      fields: [node_config.linux_node_config]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        linux_node_config: {field: node_config.linux_node_config}}
    - name: UpdateNodePool
      fields: [node_config.logging_config]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        logging_config: {field: node_config.logging_config}}
    - name: UpdateNodePool
      fields: [node_config.resource_labels]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        resource_labels.labels: {field: node_config.resource_labels}}
    - name: UpdateNodePool
      fields: [node_config.resource_manager_tags]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        resource_manager_tags: {field: node_config.resource_manager_tags}}
    - name: UpdateNodePool
      fields: [node_config.tags]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        tags.tags: {field: node_config.tags}}
    - name: UpdateNodePool
      fields: [node_config.taints]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        taints.taints: {field: node_config.taints}}
    - name: UpdateNodePool
      fields: [node_config.windows_node_config]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        windows_node_config: {field: node_config.windows_node_config}}
    - name: UpdateNodePool
      fields: [node_config.workload_metadata_config]
      request: {name: *defaultPool, etag: none, locations: none, confidential_nodes: none,
        workload_metadata_config: {field: node_config.workload_metadata_config}}
