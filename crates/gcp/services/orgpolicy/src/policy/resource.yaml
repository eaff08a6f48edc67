kind: OrgPolicyPolicy
message: google.cloud.orgpolicy.v2.Policy
crd: {otherVersions: [v1alpha1], version: v1beta1}
mask: {prefix: policy.}
fields:
  PolicySpec.rules: {unordered: true}
  PolicySpec.PolicyRule.StringValues.allowed_values: {unordered: true}
  PolicySpec.PolicyRule.StringValues.denied_values: {unordered: true}
