kind: OrgPolicyCustomConstraint
message: google.cloud.orgpolicy.v2.CustomConstraint
crd: {otherVersions: [v1alpha1], version: v1beta1}
identity: {id: client}
fields:
  method_types: {unordered: true}
  resource_types: {unordered: true}
