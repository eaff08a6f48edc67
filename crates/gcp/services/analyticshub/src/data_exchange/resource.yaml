kind: BigQueryAnalyticsHubDataExchange
message: google.cloud.bigquery.analyticshub.v1.DataExchange
crd: {group: bigqueryanalyticshub, optional: [displayName], otherVersions: [v1alpha1], version: v1beta1}
