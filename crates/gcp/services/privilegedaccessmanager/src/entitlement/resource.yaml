kind: PrivilegedAccessManagerEntitlement
message: google.cloud.privilegedaccessmanager.v1.Entitlement
crd:
  optional: [privilegedAccess.gcpIAMAccess.resource, privilegedAccess.gcpIAMAccess.resourceType]
  otherVersions: [v1alpha1]
  requireSpec: false
  version: v1beta1
acronyms: [IAM]
fields:
  requester_justification_config.not_mandatory: {type: json}
  requester_justification_config.unstructured: {type: json}
status: {etag: {}}
