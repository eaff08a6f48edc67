kind: SpannerInstance
message: google.spanner.admin.instance.v1.Instance
crd:
  group: spanner
  optional: [autoscalingConfig.autoscalingLimits, autoscalingConfig.autoscalingTargets, autoscalingConfig.autoscalingTargets.storageUtilizationPercent]
  scale: {specReplicasPath: .spec.numNodes, statusReplicasPath: .status.observedState.numNodes}
  version: v1beta1
# The service takes a lower edition only in a call that changes nothing else.
methods: {routes: [{name: UpdateInstance, fields: [edition]}]}
fields:
  config: {expand: "projects/{project}/instanceConfigs/{instance_config}", immutable: true}
  labels: {}
  node_count: {name: numNodes, createDefault: 1, excludes: [processing_units]}
  processing_units: {excludes: [node_count]}
  autoscaling_config: {excludes: [node_count, processing_units]}
status:
  node_count: {name: numNodes}
  processing_units: {}
  state: {moveTo: state}
