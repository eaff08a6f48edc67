# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNetworkFirewallPolicyRule
message: google.cloud.compute.v1.FirewallPolicyRule
crd: {version: v1alpha1, flatStatus: true}
identity:
  patterns: ["projects/{project}/global/firewallPolicies/{firewall_policy}/rules/{priority}"]
  id: client
  fields: {priority: id}
  variables: {project: {}, firewall_policy: {ref: {kind: ComputeNetworkFirewallPolicy}}}
methods:
  get: {name: NetworkFirewallPolicies.GetRule, request: {priority: id}}
  create: {name: AddRule, request: {min_priority: none, max_priority: none}}
  update: {name: PatchRule, request: {priority: id}}
  delete: {name: RemoveRule, request: {priority: id}}
absent: [{code: INVALID_ARGUMENT, message: does not contain a rule}]
fields:
  FirewallPolicyRuleSecureTag.state: {outputOnly: false, serviceAssigned: true}
  match.layer4_configs: {unordered: true}
  target_service_accounts: {ref: {kind: IAMServiceAccount}}
