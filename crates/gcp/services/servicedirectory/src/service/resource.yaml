kind: ServiceDirectoryService
message: google.cloud.servicedirectory.v1beta1.Service
crd: {version: v1beta1}
identity: {legacyStatusField: name}
labels: {field: metadata}
status:
  name: {moveTo: name}
