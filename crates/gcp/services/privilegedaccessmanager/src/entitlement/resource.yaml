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
  AccessControlEntry.principals: {unordered: true}
  additional_notification_targets.admin_email_recipients: {unordered: true}
  additional_notification_targets.requester_email_recipients: {unordered: true}
  approval_workflow.manual_approvals.steps.approver_email_recipients: {unordered: true}
  privileged_access.gcp_iam_access.role_bindings: {unordered: true}
  privileged_access.gcp_iam_access.resource: {createDefault: "//cloudresourcemanager.googleapis.com/{container}"}
  privileged_access.gcp_iam_access.resource_type: {createDefault: "cloudresourcemanager.googleapis.com/{containerKind}"}
status: {etag: {}}
