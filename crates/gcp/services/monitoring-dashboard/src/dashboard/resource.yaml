kind: MonitoringDashboard
message: google.monitoring.dashboard.v1.Dashboard
crd:
  group: monitoring
  optional: [columnLayout.columns.widgets.timeSeriesTable.dataSets.timeSeriesQuery, gridLayout.widgets.timeSeriesTable.dataSets.timeSeriesQuery, mosaicLayout.tiles.widget.timeSeriesTable.dataSets.timeSeriesQuery, rowLayout.rows.widgets.timeSeriesTable.dataSets.timeSeriesQuery]
  version: v1beta1
identity: {id: client}
fields:
  AlertChart.name: {name: alertPolicyRef, ref: {kind: MonitoringAlertPolicy, expand: "projects/{project}/alertPolicies/{policy}"}}
  ErrorReportingPanel.project_names: {ref: {kind: Project}}
  IncidentList.policy_names: {ref: {kind: MonitoringAlertPolicy, format: "alertPolicies/{id}"}}
  LogsPanel.resource_names: {name: resourceNames, ref: true}
status:
  etag: {moveTo: etag}
