# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeInterconnectAttachment
message: google.cloud.compute.v1.InterconnectAttachment
presets: [selfLinked]
fields:
  candidate_subnets: {immutable: true, unreadable: true}
  edge_availability_domain: {immutable: true}
  encryption: {immutable: true}
  interconnect: {immutable: true, resourceName: true}
  ipsec_internal_addresses:
    immutable: true
    name: ipsecInternalAddresses
    ref: {kind: ComputeAddress, valueFrom: [status.externalRef, status.selfLink]}
  mtu: {type: string}
  router: {ref: {kind: ComputeRouter}, immutable: true}
  type: {immutable: true}
  vlan_tag8021q: {immutable: true}
status: {pairing_key: {}, partner_asn: {type: string}}
