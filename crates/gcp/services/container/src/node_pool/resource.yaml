# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ContainerNodePool
message: google.container.v1beta1.NodePool
acronyms: [KMS]
identity:
  patterns: ["projects/{project}/locations/{location}/clusters/{cluster}/nodePools/{node_pool}"]
  variables: {location: {}}
addedFields:
  node_count: {description: "The number of nodes in each zone. It is sent when it changes, unless the pool scales itself."}
health:
  states: {RUNNING_WITH_ERROR: Degraded}
fields:
  node_count: {type: integer, sentOnlyOnEdit: true}
  autoscaling: {excludes: [node_count], onRemove: reset}
  autoscaling.enabled: {omit: internal, because: the pool scales itself while the spec has `autoscaling`}
  # The limits are by zone or in total, and the service refuses both.
  autoscaling.max_node_count: &limit {onRemove: reset}
  autoscaling.min_node_count: *limit
  autoscaling.total_max_node_count: *limit
  autoscaling.total_min_node_count: *limit
  config: {name: nodeConfig}
  config.logging_config.variant_config.variant: {moveTo: nodeConfig.loggingVariant}
  config.resource_manager_tags.tags: {moveTo: nodeConfig.resourceManagerTags}
  # Both are on unless the message is sent, and a flag that is left out of that reads as false.
  management.auto_repair: {createDefault: true}
  management.auto_upgrade: {createDefault: true}
  max_pods_constraint.max_pods_per_node: {moveTo: maxPodsPerNode}
  network_config.additional_node_network_configs.network: {ref: {kind: ComputeNetwork, format: "{id}"}}
  network_config.additional_node_network_configs.subnetwork: {ref: {kind: ComputeSubnetwork, format: "{id}"}}
  network_config.additional_pod_network_configs.max_pods_per_node: {unwrap: max_pods_per_node}
  network_config.additional_pod_network_configs.subnetwork: {ref: {kind: ComputeSubnetwork, format: "{id}"}}
  placement_policy.policy_name: {name: policyNameRef, ref: {kind: ComputeResourcePolicy, format: "{id}"}}
  version:
    alias: true
    description: The version of the nodes. While the pool upgrades itself, a newer one is left as it is.
status:
  config.taints: {moveTo: observedState.nodeConfig.taint}
  instance_group_urls: {moveTo: instanceGroupUrls}
  version: {}
extraFields:
  spec.namePrefix: {unsupported: a name that changes with each create cannot be found again; use resourceID}
  status.managedInstanceGroupUrls: {type: [string]}
  status.operation: {}
methods:
  create: {request: {zone: none}}
  # The service takes one change in a call. A field with no route is immutable.
  routes:
    # The size and the settings of an upgrade go before the changes that replace nodes.
    - name: UpdateCluster
      fields: [autoscaling]
      request:
        name: parent
        update.desired_node_pool_id: id
        update.desired_node_pool_autoscaling: {field: autoscaling}
    - {name: SetNodePoolSize, fields: [node_count], request: {node_count: {spec: nodeCount}}}
    - {name: SetNodePoolManagement, fields: [management]}
    - {name: UpdateNodePool, fields: [upgrade_settings]}
    - {name: UpdateNodePool, fields: [node_drain_config]}
    - {name: UpdateNodePool, fields: [locations]}
    - {name: UpdateNodePool, fields: [queued_provisioning]}
    - {name: UpdateNodePool, fields: [version], request: {node_version: {field: version}}}
    - name: UpdateNodePool
      fields: [config.containerd_config]
      request: {containerd_config: {field: config.containerd_config}}
    - {name: UpdateNodePool, fields: [config.fast_socket], request: {fast_socket: {field: config.fast_socket}}}
    - {name: UpdateNodePool, fields: [config.image_type], request: {image_type: {field: config.image_type}}}
    - {name: UpdateNodePool, fields: [config.kubelet_config], request: {kubelet_config: {field: config.kubelet_config}}}
    - {name: UpdateNodePool, fields: [config.labels], request: {labels.labels: {field: config.labels}}}
    - name: UpdateNodePool
      fields: [config.linux_node_config]
      request: {linux_node_config: {field: config.linux_node_config}}
    - {name: UpdateNodePool, fields: [config.logging_config], request: {logging_config: {field: config.logging_config}}}
    - name: UpdateNodePool
      fields: [config.resource_labels]
      request: {resource_labels.labels: {field: config.resource_labels}}
    - name: UpdateNodePool
      fields: [config.resource_manager_tags]
      request: {resource_manager_tags: {field: config.resource_manager_tags}}
    - {name: UpdateNodePool, fields: [config.tags], request: {tags.tags: {field: config.tags}}}
    - {name: UpdateNodePool, fields: [config.taints], request: {taints.taints: {field: config.taints}}}
    - name: UpdateNodePool
      fields: [config.windows_node_config]
      request: {windows_node_config: {field: config.windows_node_config}}
    - name: UpdateNodePool
      fields: [config.workload_metadata_config]
      request: {workload_metadata_config: {field: config.workload_metadata_config}}
    - name: UpdateNodePool
      fields: [network_config.enable_private_nodes]
      request: {node_network_config.enable_private_nodes: {field: network_config.enable_private_nodes}}
    - name: UpdateNodePool
      fields: [network_config.network_performance_config]
      request: {node_network_config.network_performance_config: {field: network_config.network_performance_config}}
