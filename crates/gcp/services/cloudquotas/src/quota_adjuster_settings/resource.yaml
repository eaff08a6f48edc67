kind: APIQuotaAdjusterSettings
message: google.api.cloudquotas.v1beta.QuotaAdjusterSettings
crd: {group: cloudquota, otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {location: {default: global}}}
status: {etag: {}}
extraFields:
  spec.resourceID: {ignored: "there is only one such resource, so it has no id"}
