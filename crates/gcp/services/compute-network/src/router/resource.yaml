# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeRouter
message: google.cloud.compute.v1.Router
presets: [selfLinked]
fields:
  bgp.advertised_ip_ranges: {unordered: true}
  bgp_peers: {omit: internal, because: each is a ComputeRouterPeer}
  encrypted_interconnect_router: {immutable: true}
  interfaces: {omit: internal, because: each is a ComputeRouterInterface}
  md5_authentication_keys: {omit: internal, because: "reads leave out the keys, so a write would erase them"}
  nats: {omit: internal, because: each is a ComputeRouterNAT}
  network: {ref: {kind: ComputeNetwork}, immutable: true}
