# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeRouterInterface
message: google.cloud.compute.v1.RouterInterface
crd: {flatStatus: true}
part: {of: ComputeRouter, withoutToken: true}
identity: {variables: {region: {}}}
fields:
  ip_range: {immutable: true}
  linked_interconnect_attachment: {name: interconnectAttachmentRef, ref: {kind: ComputeInterconnectAttachment}}
  linked_vpn_tunnel: {name: vpnTunnelRef, ref: {kind: ComputeVPNTunnel}}
  private_ip_address: {ref: {kind: ComputeAddress}}
  redundant_interface: {ref: {kind: ComputeRouterInterface, format: "{id}"}}
  subnetwork: {ref: {kind: ComputeSubnetwork}}
