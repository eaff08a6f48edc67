# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: BigQueryRoutine
message: google.cloud.bigquery.v2.Routine
crd: {optional: [routineType]}
identity:
  patterns: ["projects/{project}/datasets/{dataset}/routines/{routine}"]
  fields:
    routine_reference.project_id: {variable: project}
    routine_reference.dataset_id: {variable: dataset}
    routine_reference.routine_id: id
  variables: {project: {}}
tokenInHeader: true
methods:
  create: {name: InsertRoutine}
  listsStubs: true
fields:
  arguments.data_type: &type {type: string, manual: true, description: "The type, as JSON."}
  definition_body: {required: true}
  return_table_type: *type
  return_type: *type
  routine_reference: {omit: internal, because: it is the name}
  routine_type: {immutable: true}
