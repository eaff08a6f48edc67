kind: BigtableAppProfile
message: google.bigtable.admin.v2.AppProfile
crd: {group: bigtable, version: v1beta1}
identity: {legacyStatusField: name, variables: {instance: {ref: {kind: BigtableInstance}}}}
fields:
  multi_cluster_routing_use_any: {also: [{name: multiClusterRoutingUseAny, type: boolean}], name: multiClusterRoutingUseAnySettings}
  multi_cluster_routing_use_any.cluster_ids: {moveTo: multiClusterRoutingClusterIds}
status:
  name: {moveTo: name}
