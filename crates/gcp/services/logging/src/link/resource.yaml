kind: LoggingLink
message: google.logging.v2.Link
crd: {optional: [loggingLogBucketRef], otherVersions: [v1alpha1], version: v1beta1}
acronyms: [ID]
identity: {variables: {bucket: {name: loggingLogBucketRef, ref: {kind: LoggingLogBucket}}}}
status:
  bigquery_dataset: {name: bigQueryDataset}
