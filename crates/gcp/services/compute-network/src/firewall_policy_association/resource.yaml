# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeFirewallPolicyAssociation
message: google.cloud.compute.v1.FirewallPolicyAssociation
crd: {flatStatus: true}
identity:
  patterns: ["locations/global/firewallPolicies/{firewall_policy}/associations/{association}"]
  id: client
  fields: {name: id}
methods:
  get: {name: FirewallPolicies.GetAssociation, request: {name: id}}
  create: {name: AddAssociation, request: {replace_existing_association: none}}
  delete: {name: RemoveAssociation, request: {name: id}}
absent: [{code: INVALID_ARGUMENT, message: association with that name does not exist}]
fields: {attachment_target: {ref: {kind: Folder}, required: true}}
