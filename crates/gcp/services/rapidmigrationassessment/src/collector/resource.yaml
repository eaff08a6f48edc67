kind: RapidMigrationAssessmentCollector
message: google.cloud.rapidmigrationassessment.v1.Collector
acronyms: [OS, URI]
fields:
  labels: {}
  service_account: {ref: {kind: IAMServiceAccount}}
  collection_days: {createDefault: 30}
  expected_asset_count: {createDefault: 100}
