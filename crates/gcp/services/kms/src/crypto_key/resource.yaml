kind: KMSCryptoKey
message: google.cloud.kms.v1.CryptoKey
crd: {version: v1beta1}
identity: {legacyStatusField: selfLink}
methods: {delete: false}
status:
  name: {moveTo: selfLink}
