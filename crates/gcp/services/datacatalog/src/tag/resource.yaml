kind: DataCatalogTag
message: google.cloud.datacatalog.v1.Tag
crd: {optional: [fields]}
identity: {uniqueKey: [template, column]}
methods:
  get: {name: ListTags}
mask: {only: [fields]}
fields:
  template: {ref: {kind: DataCatalogTagTemplate}}
