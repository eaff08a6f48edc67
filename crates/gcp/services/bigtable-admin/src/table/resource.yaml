kind: BigtableTable
message: google.bigtable.admin.v2.Table
crd: {group: bigtable, optional: [automatedBackupPolicy.retentionPeriod], version: v1beta1}
identity: {variables: {instance: {ref: {kind: BigtableInstance}}}}
addedFields:
  split_keys: {type: strings, description: The row keys at which the new table is split.}
methods:
  get: {request: {view: {value: SCHEMA_VIEW}}}
  list: {request: {view: {value: SCHEMA_VIEW}}}
  extra: [ModifyColumnFamilies]
fields:
  Type.Aggregate.state_type: {omit: internal, because: the service derives it from the input type}
  automated_backup_policy.locations: {ref: false}
  change_stream_config: {name: changeStreamRetention, unwrap: retention_period, manual: true}
  column_families: {entries: {key: family}, name: columnFamily, serviceKeys: ["*"], onRemove: keep}
  column_families.gc_rule: {omit: internal, because: a BigtableGCPolicy sets it}
  column_families.value_type: {type: json, immutable: true}
  deletion_protection: {values: {PROTECTED: true, UNPROTECTED: false}}
  row_key_schema: {type: json}
  split_keys: {immutable: true}
