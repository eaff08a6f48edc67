# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeDisk
message: google.cloud.compute.v1.Disk
presets: [selfLinked]
identity: {variables: {region: {required: true}, zone: {required: true}}}
methods: {create: {request: {source_image: none}}}
fields:
  async_primary_disk: {immutable: true}
  async_primary_disk.disk: {ref: {kind: ComputeDisk}}
  CustomerEncryptionKey.kms_key_name: {ref: {kind: KMSCryptoKey}}
  CustomerEncryptionKey.kms_key_service_account: {ref: {kind: IAMServiceAccount}}
  description: {immutable: true}
  disk_encryption_key: {immutable: true, unreadable: true}
  disk_encryption_key.raw_key: {secret: true}
  disk_encryption_key.rsa_encrypted_key: {secret: true}
  enable_confidential_compute: {immutable: true}
  guest_os_features: {immutable: true, unreadable: true}
  licenses: {immutable: true, unreadable: true}
  physical_block_size_bytes: {immutable: true}
  replica_zones: {immutable: true, unordered: true, expand: "projects/{project}/zones/{zone}"}
  resource_policies: {name: resourcePolicies, ref: {kind: ComputeResourcePolicy}}
  size_gb: {name: size}
  source_disk: {ref: {kind: ComputeDisk}, immutable: true}
  source_image:
    name: imageRef
    ref: {kind: ComputeImage}
    immutable: true
    unreadable: true
    because: a family reads as its image
  source_image_encryption_key: {immutable: true, unreadable: true}
  source_snapshot: {name: snapshotRef, ref: {kind: ComputeSnapshot}, immutable: true}
  source_snapshot_encryption_key: {immutable: true, unreadable: true}
  type: {immutable: true, expand: "projects/{project}/zones/{zone}/diskTypes/{type}"}
status: {label_fingerprint: {}}
extraFields:
  spec.interface: {ignored: the service picks the interface when the disk is attached}
  spec.multiWriter: {type: boolean, unsupported: "give accessMode: READ_WRITE_MANY"}
