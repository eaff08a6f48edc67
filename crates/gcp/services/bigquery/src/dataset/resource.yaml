# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: BigQueryDataset
message: google.cloud.bigquery.v2.Dataset
identity:
  patterns: ["projects/{project}/datasets/{dataset}"]
  fields: {dataset_reference.project_id: {variable: project}, dataset_reference.dataset_id: id}
  legacyStatusField: selfLink
annotations:
  delete-contents-on-destroy: {"true": nothing, "false": nothing}
tokenInHeader: true
methods:
  # An older version of the policy hides the conditions of grants, and cannot be written back.
  get: {request: &conditions {access_policy_version: {value: 3}}}
  create: {name: InsertDataset, request: *conditions}
  update: {name: PatchDataset, request: *conditions}
  updateStyle: mergePatch
  delete: {request: {delete_contents: {annotation: delete-contents-on-destroy}}}
  undelete: false
fields:
  access: {unordered: true, onRemove: keep, because: an empty list would lock out the dataset's owners}
  access.dataset.target_types: {unordered: true}
  dataset_reference: {omit: internal, because: it is the name}
  default_encryption_configuration.kms_key_name: {name: kmsKeyRef, ref: {kind: KMSCryptoKey}}
  external_dataset_reference: {immutable: true}
  kind: {omit: internal, because: it only names the message's type}
  linked_dataset_source: {immutable: true}
  location: {immutable: true}
  max_time_travel_hours: {type: string}
status:
  etag: {}
  location: {moveTo: observedState.location}
mockValues:
  self_link: "https://bigquery.googleapis.com/bigquery/v2/projects/{project}/datasets/{id}"
