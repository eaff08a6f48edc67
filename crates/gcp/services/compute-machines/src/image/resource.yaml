# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeImage
message: google.cloud.compute.v1.Image
presets: [selfLinked]
fields:
  archive_size_bytes: {outputOnly: true}
  description: {immutable: true}
  disk_size_gb: {immutable: true}
  family: {immutable: true}
  guest_os_features: {immutable: true, unreadable: true}
  image_encryption_key: {immutable: true, unreadable: true}
  image_encryption_key.kms_key_name: {name: kmsKeySelfLinkRef, ref: {kind: KMSCryptoKey}}
  image_encryption_key.kms_key_service_account: {ref: {kind: IAMServiceAccount}}
  licenses: {immutable: true, unreadable: true}
  raw_disk: {immutable: true, unreadable: true}
  raw_disk.sha1_checksum: {name: sha1}
  source_disk: {name: diskRef, ref: {kind: ComputeDisk}, immutable: true}
  source_image: {ref: {kind: ComputeImage}, immutable: true, unreadable: true, because: a family reads as its image}
  source_snapshot: {ref: {kind: ComputeSnapshot}, immutable: true}
  storage_locations: {immutable: true}
status: {label_fingerprint: {}}
