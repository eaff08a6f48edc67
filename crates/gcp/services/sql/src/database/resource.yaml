# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: SQLDatabase
message: google.cloud.sql.v1beta4.Database
identity:
  id: client
  fields: {name: id}
  variables:
    instance: {ref: {kind: SQLInstance, valueFrom: [status.externalRef, status.selfLink]}}
methods:
  create: {name: Insert}
  update: {name: Update}
busy:
  - {code: INVALID_ARGUMENT, message: being accessed by other users}
mockValues:
  self_link: "https://sqladmin.googleapis.com/sql/v1beta4/projects/{project}/instances/{instance}/databases/{id}"
fields:
  charset: {readsAs: {UTF8: [utf8, utf8mb3], utf8: [UTF8, utf8mb3]}}
  collation:
    readsAs:
      utf8_bin: [utf8mb3_bin]
      utf8_general_ci: [utf8mb3_general_ci]
      utf8_unicode_ci: [utf8mb3_unicode_ci]
  kind: {omit: internal, because: it only names the type of its message}
  self_link: {outputOnly: true}
status:
  self_link: {moveTo: selfLink}
extraFields:
  spec.deletionPolicy:
    description: "What deleting the object does to the database: DELETE (the default) or ABANDON."
    effects: {ABANDON: abandon, DELETE: nothing}
