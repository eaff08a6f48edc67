# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: StorageBucket
message: google.cloud.storage.v1.Bucket
crd: {version: v1beta1}
identity:
  patterns: ["projects/{project}/buckets/{bucket}"]
  fields: {name: id}
# The service does not check the `etag` of a body.
token: metageneration
methods:
  get: {request: {bucket: id}}
  list: {request: {project: {variable: project}}}
  create: {request: {project: {variable: project}, projection: none, user_project: none}}
  update: {request: {bucket: id, if_metageneration_match: etag}}
  delete: {request: {bucket: id}}
  extra: [LockRetentionPolicy, ListObjects, DeleteObject]
fields:
  acl: {omit: internal, because: StorageBucketAccessControl manages it}
  default_object_acl: {omit: internal, because: StorageDefaultObjectAccessControl manages it}
  billing.requester_pays: {moveTo: requesterPays}
  custom_placement_config: {immutable: true}
  custom_placement_config.data_locations: {unordered: true}
  encryption.default_kms_key_name: {name: kmsKeyRef, ref: {kind: KMSCryptoKey}}
  hierarchical_namespace: {immutable: true}
  iam_configuration.bucket_policy_only.enabled: {moveTo: bucketPolicyOnly}
  iam_configuration.public_access_prevention: {moveTo: publicAccessPrevention}
  iam_configuration.uniform_bucket_level_access.enabled: {moveTo: uniformBucketLevelAccess}
  ip_filter.vpc_network_sources.network: {ref: {kind: ComputeNetwork}}
  lifecycle.rule: {moveTo: lifecycleRule}
  lifecycle.rule.condition.is_live: {name: withState, values: {LIVE: true, ARCHIVED: false, ANY: ""}}
  location: {default: US, immutable: true}
  # The document does not say what only the service sets.
  autoclass.terminal_storage_class_update_time: &output {outputOnly: true}
  autoclass.toggle_time: *output
  encryption.customer_managed_encryption_enforcement_config.effective_time: *output
  encryption.customer_supplied_encryption_enforcement_config.effective_time: *output
  encryption.google_managed_encryption_enforcement_config.effective_time: *output
  etag: *output
  generation: *output
  hard_delete_time: *output
  iam_configuration.bucket_policy_only.locked_time: *output
  iam_configuration.uniform_bucket_level_access.locked_time: *output
  id: *output
  location_type: *output
  object_retention: *output
  owner: *output
  project_number: *output
  retention_policy.effective_time: *output
  satisfies_pzi: *output
  satisfies_pzs: *output
  soft_delete_policy.effective_time: *output
  soft_delete_policy.hard_delete_pause.effective_time: *output
  soft_delete_time: *output
  time_created: *output
  updated: *output
status:
  name: {moveTo: url, manual: true}
  self_link: {moveTo: selfLink}
  soft_delete_policy: {}
  storage_class: {}
