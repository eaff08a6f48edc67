kind: DataCatalogPolicyTag
message: google.cloud.datacatalog.v1.PolicyTag
crd: {flatStatus: true, version: v1beta1}
identity: {legacyStatusField: name, uniqueKey: [display_name]}
fields:
  parent_policy_tag: {ref: {kind: DataCatalogPolicyTag}}
status: {name: {}}
extraFields:
  status.observedState: {type: {}}
