kind: RedisCluster
message: google.cloud.redis.cluster.v1.Cluster
crd:
  group: redis
  optional: [automatedBackupConfig.fixedFrequencySchedule.startTime]
  otherVersions: [v1alpha1]
  requireSpec: false
  version: v1beta1
acronyms: [ID]
fields:
  psc_configs.network: {ref: {kind: ComputeNetwork}}
status:
  cross_cluster_replication_config.primary_cluster.cluster: {}
  cross_cluster_replication_config.secondary_clusters.cluster: {}
