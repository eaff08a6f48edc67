kind: BigtableAuthorizedView
message: google.bigtable.admin.v2.AuthorizedView
crd: {group: bigtable}
identity: {variables: {table: {ref: {kind: BigtableTable}}}}
extraFields:
  status.observedState: {type: {}}
