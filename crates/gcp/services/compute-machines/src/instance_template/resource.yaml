# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeInstanceTemplate
message: google.cloud.compute.v1.InstanceTemplate
presets: [selfLinked]
identity: {patterns: ["projects/{project}/global/instanceTemplates/{instance_template}"]}
labels: {field: properties.labels}
fields:
  CustomerEncryptionKey.kms_key_service_account: {ref: {kind: IAMServiceAccount}}
  properties.advanced_machine_features: {moveTo: advancedMachineFeatures}
  properties.can_ip_forward: {moveTo: canIpForward}
  properties.confidential_instance_config: {moveTo: confidentialInstanceConfig}
  properties.description: {moveTo: instanceDescription}
  properties.disks: {moveTo: disk}
  properties.disks.auto_delete: {createDefault: true}
  properties.disks.disk_encryption_key.kms_key_name: {ref: {kind: KMSCryptoKey}}
  properties.disks.disk_size_gb: {omit: internal, because: a new disk takes its size among its parameters}
  properties.disks.initialize_params.disk_name: {moveTo: disk.diskName}
  properties.disks.initialize_params.disk_size_gb: {moveTo: disk.diskSizeGb}
  properties.disks.initialize_params.disk_type: {moveTo: disk.diskType}
  properties.disks.initialize_params.labels: {moveTo: disk.labels}
  properties.disks.initialize_params.provisioned_iops: {moveTo: disk.provisionedIops}
  properties.disks.initialize_params.resource_policies:
    moveTo: disk.resourcePolicies
    ref: {kind: ComputeResourcePolicy, format: "{id}"}
  properties.disks.initialize_params.source_image: {moveTo: disk.sourceImageRef, ref: {kind: ComputeImage}}
  properties.disks.initialize_params.source_image_encryption_key: {moveTo: disk.sourceImageEncryptionKey}
  properties.disks.initialize_params.source_image_encryption_key.kms_key_name:
    name: kmsKeySelfLinkRef
    ref: {kind: KMSCryptoKey}
  properties.disks.initialize_params.source_snapshot: {moveTo: disk.sourceSnapshotRef, ref: {kind: ComputeSnapshot}}
  properties.disks.initialize_params.source_snapshot_encryption_key: {moveTo: disk.sourceSnapshotEncryptionKey}
  properties.disks.initialize_params.source_snapshot_encryption_key.kms_key_name:
    name: kmsKeySelfLinkRef
    ref: {kind: KMSCryptoKey}
  properties.disks.source: {name: sourceDiskRef, ref: {kind: ComputeDisk, format: "{id}"}}
  properties.guest_accelerators: {moveTo: guestAccelerator}
  properties.guest_accelerators.accelerator_count: {name: count}
  properties.guest_accelerators.accelerator_type: {name: type}
  properties.machine_type: {moveTo: machineType}
  properties.metadata.fingerprint: {omit: internal, because: it goes back as it was read}
  properties.metadata.items: {moveTo: metadata, listKey: [key]}
  properties.min_cpu_platform: {moveTo: minCpuPlatform}
  properties.network_interfaces: {moveTo: networkInterface}
  properties.network_interfaces.access_configs: {name: accessConfig}
  properties.network_interfaces.access_configs.nat_i_p: {name: natIpRef, ref: {kind: ComputeAddress}}
  properties.network_interfaces.alias_ip_ranges: {name: aliasIpRange}
  properties.network_interfaces.ipv6_access_configs: {name: ipv6AccessConfig}
  properties.network_interfaces.ipv6_access_configs.external_ipv6_prefix_length: {type: string}
  properties.network_interfaces.network: {ref: {kind: ComputeNetwork}}
  properties.network_interfaces.network_i_p: {name: networkIp}
  properties.network_interfaces.subnetwork: {ref: {kind: ComputeSubnetwork, expand: "{subnetwork}"}}
  properties.network_performance_config: {moveTo: networkPerformanceConfig}
  properties.reservation_affinity: {moveTo: reservationAffinity}
  properties.reservation_affinity.consume_reservation_type: {name: type}
  properties.reservation_affinity.key: {moveTo: reservationAffinity.specificReservation.key}
  properties.reservation_affinity.values: {moveTo: reservationAffinity.specificReservation.values}
  properties.resource_policies: {moveTo: resourcePolicies, ref: {kind: ComputeResourcePolicy, format: "{id}"}}
  properties.scheduling: {moveTo: scheduling}
  properties.scheduling.local_ssd_recovery_timeout: {type: list}
  properties.scheduling.node_affinities: {name: nodeAffinityRules}
  properties.service_accounts: {moveTo: serviceAccount, type: single}
  properties.service_accounts.email: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}, createDefault: default}
  properties.service_accounts.scopes: {unordered: true}
  properties.shielded_instance_config: {moveTo: shieldedInstanceConfig}
  properties.tags.fingerprint: {omit: internal, because: it goes back as it was read}
  properties.tags.items: {moveTo: tags, unordered: true}
extraFields:
  spec.enableDisplay: {type: boolean, unsupported: only the beta API has it}
  spec.metadataStartupScript: {description: The value of the metadata key startup-script.}
  spec.namePrefix: {unsupported: give resourceID}
  spec.networkInterface.ipv6AccessType: {ignored: the service sets it}
  spec.networkInterface.name: {ignored: the service sets it}
  spec.networkInterface.subnetworkProject: {description: The project of a subnetwork that is given by its id alone.}
  spec.region: {description: The region of a subnetwork that is given by its id alone.}
  spec.scheduling.maintenanceInterval: {unsupported: only the beta API has it}
  spec.scheduling.nodeAffinities: {type: [{value: json}], description: "Each value has a key, an operator and values."}
  status.metadataFingerprint: {}
  status.selfLinkUnique: {}
  status.tagsFingerprint: {}
