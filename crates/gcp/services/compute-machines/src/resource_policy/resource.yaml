# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeResourcePolicy
message: google.cloud.compute.v1.ResourcePolicy
identity: {legacyStatusField: selfLink}
fields:
  description: {immutable: true}
  disk_consistency_group_policy: {immutable: true, moveTo: diskConsistencyGroupPolicy.enabled, type: boolean}
  group_placement_policy: {immutable: true}
  instance_schedule_policy: {immutable: true}
  snapshot_schedule_policy: {immutable: true}
status: {self_link: {moveTo: selfLink}}
extraFields: {spec.groupPlacementPolicy.maxDistance: {type: integer, unsupported: only the beta API has it}}
