# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeRouterNAT
message: google.cloud.compute.v1.RouterNat
crd: {flatStatus: true}
part: {of: ComputeRouter, withoutToken: true}
identity: {variables: {region: {}}}
fields:
  drain_nat_ips:
    name: drainNatIps
    ref:
      kind: ComputeAddress
      valueFrom: [status.externalRef, status.selfLink]
      expand: "projects/{project}/regions/{region}/addresses/{address}"
    unordered: true
  endpoint_types: {immutable: true}
  nat_ips:
    name: natIps
    ref:
      kind: ComputeAddress
      valueFrom: [status.externalRef, status.selfLink]
      expand: "projects/{project}/regions/{region}/addresses/{address}"
    unordered: true
  rules: {listKey: [rule_number]}
  rules.action.source_nat_active_ips:
    name: sourceNatActiveIpsRefs
    ref:
      kind: ComputeAddress
      valueFrom: [status.externalRef, status.selfLink]
      expand: "projects/{project}/regions/{region}/addresses/{address}"
    unordered: true
  rules.action.source_nat_active_ranges:
    name: sourceNatActiveRangesRefs
    ref: {kind: ComputeSubnetwork}
    unordered: true
  rules.action.source_nat_drain_ips:
    name: sourceNatDrainIpsRefs
    ref:
      kind: ComputeAddress
      valueFrom: [status.externalRef, status.selfLink]
      expand: "projects/{project}/regions/{region}/addresses/{address}"
    unordered: true
  rules.action.source_nat_drain_ranges:
    name: sourceNatDrainRangesRefs
    ref: {kind: ComputeSubnetwork}
    unordered: true
  subnetworks: {name: subnetwork, listKey: [name]}
  subnetworks.name: {name: subnetworkRef, ref: {kind: ComputeSubnetwork}}
  subnetworks.secondary_ip_range_names: {unordered: true}
  subnetworks.source_ip_ranges_to_nat: {unordered: true}
  type: {immutable: true}
