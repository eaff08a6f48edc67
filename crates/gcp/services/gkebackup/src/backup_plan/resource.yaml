kind: GKEBackupBackupPlan
message: google.cloud.gkebackup.v1.BackupPlan
crd: {optional: [backupSchedule.rpoConfig.targetRPOMinutes]}
acronyms: [RPO]
fields:
  backup_config.encryption_key.gcp_kms_encryption_key: {name: kmsKeyRef}
  labels: {}
  backup_schedule.cron_schedule: {onRemove: reset}
status: {etag: {}}
