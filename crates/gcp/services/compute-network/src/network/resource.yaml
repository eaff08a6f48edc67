# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNetwork
message: google.cloud.compute.v1.Network
presets: [selfLinked]
addedFields:
  delete_default_routes_on_create:
    type: boolean
    description: Whether the route to the internet that a new network gets is deleted.
methods:
  routes: [{fields: [delete_default_routes_on_create], name: Patch, request: {network_resource: none}}]
  extra: [Routes.List, Routes.Delete]
mask: {oneAtATime: true}
fields:
  auto_create_subnetworks: {immutable: true, createDefault: true}
  delete_default_routes_on_create: {sentAfterCreate: true, sentOnlyOnEdit: true}
  description: {immutable: true}
  I_pv4_range: {omit: internal, because: legacy networks can no longer be created}
  internal_ipv6_range: {immutable: true}
  mtu: {immutable: true}
  network_profile: {immutable: true, resourceName: true}
  peerings: {omit: internal, outputOnly: false, because: each is a ComputeNetworkPeering}
  routing_config.routing_mode: {moveTo: routingMode}
status: {gateway_i_pv4: {name: gatewayIpv4}}
