kind: KMSKeyRing
message: google.cloud.kms.v1.KeyRing
crd: {version: v1beta1}
identity: {legacyStatusField: selfLink}
status:
  name: {moveTo: selfLink}
