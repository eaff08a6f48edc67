# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeVPNTunnel
message: google.cloud.compute.v1.VpnTunnel
presets: [selfLinked]
acronyms: [GCP, VPN]
fields:
  local_traffic_selector: {unordered: true}
  peer_external_gateway: {ref: {kind: ComputeExternalVPNGateway}}
  peer_gcp_gateway: {ref: {kind: ComputeVPNGateway}}
  remote_traffic_selector: {unordered: true}
  router: {ref: {kind: ComputeRouter}}
  shared_secret: {secret: true, unreadable: true, immutable: true}
  shared_secret_hash: {outputOnly: true}
  target_vpn_gateway: {ref: {kind: ComputeTargetVPNGateway}}
  vpn_gateway: {ref: {kind: ComputeVPNGateway}}
status: {id: {also: [{name: tunnelId, type: string}]}, label_fingerprint: {}}
