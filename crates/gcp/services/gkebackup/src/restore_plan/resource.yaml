kind: GKEBackupRestorePlan
message: google.cloud.gkebackup.v1.RestorePlan
acronyms: [JSON]
fields: {labels: {}}
status: {etag: {}}
