# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: BigQueryTable
message: google.cloud.bigquery.v2.Table
identity:
  patterns: ["projects/{project}/datasets/{dataset}/tables/{table}"]
  fields:
    table_reference.project_id: {variable: project}
    table_reference.dataset_id: {variable: dataset}
    table_reference.table_id: id
  legacyStatusField: selfLink
tokenInHeader: true
methods:
  # The full view asks for more permissions, and adds only statistics.
  get: {request: {view: none}}
  create: {name: InsertTable}
  update: {name: PatchTable}
  updateStyle: mergePatch
fields:
  clustering.fields: {moveTo: clustering}
  encryption_configuration: {onRemove: keep, because: a table cannot go back to Google's key}
  encryption_configuration.kms_key_name: {name: kmsKeyRef, ref: {kind: KMSCryptoKey}}
  external_data_configuration.schema: &columns
    type: string
    manual: true
    onRemove: keep
    description: The columns, as a JSON array.
  kind: {omit: internal, outputOnly: true, because: it only names the message's type}
  labels: {}
  materialized_view.query: {immutable: true}
  partition_definition: {outputOnly: true}
  range_partitioning: {immutable: true}
  range_partitioning.range.end: {type: integer}
  range_partitioning.range.interval: {type: integer}
  range_partitioning.range.start: {type: integer}
  schema: *columns
  schema.fields: {listKey: [name]}
  table_constraints.foreign_keys.column_references: {type: single}
  table_reference: {omit: internal, because: it is the name}
  table_replication_info: {immutable: true}
  time_partitioning.field: {immutable: true}
  time_partitioning.type: {immutable: true}
  TableFieldSchema.fields: {listKey: [name]}
status:
  etag: {}
extraFields:
  spec.encryptionConfiguration.kmsKeyVersion: {ignored: the service uses the key's primary version}
  spec.timePartitioning.requirePartitionFilter:
    type: boolean
    description: The older place of `spec.requirePartitionFilter`, which wins if both are given.
  status.observedState: {type: {}}
mockValues:
  self_link: "https://bigquery.googleapis.com/bigquery/v2/projects/{project}/datasets/{dataset}/tables/{id}"
