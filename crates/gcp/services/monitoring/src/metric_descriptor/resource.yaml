kind: MonitoringMetricDescriptor
message: google.api.MetricDescriptor
crd: {flatStatus: true, version: v1beta1}
identity:
  id: client
  idField: type
  idForm: path
  fields: {type: id}
  patterns: ["projects/{project}/metricDescriptors/{metric_descriptor}"]
labels: false
methods:
  get: {name: google.monitoring.v3.MetricService.GetMetricDescriptor}
createGraceSeconds: 60
fields:
  labels: {listKey: [key]}
  launch_stage: {unreadable: true}
  metadata: {unreadable: true}
  monitored_resource_types: {outputOnly: true}
  type: {required: true}
status: {name: {name: selfLink}}
