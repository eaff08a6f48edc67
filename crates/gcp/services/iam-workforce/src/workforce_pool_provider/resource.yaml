kind: IAMWorkforcePoolProvider
message: google.cloud.workforcepools.v1.WorkforcePoolProvider
crd: {flatStatus: true, group: iam, version: v1beta1}
identity: {variables: {location: {}}}
fields:
  GoogleIamAdminV1WorkforcePoolProviderOidcClientSecretValue.plain_text: {secret: true}
