# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeSubnetwork
message: google.cloud.compute.v1.Subnetwork
presets: [selfLinked]
mask: {oneAtATime: true}
fields:
  description: {immutable: true}
  enable_flow_logs: {omit: internal, because: logConfig says the same}
  log_config.enable: {default: true}
  log_config.metadata_fields: {unordered: true}
  network: {ref: {kind: ComputeNetwork}, immutable: true}
  purpose: {immutable: true, readsAs: {PRIVATE_RFC_1918: [PRIVATE]}}
  reserved_internal_range:
    immutable: true
    ref: {kind: NetworkConnectivityInternalRange, format: "networkconnectivity.googleapis.com/{name}"}
    unreadable: true
  secondary_ip_ranges: {name: secondaryIpRange, listKey: [range_name]}
  secondary_ip_ranges.reserved_internal_range:
    ref: {kind: NetworkConnectivityInternalRange, format: "networkconnectivity.googleapis.com/{name}"}
status: {external_ipv6_prefix: {}, fingerprint: {}, internal_ipv6_prefix: {}}
