kind: MonitoringAlertPolicy
message: google.monitoring.v3.AlertPolicy
crd:
  flatStatus: true
  optional: [conditions.conditionAbsent.filter, conditions.conditionThreshold.filter]
  version: v1beta1
identity: {legacyStatusField: name}
fields:
  notification_channels: {name: notificationChannels, ref: {kind: MonitoringNotificationChannel}, unordered: true}
  conditions.name: {serviceAssigned: true}
  creation_record: {serviceAssigned: true}
  mutation_record: {serviceAssigned: true}
  validity: {serviceAssigned: true}
  documentation.mime_type: {createDefault: text/markdown}
status:
  creation_record: {type: list}
  name: {}
