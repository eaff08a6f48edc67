kind: MonitoringService
message: google.monitoring.v3.Service
crd: {version: v1beta1}
identity: {patterns: ["projects/{project}/services/{service}"]}
mask: {descend: [telemetry]}
fields:
  custom: {createDefault: {}}
