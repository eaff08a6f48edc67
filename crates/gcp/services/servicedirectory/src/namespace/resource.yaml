kind: ServiceDirectoryNamespace
message: google.cloud.servicedirectory.v1beta1.Namespace
crd: {version: v1beta1}
identity: {legacyStatusField: name}
status:
  name: {moveTo: name}
