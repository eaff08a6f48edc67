kind: EventarcTrigger
message: google.cloud.eventarc.v1.Trigger
crd: {flatStatus: true, version: v1beta1}
fields:
  channel: {ref: {kind: EventarcChannel}, immutable: true}
  destination.cloud_run: {name: cloudRunService}
  destination.cloud_run.service: {ref: {kind: RunService, format: "{id}"}}
  destination.gke.cluster: {ref: {kind: ContainerCluster}}
  event_filters: {name: matchingCriteria, unordered: true}
  transport: {immutable: true}
  transport.pubsub.topic: {ref: {kind: PubSubTopic}}
status: {etag: {}}
extraFields:
  status.resourceConditions: {type: {"*": string}}
