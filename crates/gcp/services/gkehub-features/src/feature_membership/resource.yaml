# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: GKEHubFeatureMembership
message: google.cloud.gkehub.features.v1beta.MembershipFeatureSpec
crd: {flatStatus: true, group: gkehub, version: v1beta1}
part: {of: GKEHubFeature, merged: true}
identity:
  idField: membershipRef
  variables:
    project: {}
    location: {}
    membership_feature_spec: {ref: {kind: GKEHubMembership}}
absentWhen: {unset: [configmanagement, mesh, policycontroller, cloudbuild, fleetobservability, identityservice]}
fields:
  origin: {outputOnly: true}
  ConfigManagementConfigSync.metrics_gcp_service_account_email:
    name: metricsGcpServiceAccountRef
    ref: {kind: IAMServiceAccount}
  ConfigManagementGitConfig.gcp_service_account_email: &account {name: gcpServiceAccountRef, ref: {kind: IAMServiceAccount}}
  ConfigManagementGitConfig.secret_type: &optional {required: false}
  ConfigManagementGitConfig.sync_repo: *optional
  ConfigManagementGitConfig.sync_wait_secs: &number {type: string}
  ConfigManagementOciConfig.gcp_service_account_email: *account
  ConfigManagementOciConfig.secret_type: *optional
  ConfigManagementOciConfig.sync_repo: *optional
  ConfigManagementOciConfig.sync_wait_secs: *number
  ConfigManagementPolicyController.audit_interval_seconds: *number
extraFields:
  spec.membershipLocation: {ignored: the membership's name has its location}
