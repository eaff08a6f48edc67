kind: FilestoreSnapshot
message: google.cloud.filestore.v1.Snapshot
crd: {flatStatus: true}
identity: {variables: {instance: {ref: false}}}
status:
  filesystem_used_bytes: {type: string}
