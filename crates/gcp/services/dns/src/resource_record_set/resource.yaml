# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: DNSRecordSet
message: google.cloud.dns.v1.ResourceRecordSet
crd: {version: v1beta1}
identity:
  idField: type
  fields: {name: {variable: name}, type: id}
  variables:
    managed_zone: {ref: {kind: DNSManagedZone}}
    name: {ref: false}
methods:
  # `export` cannot make a name of two parts from a listed set.
  list: false
fields:
  type: {required: true}
  rrdatas:
    unordered: true
    also: [{name: rrdatasRefs, ref: {kind: ComputeAddress}}]
  routing_policy.geo: {excludes: [primary_backup, wrr]}
  routing_policy.primary_backup: {excludes: [geo, wrr]}
  routing_policy.wrr: {excludes: [geo, primary_backup]}
  routing_policy.geo.enable_fencing: {moveTo: routingPolicy.enableGeoFencing, onRemove: reset}
  routing_policy.geo.items: {moveTo: routingPolicy.geo, listKey: [location]}
  routing_policy.health_check:
    onRemove: reset
    ref:
      kind: ComputeHealthCheck
      expand: "projects/{project}/global/healthChecks/{health_check}"
      format: "https://www.googleapis.com/compute/v1/{name}"
  routing_policy.primary_backup.backup_geo_targets.enable_fencing:
    moveTo: routingPolicy.primaryBackup.enableGeoFencingForBackups
  routing_policy.primary_backup.backup_geo_targets.items:
    {moveTo: routingPolicy.primaryBackup.backupGeo, listKey: [location]}
  routing_policy.primary_backup.primary_targets: {name: primary}
  routing_policy.primary_backup.trickle_traffic: {name: trickleRatio}
  routing_policy.wrr.items: {moveTo: routingPolicy.wrr}
  RRSetRoutingPolicyGeoPolicyGeoPolicyItem.rrdatas: &itemAddresses
    {name: rrdatasRefs, ref: {kind: ComputeAddress}, unordered: true}
  RRSetRoutingPolicyWrrPolicyWrrPolicyItem.rrdatas: *itemAddresses
  RRSetRoutingPolicyLoadBalancerTarget.ip_address: {ref: {kind: ComputeAddress}}
  RRSetRoutingPolicyLoadBalancerTarget.network_url:
    name: networkRef
    ref:
      kind: ComputeNetwork
      expand: "projects/{project}/global/networks/{network}"
      format: "https://www.googleapis.com/compute/v1/{name}"
  RRSetRoutingPolicyLoadBalancerTarget.project: {ref: {kind: Project, format: "{id}"}}
  RRSetRoutingPolicyLoadBalancerTarget.region:
    ref: {kind: ComputeForwardingRule, valueFrom: [spec.location], format: "{id}"}
  signature_rrdatas: &signature {omit: internal, outputOnly: true, because: the service signs the records}
  RRSetRoutingPolicyGeoPolicyGeoPolicyItem.signature_rrdatas: *signature
  RRSetRoutingPolicyWrrPolicyWrrPolicyItem.signature_rrdatas: *signature
