# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeRouterPeer
message: google.cloud.compute.v1.RouterBgpPeer
crd: {flatStatus: true}
part: {of: ComputeRouter, withoutToken: true}
identity: {variables: {region: {}}}
fields:
  advertised_ip_ranges: {unordered: true}
  enable: {type: boolean}
  interface_name: {name: routerInterfaceRef, ref: {kind: ComputeRouterInterface, format: "{id}"}}
  ip_address: {name: ipAddress, ref: true}
  router_appliance_instance: {ref: {kind: ComputeInstance}}
