kind: APIQuotaPreference
message: google.api.cloudquotas.v1beta.QuotaPreference
crd: {group: cloudquota, optional: [quotaConfig.preferredValue], version: v1beta1}
acronyms: [ID]
identity: {variables: {location: {default: global}}}
methods:
  update: {request: {ignore_safety_checks: {spec: ignoreSafetyChecks}}}
status: {etag: {}}
