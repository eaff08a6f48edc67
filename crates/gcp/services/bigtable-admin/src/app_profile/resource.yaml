kind: BigtableAppProfile
message: google.bigtable.admin.v2.AppProfile
crd: {group: bigtable, version: v1beta1}
identity: {legacyStatusField: name, variables: {instance: {ref: {kind: BigtableInstance}}}}
methods:
  create: {request: {ignore_warnings: {annotation: ignore-warnings}}}
  update: {request: {ignore_warnings: {annotation: ignore-warnings}}}
  delete: {request: {ignore_warnings: {value: true}}}
fields:
  multi_cluster_routing_use_any: {also: [{name: multiClusterRoutingUseAny, type: boolean}], name: multiClusterRoutingUseAnySettings}
  multi_cluster_routing_use_any.cluster_ids: {moveTo: multiClusterRoutingClusterIds, unordered: true}
status:
  name: {moveTo: name}
extraFields:
  spec.ignoreWarnings: {type: boolean, description: "Whether a create or an update skips the safety checks, as with the annotation `ignore-warnings`."}
