# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNetworkFirewallPolicy
message: google.cloud.compute.v1.FirewallPolicy
presets: [selfLinked]
identity: {patterns: ["projects/{project}/global/firewallPolicies/{firewall_policy}"], id: client}
fields:
  associations: {omit: internal, because: each is an object of its own}
  display_name: {omit: internal, because: it is an older name of short_name}
  packet_mirroring_rules: {omit: notYetTriaged, because: they have methods of their own}
  rules: {omit: internal, because: each is an object of its own}
  short_name: {omit: internal, because: only a folder's or an organization's policy has one}
status: {fingerprint: {}, id: {name: networkFirewallPolicyId, type: string}}
