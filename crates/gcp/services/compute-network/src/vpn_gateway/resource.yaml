# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeVPNGateway
message: google.cloud.compute.v1.VpnGateway
presets: [selfLinked]
fields:
  network: {ref: {kind: ComputeNetwork}}
  vpn_interfaces.id: {outputOnly: false}
  vpn_interfaces.interconnect_attachment: {ref: {kind: ComputeInterconnectAttachment}}
extraFields: {spec.vpnInterfaces.ipAddress: {ignored: the service sets it}}
