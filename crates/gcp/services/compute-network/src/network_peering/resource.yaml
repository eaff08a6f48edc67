# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNetworkPeering
message: google.cloud.compute.v1.NetworkPeering
crd: {flatStatus: true}
part: {of: ComputeNetwork}
methods:
  create: {name: AddPeering, request: {networks_add_peering_request_resource.network_peering: body}}
  update: {name: UpdatePeering, request: {networks_update_peering_request_resource.network_peering: body}}
  delete: {name: RemovePeering, request: {networks_remove_peering_request_resource.name: id}}
fields:
  auto_create_routes: {omit: internal, because: it is an older name of exchange_subnet_routes}
  exchange_subnet_routes: {omit: internal, createDefault: true, because: the service takes only true}
  export_subnet_routes_with_public_ip: {immutable: true}
  import_subnet_routes_with_public_ip: {immutable: true}
  network: {name: peerNetworkRef, ref: {kind: ComputeNetwork}, immutable: true}
