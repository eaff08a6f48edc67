kind: LoggingLogSink
message: google.logging.v2.LogSink
crd: {flatStatus: true, version: v1beta1}
identity: {fields: {name: id}, variables: {billing_account: {ref: {kind: BillingAccount}}}}
methods:
  update: {request: {unique_writer_identity: {spec: uniqueWriterIdentity}}}
mockValues: {writer_identity: "serviceAccount:service-{projectNumber}@gcp-sa-logging.iam.gserviceaccount.com"}
fields:
  destination:
    moveTo: destination.bigQueryDatasetRef
    ref: {kind: BigQueryDataset, format: "bigquery.googleapis.com/{name}"}
    also:
      - {moveTo: destination.loggingLogBucketRef, ref: {kind: LoggingLogBucket, format: "logging.googleapis.com/{name}"}}
      - {moveTo: destination.pubSubTopicRef, ref: {kind: PubSubTopic, format: "pubsub.googleapis.com/{name}"}}
      - moveTo: destination.storageBucketRef
        ref: {kind: StorageBucket, expand: "storage.googleapis.com/{bucket}", format: "storage.googleapis.com/{id}"}
  output_version_format: {omit: internal, because: the service no longer uses it}
