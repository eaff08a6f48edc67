# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeSharedVPCServiceProject
message: google.cloud.compute.v1.Project
crd: {flatStatus: true}
identity:
  patterns: ["projects/{project}/xpnResources/{service_project}"]
  id: client
  idField: projectRef
  fields: {name: {variable: project}}
  variables: {project: {name: hostProjectRef}, service_project: {ref: {kind: Project}}}
methods:
  get: {name: GetXpnHost, request: {project: id}}
  list: false
  create:
    name: EnableXpnResource
    request:
      project: {variable: project}
      projects_enable_xpn_resource_request_resource.xpn_resource.id: id
      projects_enable_xpn_resource_request_resource.xpn_resource.type: {value: PROJECT}
  delete:
    name: DisableXpnResource
    request:
      project: {variable: project}
      projects_disable_xpn_resource_request_resource.xpn_resource.id: id
      projects_disable_xpn_resource_request_resource.xpn_resource.type: {value: PROJECT}
absentWhen: {field: xpn_project_status, values: ["", UNSPECIFIED_XPN_PROJECT_STATUS]}
mockValues: {xpn_project_status: HOST}
fields:
  cloud_armor_tier: {omit: internal, because: it is another setting of the project}
  common_instance_metadata: {omit: internal, because: it is another setting of the project}
  default_network_tier: {omit: internal, because: it is another setting of the project}
  description: {omit: internal, because: it is another setting of the project}
  enabled_features: {omit: internal, because: it is another setting of the project}
  quotas: {omit: internal, because: it is another setting of the project}
  usage_export_location: {omit: internal, because: it is another setting of the project}
extraFields:
  spec.deletionPolicy:
    effects: {ABANDON: abandon}
    description: "With ABANDON, the project stays attached when the object is deleted."
