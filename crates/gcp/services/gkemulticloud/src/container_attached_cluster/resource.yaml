kind: ContainerAttachedCluster
message: google.cloud.gkemulticloud.v1.AttachedCluster
crd: {flatStatus: true, group: containerattached, version: v1beta1}
methods:
  delete: {request: {ignore_errors: {forceWhen: {spec: deletionPolicy, equals: DELETE_IGNORE_ERRORS}}}}
mask: {leaves: ["*"]}
fields:
  authorization.admin_groups: {unordered: true}
  authorization.admin_users: {unwrap: username, unordered: true}
  distribution: {immutable: true}
  fleet.project: {ref: {kind: Project, valueFrom: [status.number]}}
  logging_config.component_config.enable_components: {unordered: true}
  oidc_config: {immutable: true}
  tags: {immutable: true}
status: {fleet.membership: {moveTo: observedState.fleetMembership}, workload_identity_config: {type: list}}
extraFields:
  spec.fleet.membership: {ignored: the service sets it}
