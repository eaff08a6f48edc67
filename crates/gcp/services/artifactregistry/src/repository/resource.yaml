kind: ArtifactRegistryRepository
message: google.devtools.artifactregistry.v1.Repository
crd: {flatStatus: true, version: v1beta1}
identity: {legacyStatusField: name}
fields:
  cleanup_policies: {entries: {key: id}}
  kms_key_name: {ref: {kind: KMSCryptoKey}}
status: {name: {}}
