kind: KMSCryptoKey
message: google.cloud.kms.v1.CryptoKey
crd: {version: v1beta1}
identity: {legacyStatusField: selfLink}
methods:
  # This stops the rotation, and the hook then destroys the versions.
  delete: {name: UpdateCryptoKey, request: {crypto_key.name: name, update_mask: {value: "rotationPeriod,nextRotationTime"}}}
  deleteNeedsForce: true
  extra: [ListCryptoKeyVersions, DestroyCryptoKeyVersion]
fields:
  purpose: {createDefault: ENCRYPT_DECRYPT}
  next_rotation_time: {advancesBy: rotation_period}
  version_template.protection_level: {immutable: true}
  key_access_justifications_policy.allowed_access_reasons: {unordered: true}
status:
  name: {moveTo: selfLink}
