kind: MonitoringServiceLevelObjective
message: google.monitoring.v3.ServiceLevelObjective
crd: {flatStatus: true, version: v1beta1}
identity:
  variables: {project: {}}
  patterns: ["projects/{project}/services/{service}/serviceLevelObjectives/{service_level_objective}"]
fields:
  BasicSli.availability: {type: json}
extraFields:
  spec.serviceLevelIndicator.basicSli.latency.experience: {unsupported: no field of the API is known to take it}
  spec.serviceLevelIndicator.basicSli.operationAvailability: {type: json, unsupported: no field of the API is known to take it}
  spec.serviceLevelIndicator.basicSli.operationLatency: {type: {experience: string, threshold: string}, unsupported: no field of the API is known to take it}
  spec.serviceLevelIndicator.windowsBased.goodTotalRatioThreshold.basicSliPerformance.latency.experience: {unsupported: no field of the API is known to take it}
  spec.serviceLevelIndicator.windowsBased.goodTotalRatioThreshold.basicSliPerformance.operationAvailability: {type: json, unsupported: no field of the API is known to take it}
  spec.serviceLevelIndicator.windowsBased.goodTotalRatioThreshold.basicSliPerformance.operationLatency: {type: {experience: string, threshold: string}, unsupported: no field of the API is known to take it}
  status.createTime: {}
  status.deleteTime: {}
  status.serviceManagementOwned: {type: boolean}
