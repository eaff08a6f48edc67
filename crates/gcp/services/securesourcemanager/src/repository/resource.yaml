kind: SecureSourceManagerRepository
message: google.cloud.securesourcemanager.v1.Repository
crd: {otherVersions: [v1alpha1], version: v1beta1}
acronyms: [HTTPS]
fields:
  initial_config: {immutable: true}
status: {etag: {}}
