kind: IAMDenyPolicy
message: google.iam.v2.Policy
crd: {group: iam}
identity:
  patterns:
    - projects/{project}/denypolicies/{policy}
    - folders/{folder}/denypolicies/{policy}
    - organizations/{organization}/denypolicies/{policy}
  id: client
  serviceName: "policies/cloudresourcemanager.googleapis.com%2F{escapedParent}/denypolicies/{id}"
methods:
  create:
    request: {parent: {text: "policies/cloudresourcemanager.googleapis.com%2F{escapedParent}/denypolicies"}}
  # Its replies leave out the rules.
  list: false
mockValues: {kind: DenyPolicy}
fields:
  managing_authority: {outputOnly: true}
  uid: {outputOnly: true}
  DenyRule.denied_permissions: {unordered: true}
  DenyRule.denied_principals: {unordered: true}
  DenyRule.exception_permissions: {unordered: true}
  DenyRule.exception_principals: {unordered: true}
