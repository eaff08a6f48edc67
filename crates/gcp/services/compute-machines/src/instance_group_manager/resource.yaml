# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeInstanceGroupManager
message: google.cloud.compute.v1.InstanceGroupManager
presets: [selfLinked]
crd: {optional: [location]}
fields:
  auto_healing_policies.health_check:
    ref: {kind: ComputeHealthCheck, expand: "projects/{project}/global/healthChecks/{check}"}
  description: {immutable: true}
  distribution_policy.zones: {immutable: true, unordered: true}
  distribution_policy.zones.zone: {expand: "projects/{project}/zones/{zone}"}
  instance_template: {ref: {kind: ComputeInstanceTemplate}}
  named_ports: {outputOnly: false, immutable: true}
  stateful_policy.preserved_state.external_i_ps: {name: externalIps}
  stateful_policy.preserved_state.internal_i_ps: {name: internalIps}
  target_pools: {name: targetPools, ref: {kind: ComputeTargetPool}}
  versions.instance_template: {ref: {kind: ComputeInstanceTemplate}}
status: {fingerprint: {}}
extraFields:
  spec.failoverAction: {unsupported: only the beta API has it}
  spec.serviceAccountRef: {type: ref, unsupported: only the beta API has it}
  spec.updatePolicy.minReadySec: {type: integer, unsupported: only the beta API has it}
  spec.versions.targetSize.calculated: {ignored: the service sets it, type: integer}
  status.status.stateful.isStateful: {type: boolean}
