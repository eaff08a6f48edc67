# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeBackendServiceSignedURLKey
message: google.cloud.compute.v1.SignedUrlKey
crd: {flatStatus: true, version: v1alpha1}
part: {of: ComputeBackendService, field: cdn_policy.signed_url_key_names, key: key_name}
identity: {variables: {project: {}}}
methods:
  create: {name: AddSignedUrlKey}
  update: false
  delete: {name: DeleteSignedUrlKey}
fields:
  key_value: {secret: true, required: true, unreadable: true}
