kind: OrgPolicyPolicy
message: google.cloud.orgpolicy.v2.Policy
crd: {otherVersions: [v1alpha1], version: v1beta1}
mask: {prefix: policy.}
