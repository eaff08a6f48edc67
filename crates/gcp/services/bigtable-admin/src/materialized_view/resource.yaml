kind: BigtableMaterializedView
message: google.bigtable.admin.v2.MaterializedView
crd: {group: bigtable, optional: [instanceRef, query]}
identity: {legacyStatusField: name, variables: {instance: {ref: {kind: BigtableInstance}}}}
status:
  name: {moveTo: name}
extraFields:
  status.observedState: {type: {}}
