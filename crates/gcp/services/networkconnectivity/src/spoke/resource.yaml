kind: NetworkConnectivitySpoke
message: google.cloud.networkconnectivity.v1.Spoke
crd: {flatStatus: true, version: v1beta1}
acronyms: [VPC]
fields:
  hub: {ref: {kind: NetworkConnectivityHub}}
  linked_interconnect_attachments.uris: {name: uris, ref: {kind: ComputeInterconnectAttachment}, unordered: true}
  linked_router_appliance_instances.instances.virtual_machine: {ref: {kind: ComputeInstance}}
  linked_vpn_tunnels.uris: {name: uris, ref: {kind: ComputeVPNTunnel}, unordered: true}
