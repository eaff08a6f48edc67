# yaml-language-server: $schema=../../.krmgen/service.schema.json
defaults:
  crd: {flatStatus: true}
  identity: {id: client}
  fields:
    kind: &constant {omit: internal, because: it only names the message's type}
    ManagedZoneCloudLoggingConfig.kind: *constant
    ManagedZoneForwardingConfig.kind: *constant
    ManagedZoneForwardingConfigNameServerTarget.kind: *constant
    ManagedZoneForwardingConfigOutboundEndpoint.kind: *constant
    ManagedZonePeeringConfig.kind: *constant
    ManagedZonePeeringConfigTargetNetwork.kind: *constant
    ManagedZonePrivateVisibilityConfig.kind: *constant
    ManagedZonePrivateVisibilityConfigGKECluster.kind: *constant
    ManagedZonePrivateVisibilityConfigNetwork.kind: *constant
    ManagedZoneReverseLookupConfig.kind: *constant
    ManagedZoneServiceDirectoryConfig.kind: *constant
    ManagedZoneServiceDirectoryConfigNamespace.kind: *constant
    PolicyAlternativeNameServerConfig.kind: *constant
    PolicyAlternativeNameServerConfigOutboundEndpoint.kind: *constant
    PolicyAlternativeNameServerConfigTargetNameServer.kind: *constant
    PolicyDns64Config.kind: *constant
    PolicyDns64ConfigScope.kind: *constant
    PolicyNetwork.kind: *constant
    RRSetRoutingPolicy.kind: *constant
    RRSetRoutingPolicyGeoPolicy.kind: *constant
    RRSetRoutingPolicyGeoPolicyGeoPolicyItem.kind: *constant
    RRSetRoutingPolicyLoadBalancerTarget.kind: *constant
    RRSetRoutingPolicyPrimaryBackupPolicy.kind: *constant
    RRSetRoutingPolicyWrrPolicy.kind: *constant
    RRSetRoutingPolicyWrrPolicyWrrPolicyItem.kind: *constant
    ResourceRecordSet.kind: *constant
    ResponsePolicyGKECluster.kind: *constant
    ResponsePolicyNetwork.kind: *constant
