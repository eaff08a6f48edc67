kind: BigtableLogicalView
message: google.bigtable.admin.v2.LogicalView
crd: {group: bigtable, optional: [query]}
identity: {legacyStatusField: name, variables: {instance: {ref: {kind: BigtableInstance}}}}
status:
  name: {moveTo: name}
extraFields:
  status.observedState: {type: {}}
