# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeSnapshot
message: google.cloud.compute.v1.Snapshot
presets: [selfLinked]
identity: {patterns: ["projects/{project}/global/snapshots/{snapshot}"]}
fields:
  CustomerEncryptionKey.kms_key_service_account: {ref: {kind: IAMServiceAccount}}
  CustomerEncryptionKey.raw_key: {secret: true}
  snapshot_encryption_key: {immutable: true, unreadable: true}
  snapshot_encryption_key.kms_key_name: {ref: {kind: KMSCryptoKey}}
  source_disk: {ref: {kind: ComputeDisk}}
  source_disk_encryption_key: {immutable: true, unreadable: true}
status: {id: {also: [{name: snapshotId}]}, label_fingerprint: {}}
extraFields: {spec.zone: {ignored: the name of the source disk says where that is}}
