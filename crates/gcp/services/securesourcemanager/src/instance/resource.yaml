kind: SecureSourceManagerInstance
message: google.cloud.securesourcemanager.v1.Instance
crd: {optional: [privateConfig.isPrivate], otherVersions: [v1alpha1], requireSpec: false, version: v1beta1}
acronyms: [HTTP, SSH]
fields: {labels: {}}
