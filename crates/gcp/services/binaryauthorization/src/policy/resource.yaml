kind: BinaryAuthorizationPolicy
message: google.cloud.binaryauthorization.v1.Policy
crd: {flatStatus: true, version: v1beta1}
identity: {legacyStatusField: selfLink, patterns: ["projects/{project}/policy"]}
fields:
  AdmissionRule.require_attestations_by: {name: requireAttestationsBy, ref: {kind: BinaryAuthorizationAttestor, expand: "projects/{project}/attestors/{attestor}"}, unordered: true}
status: {name: {name: selfLink}}
