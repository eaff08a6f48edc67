kind: OSConfigOSPolicyAssignment
message: google.cloud.osconfig.v1.OSPolicyAssignment
crd: {flatStatus: true, version: v1beta1}
status: {etag: {}}
extraFields:
  spec.skipAwaitRollout: {type: boolean, ignored: the object is Ready once the rollout has ended}
