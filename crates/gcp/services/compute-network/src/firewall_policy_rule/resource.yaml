# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeFirewallPolicyRule
message: google.cloud.compute.v1.FirewallPolicyRule
crd: {flatStatus: true, requireSpec: false}
identity:
  patterns: ["locations/global/firewallPolicies/{firewall_policy}/rules/{priority}"]
  id: client
  fields: {priority: id}
  idField: priority
methods:
  get: {name: FirewallPolicies.GetRule, request: {priority: id}}
  create: {name: AddRule}
  update: {name: PatchRule, request: {priority: id}}
  delete: {name: RemoveRule, request: {priority: id}}
absent: [{code: INVALID_ARGUMENT, message: does not contain a rule}]
fields:
  match.dest_ip_ranges: {name: destIPRanges}
  match.layer4_configs: {unordered: true}
  match.src_ip_ranges: {name: srcIPRanges}
  priority: {required: true}
  target_resources:
    name: targetResources
    ref: {kind: ComputeNetwork, format: "https://www.googleapis.com/compute/v1/{name}"}
  target_service_accounts: {name: targetServiceAccounts, ref: {kind: IAMServiceAccount}}
