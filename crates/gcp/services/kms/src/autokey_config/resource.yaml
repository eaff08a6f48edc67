kind: KMSAutokeyConfig
message: google.cloud.kms.v1.AutokeyConfig
crd: {otherVersions: [v1alpha1], version: v1beta1}
fields:
  key_project: {name: keyProject, ref: {kind: Project}}
