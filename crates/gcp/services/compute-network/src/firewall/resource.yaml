# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeFirewall
message: google.cloud.compute.v1.Firewall
presets: [selfLinked]
fields:
  allowed: {name: allow, unordered: true}
  allowed.I_p_protocol: {name: protocol, readsAs: {TCP: [tcp], UDP: [udp], ICMP: [icmp], ALL: [all]}}
  allowed.ports: {unordered: true}
  denied: {name: deny, unordered: true}
  denied.I_p_protocol: {name: protocol, readsAs: {TCP: [tcp], UDP: [udp], ICMP: [icmp], ALL: [all]}}
  denied.ports: {unordered: true}
  destination_ranges: {unordered: true}
  direction: {immutable: true}
  log_config.enable: {moveTo: enableLogging, onRemove: reset}
  network: {ref: {kind: ComputeNetwork}, immutable: true}
  source_ranges: {unordered: true}
  source_service_accounts: {name: sourceServiceAccounts, ref: {kind: IAMServiceAccount}, unordered: true}
  source_tags: {unordered: true}
  target_service_accounts: {name: targetServiceAccounts, ref: {kind: IAMServiceAccount}, unordered: true}
  target_tags: {unordered: true}
