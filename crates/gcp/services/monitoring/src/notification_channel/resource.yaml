kind: MonitoringNotificationChannel
message: google.monitoring.v3.NotificationChannel
crd: {flatStatus: true, version: v1beta1}
identity: {id: server, legacyStatusField: name, patterns: ["projects/{project}/notificationChannels/{channel}"]}
labels: {field: user_labels}
addedFields:
  auth_token: {description: The label `auth_token`.}
  password: {description: The label `password`.}
  service_key: {description: The label `service_key`.}
methods:
  delete: {request: {force: {forceWhen: {spec: forceDelete, equals: true}}}}
fields:
  auth_token: {moveTo: sensitiveLabels.authToken, secret: true}
  password: {moveTo: sensitiveLabels.password, secret: true}
  service_key: {moveTo: sensitiveLabels.serviceKey, secret: true}
  creation_record: {outputOnly: true}
  enabled: {createDefault: true}
  mutation_records: {outputOnly: true}
  type: {required: true}
  verification_status: {outputOnly: true}
status: {name: {}}
