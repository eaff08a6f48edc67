kind: IAMWorkloadIdentityPoolProvider
message: google.iam.v1beta.WorkloadIdentityPoolProvider
crd: {flatStatus: true, group: iam, version: v1beta1}
identity: {variables: {location: {}, project: {}, workload_identity_pool: {}}}
fields:
  oidc.allowed_audiences: {unordered: true}
extraFields:
  spec.aws.stsUri: {ignored: the service sets it, type: [string]}
