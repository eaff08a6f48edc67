kind: LoggingLogMetric
message: google.logging.v2.LogMetric
crd: {flatStatus: true, version: v1beta1}
identity: {fields: {name: id}, idForm: escaped}
fields:
  bucket_name: {name: loggingLogBucketRef, ref: {kind: LoggingLogBucket}}
  metric_descriptor.labels: {unordered: true}
  metric_descriptor.launch_stage: {unreadable: true}
  metric_descriptor.metadata: {unreadable: true}
  metric_descriptor.metric_kind: {immutable: true}
  metric_descriptor.value_type: {immutable: true}
status: {metric_descriptor.description: {}, metric_descriptor.name: {}, metric_descriptor.type: {}}
