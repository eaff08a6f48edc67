kind: BackupDRBackupVault
message: google.cloud.backupdr.v1.BackupVault
crd: {otherVersions: [v1alpha1], version: v1beta1}
methods: {delete: {request: {force: {forceWhen: {spec: ignoreInactiveDatasources, equals: true}}}}}
status: {etag: {}}
