kind: ArtifactRegistryRepository
message: google.devtools.artifactregistry.v1.Repository
crd: {flatStatus: true, version: v1beta1}
identity: {legacyStatusField: name}
fields:
  cleanup_policies: {entries: {key: id}}
  kms_key_name: {ref: {kind: KMSCryptoKey}, immutable: true}
  cleanup_policies.id: {omit: internal, because: a hook copies it from the map's key}
  format: {immutable: true}
  mode: {immutable: true}
  virtual_repository_config.upstream_policies: {unordered: true}
status: {name: {}}
