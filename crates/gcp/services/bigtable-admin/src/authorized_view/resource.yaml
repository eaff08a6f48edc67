kind: BigtableAuthorizedView
message: google.bigtable.admin.v2.AuthorizedView
crd: {group: bigtable}
identity: {variables: {table: {ref: {kind: BigtableTable}}}}
methods:
  update: {request: {ignore_warnings: {annotation: ignore-warnings}}}
extraFields:
  status.observedState: {type: {}}
