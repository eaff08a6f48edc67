# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeForwardingRule
message: google.cloud.compute.v1.ForwardingRule
presets: [selfLinked]
crd: {requireSpec: false}
identity: {variables: {region: {required: true}}}
labels: {sentAfterCreate: true}
fields:
  all_ports: {immutable: true}
  backend_service: {ref: {kind: ComputeBackendService}}
  description: {immutable: true}
  I_p_address:
    moveTo: ipAddress.ip
    immutable: true
    also: [{moveTo: ipAddress.addressRef, ref: {kind: ComputeAddress}}]
  I_p_protocol: {name: ipProtocol, immutable: true}
  ip_version: {immutable: true}
  is_mirroring_collector: {immutable: true}
  load_balancing_scheme: {immutable: true}
  metadata_filters: {immutable: true}
  network: {ref: {kind: ComputeNetwork}}
  network_tier: {immutable: true}
  no_automate_dns_zone: {immutable: true}
  port_range: {immutable: true, alias: true}
  ports: {immutable: true, unordered: true}
  psc_connection_status: {outputOnly: true}
  service_directory_registrations: {immutable: true}
  service_label: {immutable: true}
  source_ip_ranges: {immutable: true}
  subnetwork: {immutable: true, ref: {kind: ComputeSubnetwork}}
  target:
    moveTo: target.targetHTTPProxyRef
    ref: {kind: ComputeTargetHTTPProxy}
    also:
      - {moveTo: target.googleAPIsBundle}
      - {moveTo: target.serviceAttachmentRef, ref: {kind: ComputeServiceAttachment}}
      - {moveTo: target.targetGRPCProxyRef, ref: {kind: ComputeTargetGRPCProxy}}
      - {moveTo: target.targetHTTPSProxyRef, ref: {kind: ComputeTargetHTTPSProxy}}
      - {moveTo: target.targetSSLProxyRef, ref: {kind: ComputeTargetSSLProxy}}
      - {moveTo: target.targetTCPProxyRef, ref: {kind: ComputeTargetTCPProxy}}
      - {moveTo: target.targetVPNGatewayRef, ref: {kind: ComputeTargetVPNGateway}}
status: {label_fingerprint: {}, psc_connection_id: {type: string}, target: {}}
extraFields:
  spec.target.memorystoreInstanceServiceAttachment:
    type: {connectionType: string, memorystoreInstanceRef: ref}
    unsupported: give the attachment's name in serviceAttachmentRef.external
  spec.target.redisClusterServiceAttachment:
    type: {connectionType: string, redisClusterRef: ref}
    unsupported: give the attachment's name in serviceAttachmentRef.external
