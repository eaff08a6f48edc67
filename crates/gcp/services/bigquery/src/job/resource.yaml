# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: BigQueryJob
message: google.cloud.bigquery.v2.Job
crd: {requireSpec: false}
identity:
  patterns: ["projects/{project}/jobs/{job}"]
  fields: {job_reference.project_id: {variable: project}, job_reference.job_id: id}
methods:
  get: {request: {location: {spec: location}}}
  # It has every query of the last months, and a job cannot be read without its location.
  list: false
  create: {name: InsertJob}
  # It erases the record of a job, and undoes nothing.
  delete: false
health: {category: task}
fields:
  configuration: {immutable: true}
  configuration.copy: {moveTo: copy}
  configuration.dry_run: {omit: internal, because: a dry run leaves no job to read}
  configuration.extract: {moveTo: extract}
  configuration.job_timeout_ms: {moveTo: jobTimeoutMs, type: string}
  configuration.job_type: {outputOnly: true, moveTo: jobType}
  configuration.labels: {moveTo: labels}
  configuration.load: {moveTo: load}
  configuration.load.schema: {type: json}
  configuration.max_slots: {moveTo: maxSlots}
  configuration.query: {moveTo: query}
  configuration.reservation: {moveTo: reservation, ref: false}
  configuration.copy.source_table: {omit: internal, because: '`sourceTables` takes one table too'}
  configuration.load.time_partitioning.expiration_ms: &string {type: string}
  configuration.query.external_table_definitions: {itemType: json}
  configuration.query.maximum_bytes_billed: *string
  configuration.query.script_options.statement_byte_budget: *string
  configuration.query.script_options.statement_timeout_ms: *string
  configuration.query.system_variables: {omit: internal, because: it is a script's working state}
  # Left to itself, the service may pick a region, where a Get with no location finds nothing.
  job_reference.location: {moveTo: location, immutable: true, createDefault: US}
  kind: {omit: internal, because: it only names the message's type}
  statistics: {omit: internal, because: 'it is large, and changes all the while that the job runs'}
  DatasetReference.dataset_id: {name: datasetRef, ref: {kind: BigQueryDataset, expand: "projects/{project}/datasets/{dataset}"}}
  DatasetReference.project_id: &split {omit: internal, because: a hook takes it from the reference}
  EncryptionConfiguration.kms_key_name: {name: kmsKeyRef, ref: {kind: KMSCryptoKey}}
  HivePartitioningOptions.fields: {omit: internal, because: only a table reports them}
  QueryParameter.parameter_type: {type: json}
  QueryParameter.parameter_value: {type: json}
  TableReference.dataset_id: *split
  TableReference.project_id: *split
  TableReference.table_id: {name: tableRef, ref: {kind: BigQueryTable}}
status:
  status: {type: list}
  status.error_result: {type: list}
extraFields:
  spec.copy.destinationEncryptionConfiguration.kmsKeyVersion: &version {ignored: the service uses the key's primary version}
  spec.load.destinationEncryptionConfiguration.kmsKeyVersion: *version
  spec.query.destinationEncryptionConfiguration.kmsKeyVersion: *version
  spec.query.maximumBillingTier: {type: integer, ignored: the service no longer has billing tiers}
