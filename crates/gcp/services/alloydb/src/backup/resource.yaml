kind: AlloyDBBackup
message: google.cloud.alloydb.v1beta.Backup
crd: {flatStatus: true, otherVersions: [v1alpha1], version: v1beta1}
identity: {legacyStatusField: name}
fields:
  cluster_name: {name: clusterNameRef, immutable: true}
  encryption_config: {immutable: true}
  encryption_config.kms_key_name: {ref: false}
  type: {createDefault: ON_DEMAND, immutable: true}
status: {encryption_info: {type: list}, etag: {}, name: {}}
