kind: PubSubSubscription
message: google.pubsub.v1.Subscription
crd: {version: v1beta1}
createGraceSeconds: 120
fields:
  bigquery_config.table: {ref: {kind: BigQueryTable, format: "{projects}.{datasets}.{tables}"}}
  cloud_storage_config.bucket: {ref: {kind: StorageBucket}}
  topic: {immutable: true, ref: {expand: "projects/{project}/topics/{topic}"}}
  dead_letter_policy.dead_letter_topic: {ref: {expand: "projects/{project}/topics/{topic}"}}
  filter: {immutable: true}
  enable_message_ordering: {immutable: true}
  push_config.attributes: {unreadable: true}
extraFields:
  spec.cloudStorageConfig.state: {ignored: the service sets it}
