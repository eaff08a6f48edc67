kind: IAMWorkloadIdentityPool
message: google.iam.v1beta.WorkloadIdentityPool
crd: {flatStatus: true, group: iam, version: v1beta1}
