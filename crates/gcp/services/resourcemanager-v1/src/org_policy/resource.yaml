# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ResourceManagerPolicy
message: google.cloud.resourcemanager.v1.OrgPolicy
crd: {flatStatus: true, group: resourcemanager, version: v1beta1}
identity:
  patterns:
  - projects/{project}/constraints/{constraint}
  - folders/{folder}/constraints/{constraint}
  - organizations/{organization}/constraints/{constraint}
  id: client
  idField: constraint
  fields: {constraint: {text: "constraints/{id}"}}
methods:
  get: {request: &which {resource: parent, constraint: {text: "constraints/{id}"}}}
  create: &set {name: SetOrgPolicy, request: {resource: parent}}
  update: *set
  delete: {name: ClearOrgPolicy, request: *which}
absentWhen: {unset: [boolean_policy, list_policy, restore_default]}
fields:
  list_policy.all_values:
    moveTo: listPolicy.allow.all
    type: boolean
    values: {true: ALLOW, false: ""}
    also: [{moveTo: listPolicy.deny.all, type: boolean, values: {true: DENY, false: ""}}]
    onRemove: reset
    because: kept, it would override the values that take its place
  list_policy.allowed_values: {moveTo: listPolicy.allow.values, unordered: true}
  list_policy.denied_values: {moveTo: listPolicy.deny.values, unordered: true}
  restore_default: {moveTo: restorePolicy.default, type: boolean}
status:
  etag: {}
