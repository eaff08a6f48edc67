kind: MonitoringGroup
message: google.monitoring.v3.Group
crd: {version: v1beta1}
identity: {patterns: ["projects/{project}/groups/{group}"], uniqueKey: [display_name, filter, parent_name]}
fields:
  parent_name: {ref: {kind: MonitoringGroup, expand: "projects/{project}/groups/{group}"}}
