# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeInstance
message: google.cloud.compute.v1.Instance
presets: [selfLinked]
identity: {variables: {zone: {required: false}}}
addedFields:
  boot_disk: {type: {message: AttachedDisk}, description: The disk that the instance starts from.}
  attached_disks: {type: {messages: AttachedDisk}, description: Further disks that exist already.}
  scratch_disks:
    type: {messages: AllocationSpecificSKUAllocationAllocatedInstancePropertiesReservedDisk}
    description: Local SSDs.
  first_disks: {type: {messages: AttachedDisk}}
methods:
  create:
    request: {source_instance_template: {spec: instanceTemplateRef}, instance_resource.disks: {field: first_disks}}
  update: {request: {most_disruptive_allowed_action: {value: REFRESH}}}
  routes:
    - {fields: [status], name: Stop, sets: TERMINATED, first: true}
    - {fields: [attached_disks], name: DetachDisk, request: {device_name: {removed: attached_disks}}}
    - {fields: [attached_disks], name: AttachDisk, request: {attached_disk_resource: {added: attached_disks}}}
    - fields: [service_accounts, advanced_machine_features]
      name: Update
      request: {most_disruptive_allowed_action: {value: REFRESH}}
    - {fields: [status], name: Start, sets: RUNNING}
    - {fields: [status], name: Start, sets: ""}
  stopFor:
    annotation: allow-stopping-for-update
    state: status
    stopped: TERMINATED
    fields:
      - advanced_machine_features
      - display_device
      - guest_accelerators
      - machine_type
      - min_cpu_platform
      - scheduling.node_affinities
      - service_accounts
      - shielded_instance_config
mockValues: {status: RUNNING}
fields:
  attached_disks: {name: attachedDisk, listKey: [source], unreadable: false}
  attached_disks.disk_encryption_key: {sentOnlyOnEdit: true}
  attached_disks.disk_encryption_key.kms_key_name: {moveTo: attachedDisk.kmsKeyRef, ref: {kind: KMSCryptoKey}}
  attached_disks.disk_encryption_key.raw_key: {moveTo: attachedDisk.diskEncryptionKeyRaw, secret: true}
  attached_disks.disk_encryption_key.sha256: {moveTo: attachedDisk.diskEncryptionKeySha256, serviceAssigned: true}
  attached_disks.force_attach: {sentOnlyOnEdit: true}
  attached_disks.initialize_params: {sentOnlyOnEdit: true}
  attached_disks.source: {name: sourceDiskRef, ref: {kind: ComputeDisk}}
  boot_disk: {immutable: true, unreadable: false}
  boot_disk.disk_encryption_key: {sentOnlyOnEdit: true}
  boot_disk.disk_encryption_key.kms_key_name: {moveTo: bootDisk.kmsKeyRef, ref: {kind: KMSCryptoKey}}
  boot_disk.disk_encryption_key.raw_key: {moveTo: bootDisk.diskEncryptionKeyRaw, secret: true}
  boot_disk.disk_encryption_key.sha256: {moveTo: bootDisk.diskEncryptionKeySha256, serviceAssigned: true}
  boot_disk.initialize_params.disk_size_gb: {name: size}
  boot_disk.initialize_params.disk_type: {name: type, expand: "projects/{project}/zones/{zone}/diskTypes/{type}"}
  boot_disk.initialize_params.labels: {schemaless: true}
  boot_disk.initialize_params.resource_manager_tags: {schemaless: true}
  boot_disk.initialize_params.source_image: {ref: {kind: ComputeImage}}
  boot_disk.source: {name: sourceDiskRef, ref: {kind: ComputeDisk}}
  confidential_instance_config: {immutable: true}
  description: {immutable: true}
  disks: {omit: internal, because: "it is split into bootDisk, attachedDisk and scratchDisk"}
  display_device.enable_display: {moveTo: enableDisplay}
  first_disks: {omit: internal, immutable: true, because: a hook gathers them for the create}
  guest_accelerators: {name: guestAccelerator}
  guest_accelerators.accelerator_count: {name: count}
  guest_accelerators.accelerator_type: {name: type, expand: "projects/{project}/zones/{zone}/acceleratorTypes/{type}"}
  hostname: {immutable: true}
  machine_type: {expand: "projects/{project}/zones/{zone}/machineTypes/{type}"}
  metadata.fingerprint: {omit: internal, because: it goes back as it was read}
  metadata.items: {moveTo: metadata, listKey: [key]}
  network_interfaces: {immutable: true, name: networkInterface}
  network_interfaces.access_configs: {name: accessConfig}
  network_interfaces.access_configs.nat_i_p: {name: natIpRef, ref: {kind: ComputeAddress}}
  network_interfaces.alias_ip_ranges: {name: aliasIpRange}
  network_interfaces.ipv6_access_configs: {name: ipv6AccessConfig}
  network_interfaces.ipv6_access_configs.external_ipv6_prefix_length: {type: string}
  network_interfaces.network: {ref: {kind: ComputeNetwork}}
  network_interfaces.network_i_p: {name: networkIp, also: [{name: networkIpRef, ref: {kind: ComputeAddress}}]}
  network_interfaces.subnetwork: {ref: {kind: ComputeSubnetwork, expand: "{subnetwork}"}}
  network_performance_config: {immutable: true}
  params: {immutable: true}
  params.resource_manager_tags: {schemaless: true}
  reservation_affinity: {immutable: true}
  reservation_affinity.consume_reservation_type: {name: type}
  reservation_affinity.key: {moveTo: reservationAffinity.specificReservation.key}
  reservation_affinity.values: {moveTo: reservationAffinity.specificReservation.values}
  resource_policies: {name: resourcePolicies, ref: {kind: ComputeResourcePolicy}}
  scheduling.node_affinities: {name: nodeAffinityRules}
  scratch_disks: {name: scratchDisk, immutable: true, unreadable: false}
  scratch_disks.disk_size_gb: {name: size}
  service_accounts: {name: serviceAccount, type: single}
  service_accounts.email: {name: serviceAccountRef, ref: {kind: IAMServiceAccount}, createDefault: default}
  service_accounts.scopes: {unordered: true}
  source_machine_image: {immutable: true}
  status: {name: desiredStatus, outputOnly: false, sentAfterCreate: true, onRemove: reset}
  tags.fingerprint: {omit: internal, because: it goes back as it was read}
  tags.items: {moveTo: tags, unordered: true}
status: {id: {also: [{name: instanceId, type: string}]}, label_fingerprint: {}, status: {name: currentStatus}}
extraFields:
  spec.instanceTemplateRef:
    ref: {kind: ComputeInstanceTemplate, expand: "projects/{project}/global/instanceTemplates/{template}"}
  spec.metadataStartupScript: {description: The value of the metadata key startup-script.}
  spec.networkInterface.ipv6AccessType: {ignored: the service sets it}
  spec.networkInterface.name: {ignored: the service sets it}
  spec.networkInterface.subnetworkProject: {description: The project of a subnetwork that is given by its id alone.}
  spec.scheduling.maintenanceInterval: {unsupported: only the beta API has it}
  spec.scheduling.nodeAffinities: {type: [{value: json}], description: "Each value has a key, an operator and values."}
  status.metadataFingerprint: {}
  status.tagsFingerprint: {}
