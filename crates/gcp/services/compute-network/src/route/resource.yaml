# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeRoute
message: google.cloud.compute.v1.Route
presets: [selfLinked]
acronyms: [ILB, VPN]
fields:
  network: {ref: {kind: ComputeNetwork}}
  next_hop_gateway: {expand: "projects/{project}/global/gateways/{gateway}"}
  next_hop_ilb: {ref: {kind: ComputeForwardingRule, expand: "{address}"}}
  next_hop_instance: {ref: {kind: ComputeInstance}}
  next_hop_network: {outputOnly: true}
  next_hop_vpn_tunnel: {ref: {kind: ComputeVPNTunnel}}
  tags: {unordered: true}
