kind: CloudBatchResourceAllowance
message: google.cloud.batch.v1alpha.ResourceAllowance
crd:
  group: batch
  optional: [notifications.pubsubTopicRef, usageResourceAllowance.spec, usageResourceAllowance.spec.limit, usageResourceAllowance.spec.limit.limit, usageResourceAllowance.spec.type]
fields:
  notifications.pubsub_topic: {ref: {kind: PubSubTopic}}
extraFields:
  spec.labels: {type: {"*": string}, ignored: "labels come from metadata.labels, as in Config Connector"}
