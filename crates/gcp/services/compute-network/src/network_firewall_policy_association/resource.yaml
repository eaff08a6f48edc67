# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNetworkFirewallPolicyAssociation
message: google.cloud.compute.v1.FirewallPolicyAssociation
crd: {flatStatus: true}
identity:
  patterns: ["projects/{project}/global/firewallPolicies/{firewall_policy}/associations/{association}"]
  id: client
  fields: {name: id}
  variables: {project: {}, firewall_policy: {ref: {kind: ComputeNetworkFirewallPolicy}}}
methods:
  get: {name: NetworkFirewallPolicies.GetAssociation, request: {name: id}}
  create: {name: AddAssociation, request: {replace_existing_association: none}}
  delete: {name: RemoveAssociation, request: {name: id}}
absent: [{code: INVALID_ARGUMENT, message: association with that name does not exist}]
fields:
  attachment_target:
    ref: {kind: ComputeNetwork, expand: "projects/{project}/global/networks/{network}"}
    required: true
