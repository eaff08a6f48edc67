kind: DataplexDataScan
message: google.cloud.dataplex.v1.DataScan
crd:
  optional: [dataQualitySpec.postScanActions.notificationReport.recipients, dataQualitySpec.rules, executionSpec.trigger.schedule.cron]
fields:
  data_profile_spec.post_scan_actions.bigquery_export.results_table: {ref: {kind: BigQueryTable}}
  data_quality_spec.post_scan_actions.bigquery_export.results_table: {ref: {kind: BigQueryTable}}
  data_quality_spec.post_scan_actions.notification_report.job_end_trigger: {type: json}
  data_quality_spec.post_scan_actions.notification_report.job_failure_trigger: {type: json}
  data_quality_spec.rules.non_null_expectation: {type: json}
  data_quality_spec.rules.uniqueness_expectation: {type: json}
  execution_spec.trigger.on_demand: {type: json}
  labels: {}
status:
  data_discovery_result.bigquery_publishing: {type: json}
  data_documentation_result: {type: json}
  data_profile_result.post_scan_actions_result: {type: json}
  data_quality_result.columns: {itemType: json}
  data_quality_result.dimensions: {itemType: json}
  data_quality_result.post_scan_actions_result: {type: json}
  data_quality_result.rules: {itemType: json}
