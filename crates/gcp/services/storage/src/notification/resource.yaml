# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: StorageNotification
message: google.cloud.storage.v1.Notification
crd: {flatStatus: true, version: v1beta1}
identity:
  fields: {id: id, self_link: name}
  legacyStatusField: selfLink
  uniqueKey: [topic, payload_format, event_types, object_name_prefix, custom_attributes]
  variables: {bucket: {ref: {kind: StorageBucket, format: "{id}"}}}
methods:
  create: {request: {user_project: none}}
fields:
  event_types: {unordered: true}
  topic: {ref: {kind: PubSubTopic}}
status:
  id: {name: notificationId}
  self_link: {}
