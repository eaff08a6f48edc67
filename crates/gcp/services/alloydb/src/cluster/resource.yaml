kind: AlloyDBCluster
message: google.cloud.alloydb.v1beta.Cluster
crd: {flatStatus: true, otherVersions: [v1alpha1], version: v1beta1}
identity: {legacyStatusField: name}
methods:
  delete: {request: {force: {forceWhen: {spec: deletionPolicy, equals: FORCE}}}}
  extra: [CreateSecondaryCluster, RestoreCluster]
fields:
  EncryptionConfig.kms_key_name: {name: kmsKeyNameRef}
  secondary_config.primary_cluster_name: {name: primaryClusterNameRef}
  cluster_type: {outputOnly: false, because: it picks the method that creates the cluster}
  network: {omit: internal, required: false, because: network_config.network replaces it}
  network_config.network: {immutable: true, also: [{moveTo: networkRef}]}
  initial_user: {sentOnlyOnEdit: true, onRemove: keep}
  automated_backup_policy.weekly_schedule.days_of_week: {unordered: true}
status:
  backup_source: {type: list}
  cluster_type: {moveTo: observedState.clusterType}
  continuous_backup_info: {type: list}
  continuous_backup_info.encryption_info: {type: list}
  database_version: {also: [{moveTo: observedState.databaseVersion}]}
  encryption_info: {type: list}
  migration_source: {type: list}
  name: {}
extraFields:
  spec.restoreBackupSource.backupNameRef: {ref: {kind: AlloyDBBackup}}
  spec.restoreContinuousBackupSource.clusterRef: {ref: {kind: AlloyDBCluster}}
  spec.restoreContinuousBackupSource.pointInTime: {description: An RFC 3339 time.}
