kind: Workstation
message: google.cloud.workstations.v1.Workstation
crd: {otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {workstation_config: {name: parentRef}}}
fields:
  annotations: {entries: {key: key, value: value}}
  labels: {entries: {key: key, value: value}}
status: {etag: {}}
