kind: LoggingLogMetric
message: google.logging.v2.LogMetric
crd: {flatStatus: true, version: v1beta1}
fields:
  bucket_name: {name: loggingLogBucketRef, ref: {kind: LoggingLogBucket}}
status: {metric_descriptor.description: {}, metric_descriptor.name: {}, metric_descriptor.type: {}}
