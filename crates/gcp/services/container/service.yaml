# yaml-language-server: $schema=../../.krmgen/service.schema.json
# See journals/container.md.
defaults:
  crd: {version: v1beta1}
  identity: {id: client, fields: {name: id}}
  # An update that leaves a message out changes nothing, and an empty one would turn a protection off.
  onRemoveMessage: keep
  busy:
    - {code: FAILED_PRECONDITION, message: incompatible operation}
    - {code: FAILED_PRECONDITION, message: try again once it is done}
  fields:
    conditions: {outputOnly: true}
    # A resize changes what a read shows.
    initial_node_count: {immutable: true, unreadable: true}
    locations: {name: nodeLocations, unordered: true, onRemove: keep}
    # A range may give only its size, as in `/20`, and a read has the one that the service picked.
    cluster_ipv4_cidr: &range {immutable: true, unreadable: true}
    IPAllocationPolicy.cluster_ipv4_cidr_block: *range
    IPAllocationPolicy.node_ipv4_cidr_block: *range
    IPAllocationPolicy.services_ipv4_cidr_block: *range
    IPAllocationPolicy.tpu_ipv4_cidr_block: *range
    NodeNetworkConfig.pod_ipv4_cidr_block: *range
    AcceleratorConfig.accelerator_count: {name: count}
    AcceleratorConfig.accelerator_type: {name: type}
    ContainerdConfig.PrivateRegistryAccessConfig.CertificateAuthorityDomainConfig.GCPSecretManagerCertificateConfig.secret_uri:
      &certificate {name: secretRef, ref: {kind: SecretManagerSecretVersion}}
    ContainerdConfig.RegistryHostConfig.CertificateConfig.gcp_secret_manager_secret_uri: *certificate
    LinuxNodeConfig.SwapConfig.boot_disk_profile: &reset {onRemove: reset}
    LinuxNodeConfig.SwapConfig.dedicated_local_ssd_profile: *reset
    LinuxNodeConfig.SwapConfig.encryption_config: *reset
    LinuxNodeConfig.SwapConfig.ephemeral_local_ssd_profile: *reset
    NodeConfig.accelerators: {name: guestAccelerator}
    NodeConfig.boot_disk_kms_key: {name: bootDiskKMSCryptoKeyRef, ref: {kind: KMSCryptoKey}}
    NodeConfig.labels: {serviceKeys: ["cloud.google.com/*", "sandbox.gke.io/*"]}
    NodeConfig.metadata: {serviceKeys: [disable-legacy-endpoints]}
    NodeConfig.node_group: {ref: {kind: ComputeNodeGroup, format: "{id}"}}
    NodeConfig.oauth_scopes: &scopes
      serviceMembers: ["https://www.googleapis.com/auth/logging.write", "https://www.googleapis.com/auth/monitoring"]
      onRemove: keep
    AutoprovisioningNodePoolDefaults.oauth_scopes: *scopes
    NodeConfig.resource_labels: {serviceKeys: ["goog-*"]}
    NodeConfig.service_account: {ref: {kind: IAMServiceAccount}}
    NodeConfig.tags: {unordered: true}
    NodeConfig.taints:
      name: taint
      listKey: [key, effect]
      serviceMembers:
        - cloud.google.com/*
        - google.com/tpu
        - kubernetes.io/arch
        - node.kubernetes.io/os
        - nvidia.com/gpu
        - sandbox.gke.io/runtime
    NodePool.UpgradeSettings.blue_green_settings: {excludes: [max_surge, max_unavailable], onRemove: reset}
    PodCIDROverprovisionConfig.disable: {name: disabled}
    # It is on unless the message is sent, and a flag that is left out of that reads as false.
    ShieldedInstanceConfig.enable_integrity_monitoring: {createDefault: true}
    SoleTenantConfig.node_affinities: {name: nodeAffinity}
    WorkloadMetadataConfig.mode: {excludes: [node_metadata]}
    WorkloadMetadataConfig.node_metadata: {excludes: [mode]}
