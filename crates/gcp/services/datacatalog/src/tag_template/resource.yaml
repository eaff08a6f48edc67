kind: DataCatalogTagTemplate
message: google.cloud.datacatalog.v1.TagTemplate
crd: {optional: [fields, fields.type, fields.type.enumType.allowedValues.displayName]}
absent: [{code: PERMISSION_DENIED, message: or resource doesn't}]
methods:
  delete: {request: {force: {value: true}}}
  extra: [CreateTagTemplateField, UpdateTagTemplateField]
status: {dataplex_transfer_status: {}}
