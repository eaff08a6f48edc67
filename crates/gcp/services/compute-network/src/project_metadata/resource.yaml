# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeProjectMetadata
message: google.cloud.compute.v1.Project
crd: {flatStatus: true}
identity: {patterns: ["projects/{project}/metadata"], fields: {name: {variable: project}}}
methods:
  get: {name: Projects.Get}
  list: false
  create:
    name: SetCommonInstanceMetadata
    request: {project: {variable: project}, metadata_resource: {field: common_instance_metadata}}
  update:
    name: SetCommonInstanceMetadata
    request: {project: {variable: project}, metadata_resource: {field: common_instance_metadata}}
  delete: false
absentWhen: {unset: [common_instance_metadata.items]}
fields:
  cloud_armor_tier: {omit: internal, because: it is another setting of the project}
  common_instance_metadata.fingerprint: {omit: internal, because: it goes back as it was read}
  common_instance_metadata.items: {moveTo: items, listKey: [key], serviceMembers: ["gke-*", ssh-keys, sshKeys]}
  default_network_tier: {omit: internal, because: it is another setting of the project}
  description: {omit: internal, because: it is another setting of the project}
  enabled_features: {omit: internal, because: it is another setting of the project}
  quotas: {omit: internal, because: it is another setting of the project}
  usage_export_location: {omit: internal, because: it is another setting of the project}
extraFields: {spec.metadata: {type: {"*": string}, description: The project's metadata. It joins `items`.}}
