kind: KMSImportJob
message: google.cloud.kms.v1.ImportJob
crd: {otherVersions: [v1alpha1], version: v1beta1}
identity: {variables: {key_ring: {name: kmsKeyRingRef}}}
