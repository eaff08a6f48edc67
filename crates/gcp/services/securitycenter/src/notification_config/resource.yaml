kind: SecurityCenterNotificationConfig
message: google.cloud.securitycenter.v1.NotificationConfig
crd: {flatStatus: true}
identity: {legacyStatusField: name, idField: configId}
mask: {descend: [streaming_config]}
fields:
  pubsub_topic: {ref: false}
status: {name: {}}
extraFields:
  spec.resourceID: {ignored: "`configId` gives the id"}
