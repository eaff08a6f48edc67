# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeRegionAutoscaler
message: google.cloud.compute.v1.Autoscaler
presets: [selfLinked]
crd: {version: v1alpha1}
identity: {patterns: ["projects/{project}/regions/{region}/autoscalers/{autoscaler}"]}
fields:
  autoscaling_policy.cool_down_period_sec: {name: cooldownPeriod}
  autoscaling_policy.cpu_utilization.utilization_target: {name: target}
  autoscaling_policy.custom_metric_utilizations: {name: metric}
  autoscaling_policy.custom_metric_utilizations.metric: {name: name}
  autoscaling_policy.custom_metric_utilizations.utilization_target: {name: target}
  autoscaling_policy.custom_metric_utilizations.utilization_target_type: {name: type}
  autoscaling_policy.load_balancing_utilization.utilization_target: {name: target}
  autoscaling_policy.max_num_replicas: {name: maxReplicas}
  autoscaling_policy.min_num_replicas: {name: minReplicas}
  autoscaling_policy.scale_in_control: {also: [{name: scaleDownControl}], because: that is its older name}
  autoscaling_policy.scale_in_control.max_scaled_in_replicas: {also: [{name: maxScaledDownReplicas}]}
  autoscaling_policy.scaling_schedules: {entries: {key: name}}
  target: {expand: "projects/{project}/regions/{region}/instanceGroupManagers/{manager}"}
