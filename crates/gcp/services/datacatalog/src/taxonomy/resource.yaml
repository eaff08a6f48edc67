kind: DataCatalogTaxonomy
message: google.cloud.datacatalog.v1.Taxonomy
crd: {version: v1beta1, optional: [region]}
identity: {legacyStatusField: name, variables: {location: {name: region}}, uniqueKey: [display_name]}
status: {name: {moveTo: name}}
extraFields:
  status.observedState.taxonomyTimestamps.expiredTime: {}
