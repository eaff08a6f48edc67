kind: FilestoreBackup
message: google.cloud.filestore.v1.Backup
crd: {flatStatus: true, version: v1beta1}
fields:
  source_file_share: {immutable: true}
  source_instance: {immutable: true}
