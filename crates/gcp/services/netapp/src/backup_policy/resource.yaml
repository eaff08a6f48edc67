kind: NetAppBackupPolicy
message: google.cloud.netapp.v1.BackupPolicy
