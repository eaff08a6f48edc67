# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: SQLUser
message: google.cloud.sql.v1beta4.User
identity:
  # In MySQL, users of one name are different accounts if their hosts differ.
  patterns:
    - "projects/{project}/instances/{instance}/users/{user}"
    - "projects/{project}/instances/{instance}/hosts/{host}/users/{user}"
  id: client
  fields: {host: {variable: host}, name: id}
  variables:
    host: {ref: false}
    instance: {ref: {kind: SQLInstance, valueFrom: [status.externalRef, status.selfLink]}}
methods:
  get: {request: &which {host: {variable: host}, name: id}}
  # A listed user would be exported without its host.
  list: false
  create: {name: Insert}
  update: {request: *which}
  delete: {request: *which}
busy:
  - {code: INVALID_ARGUMENT, message: some objects depend on it}
# The mock would take the first value of the enum for none.
mockValues: {type: BUILT_IN}
fields:
  database_roles: &roles {omit: notYetTriaged, because: an update takes roles only as options that add or revoke}
  dual_password_type: {omit: notYetTriaged, because: it asks for an action and describes no state}
  iam_email: {outputOnly: true}
  iam_status: {outputOnly: true}
  kind: {omit: internal, because: it only names the type of its message}
  password: {unreadable: true}
  server_roles: *roles
  sqlserver_user_details: {outputOnly: true}
  type: {immutable: true}
status:
  sqlserver_user_details: {moveTo: sqlServerUserDetails, type: list}
extraFields:
  spec.passwordPolicy.status: {ignored: the service sets it, type: [{locked: boolean, passwordExpirationTime: string}]}
