kind: SecurityCenterBigQueryExport
message: google.cloud.securitycenter.v1.BigQueryExport
fields:
  dataset: {ref: {kind: BigQueryDataset}}
extraFields:
  spec.location: {ignored: it is not a part of the resource's name}
