# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: StorageDefaultObjectAccessControl
message: google.cloud.storage.v1.ObjectAccessControl
crd: {flatStatus: true, version: v1beta1}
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
  generation: *output
  id: *output
  object: {omit: internal, because: a default applies to no one object}
  project_team: *output
extraFields:
  spec.object: {ignored: a default applies to every new object}
