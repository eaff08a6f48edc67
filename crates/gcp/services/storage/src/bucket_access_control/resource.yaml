# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: StorageBucketAccessControl
message: google.cloud.storage.v1.BucketAccessControl
crd: {flatStatus: true, optional: [role], version: v1beta1}
identity:
  idField: entity
  variables: {bucket: {ref: {kind: StorageBucket, format: "{id}"}}}
methods:
  create: {request: {user_project: none}}
fields:
  domain: &output {outputOnly: true}
  email: *output
  entity: {}
  entity_id: *output
  id: *output
  project_team: *output
