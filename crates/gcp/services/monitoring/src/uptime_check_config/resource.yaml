kind: MonitoringUptimeCheckConfig
message: google.monitoring.v3.UptimeCheckConfig
crd: {version: v1beta1}
identity: {patterns: ["projects/{project}/uptimeCheckConfigs/{uptime_check_config}"]}
mask: {descend: [http_check]}
fields:
  http_check.auth_info.password: {unreadable: true}
  http_check.headers: {unreadable: true}
  monitored_resource: {immutable: true}
  monitored_resource.labels: {name: filterLabels, serviceKeys: [project_id]}
  resource_group: {immutable: true}
  resource_group.group_id: {name: groupRef, ref: {format: "{id}", kind: MonitoringGroup}}
  selected_regions: {unordered: true}
