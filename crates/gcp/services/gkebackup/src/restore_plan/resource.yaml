kind: GKEBackupRestorePlan
message: google.cloud.gkebackup.v1.RestorePlan
acronyms: [JSON]
fields:
  labels: {}
  restore_config.cluster_resource_restore_scope.all_group_kinds: {onRemove: reset}
  restore_config.cluster_resource_restore_scope.no_group_kinds: {onRemove: reset}
status: {etag: {}}
