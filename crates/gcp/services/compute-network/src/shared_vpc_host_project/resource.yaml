# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeSharedVPCHostProject
message: google.cloud.compute.v1.Project
crd: {flatStatus: true}
identity: {patterns: ["projects/{project}/xpnHost"], fields: {name: {variable: project}}}
methods:
  get: {name: Projects.Get}
  list: false
  create: {name: EnableXpnHost, request: {project: {variable: project}}}
  delete: {name: DisableXpnHost}
absentWhen: {field: xpn_project_status, values: [UNSPECIFIED_XPN_PROJECT_STATUS, ""]}
mockValues: {xpn_project_status: HOST}
fields:
  cloud_armor_tier: {omit: internal, because: it is another setting of the project}
  common_instance_metadata: {omit: internal, because: it is another setting of the project}
  default_network_tier: {omit: internal, because: it is another setting of the project}
  description: {omit: internal, because: it is another setting of the project}
  enabled_features: {omit: internal, because: it is another setting of the project}
  quotas: {omit: internal, because: it is another setting of the project}
  usage_export_location: {omit: internal, because: it is another setting of the project}
