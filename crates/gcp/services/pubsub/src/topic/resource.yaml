kind: PubSubTopic
message: google.pubsub.v1.Topic
crd: {version: v1beta1}
fields:
  message_storage_policy.allowed_persistence_regions: {unordered: true}
  schema_settings.schema: {ref: {expand: "projects/{project}/schemas/{schema}"}}
