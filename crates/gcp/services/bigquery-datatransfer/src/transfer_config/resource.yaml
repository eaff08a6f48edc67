kind: BigQueryDataTransferConfig
message: google.cloud.bigquery.datatransfer.v1.TransferConfig
crd: {group: bigquerydatatransfer, otherVersions: [v1alpha1], version: v1beta1}
acronyms: [ID]
methods:
  create: {request: {service_account_name: {spec: serviceAccountRef}}}
  update: {request: {service_account_name: {spec: serviceAccountRef}}}
mask: {options: [service_account_name]}
fields:
  destination_dataset_id: {name: datasetRef, ref: {format: "{id}", kind: BigQueryDataset}}
  encryption_configuration.kms_key_name: {ref: {kind: KMSCryptoKey}}
  notification_pubsub_topic: {name: pubSubTopicRef, ref: {kind: PubSubTopic}}
  schedule_options_v2.event_driven_schedule.pubsub_subscription: {name: pubSubSubscriptionRef, ref: {kind: PubSubSubscription}}
  data_source_id: {immutable: true}
  schedule: {excludes: [schedule_options_v2]}
  schedule_options: {excludes: [schedule_options_v2]}
  schedule_options_v2: {excludes: [schedule, schedule_options]}
status: {name: {}, user_id: {}}
extraFields:
  spec.serviceAccountRef: {ref: {kind: IAMServiceAccount}}
# The state is that of its last run.
health: false
