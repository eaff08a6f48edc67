kind: MonitoringMonitoredProject
message: google.monitoring.metricsscope.v1.MonitoredProject
crd: {flatStatus: true, group: monitoring, version: v1beta1}
identity: {id: client, variables: {metrics_scope: {name: metricsScope, whole: true, ref: {format: "{id}"}}}}
methods:
  get: {name: GetMetricsScope}
  list: false
  extra: [google.cloud.resourcemanager.v3.Projects.GetProject]
  operation: {target: metadata}
