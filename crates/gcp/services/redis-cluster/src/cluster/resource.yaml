kind: RedisCluster
message: google.cloud.redis.cluster.v1.Cluster
crd:
  group: redis
  optional: [automatedBackupConfig.fixedFrequencySchedule.startTime]
  otherVersions: [v1alpha1]
  requireSpec: false
  version: v1beta1
acronyms: [ID]
mask: {oneAtATime: true}
fields:
  psc_configs.network: {ref: {kind: ComputeNetwork}}
  psc_configs: {immutable: true, unreadable: true}
  gcs_source: {immutable: true, unreadable: true}
  managed_backup_source: {immutable: true, unreadable: true}
status:
  cross_cluster_replication_config.primary_cluster.cluster: {}
  cross_cluster_replication_config.secondary_clusters.cluster: {}
