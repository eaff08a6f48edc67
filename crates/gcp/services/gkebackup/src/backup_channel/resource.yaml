kind: GKEBackupBackupChannel
message: google.cloud.gkebackup.v1.BackupChannel
acronyms: [ID]
fields:
  destination_project: {ref: {kind: Project}}
  labels: {}
status: {etag: {}}
