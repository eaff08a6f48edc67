kind: ComposerEnvironment
message: google.cloud.orchestration.airflow.service.v1.Environment
crd:
  optional: [config.maintenanceWindow.endTime, config.maintenanceWindow.recurrence, config.maintenanceWindow.startTime]
  otherVersions: [v1alpha1]
  version: v1beta1
acronyms: [BYOID, CIDR, GB, GCS, IP, IPs, IPv4, SQL, URI]
mask:
  oneAtATime: true
  descend: [config, config.software_config, config.database_config, config.web_server_config, config.recovery_config]
fields:
  config.encryption_config.kms_key_name: {ref: {kind: KMSCryptoKey}}
  config.node_config.composer_network_attachment: {ref: {kind: ComputeNetworkAttachment}}
  config.node_config.ip_allocation_policy.cluster_ipv4_cidr_block: {name: clusterIPV4CIDRBlock}
  config.node_config.ip_allocation_policy.services_ipv4_cidr_block: {name: servicesIPV4CIDRBlock}
  config.node_config.network: {ref: {kind: ComputeNetwork}}
  config.node_config.service_account: {ref: {kind: IAMServiceAccount}, immutable: true}
  config.node_config.subnetwork: {ref: {kind: ComputeSubnetwork}}
  config.private_environment_config.cloud_composer_connection_subnetwork: {ref: {kind: ComputeSubnetwork}}
  config.private_environment_config.private_cluster_config.master_ipv4_cidr_block: {name: masterIPV4CIDRBlock}
  config.workloads_config.dag_processor.cpu: {type: string}
  config.workloads_config.dag_processor.memory_gb: {type: string}
  config.workloads_config.dag_processor.storage_gb: {type: string}
  config.workloads_config.scheduler.cpu: {type: string}
  config.workloads_config.scheduler.memory_gb: {type: string}
  config.workloads_config.scheduler.storage_gb: {type: string}
  config.workloads_config.triggerer.cpu: {type: string}
  config.workloads_config.triggerer.memory_gb: {type: string}
  config.workloads_config.web_server.cpu: {type: string}
  config.workloads_config.web_server.memory_gb: {type: string}
  config.workloads_config.web_server.storage_gb: {type: string}
  config.workloads_config.worker.cpu: {type: string}
  config.workloads_config.worker.memory_gb: {type: string}
  config.workloads_config.worker.storage_gb: {type: string}
  labels: {}
  storage_config.bucket: {ref: {kind: StorageBucket}}
  config.software_config.image_version: {alias: true}
  config.software_config.python_version: {immutable: true}
  config.database_config.zone: {immutable: true}
  config.encryption_config: {immutable: true}
  config.node_config.composer_internal_ipv4_cidr_block: {immutable: true}
  config.node_config.disk_size_gb: {immutable: true}
  config.node_config.oauth_scopes: {immutable: true, unordered: true}
  config.node_config.tags: {immutable: true, unordered: true}
  config.node_config.location: {resourceName: true}
  config.node_config.machine_type: {resourceName: true}
status:
  config.private_environment_config.private_cluster_config.master_ipv4_reserved_range: {name: masterIPV4ReservedRange}
  state: {}
