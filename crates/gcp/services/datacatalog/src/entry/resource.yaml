kind: DataCatalogEntry
message: google.cloud.datacatalog.v1.Entry
crd: {optional: [gcsFilesetSpec.filePatterns, schema.columns.rangeElementType.type]}
acronyms: [GCS, ID, SQL, URI]
absent: [{code: PERMISSION_DENIED, message: No permission to get Entry}]
fields:
  labels: {}
  schema.columns.subcolumns: {itemType: json, schemaless: true}
status: {linked_resource: {}, usage_signal: {}}
extraFields:
  spec.dataSourceConnectionSpec.bigqueryConnectionSpec: {ignored: the service sets it, type: {cloudSQL: {database: string, instanceID: string, type: string}, connectionType: string, hasCredential: boolean}}
