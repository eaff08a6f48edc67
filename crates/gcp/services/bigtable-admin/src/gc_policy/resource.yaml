# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: BigtableGCPolicy
message: google.bigtable.admin.v2.ColumnFamily
crd:
  description: The rule by which the cells of a column family are deleted.
  flatStatus: true
  group: bigtable
  version: v1beta1
part: {of: BigtableTable, field: column_families, alsoInSpec: true}
identity:
  idField: columnFamily
  variables: {instance: {ref: {kind: BigtableInstance}}}
methods:
  # The family is the table's. This kind only sets and clears its rule.
  create: false
  update:
    name: ModifyColumnFamilies
    request:
      ignore_warnings: &warnings {annotation: ignore-warnings}
      modifications.id: id
      modifications.update.gc_rule: {field: gc_rule}
  delete:
    name: ModifyColumnFamilies
    request: {ignore_warnings: *warnings, modifications.id: id, modifications.update.gc_rule: {value: {}}}
fields:
  gc_rule:
    name: gcRules
    type: string
    manual: true
    description: 'JSON, such as {"mode": "union", "rules": [{"max_age": "15h"}, {"max_version": 2}]}.'
  value_type: {omit: internal, because: it is a setting of the table}
extraFields:
  spec.deletionPolicy:
    effects: {ABANDON: abandon}
    description: "With ABANDON, the rule stays in force when the object is deleted."
  spec.maxAge:
    type: [{days: integer, duration: string}]
    description: In place of gcRules, the age at which a cell is deleted.
  spec.maxVersion:
    type: [{number: integer}]
    description: In place of gcRules, how many versions of a cell are kept.
  spec.mode: {description: "UNION or INTERSECTION, for maxAge together with maxVersion."}
