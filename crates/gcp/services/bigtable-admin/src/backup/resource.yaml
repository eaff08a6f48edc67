kind: BigtableBackup
message: google.bigtable.admin.v2.Backup
crd: {group: bigtable, optional: [expireTime, sourceTableRef]}
identity: {variables: {cluster: {ref: {kind: BigtableCluster}}}}
fields:
  source_table: {ref: {kind: BigtableTable}}
