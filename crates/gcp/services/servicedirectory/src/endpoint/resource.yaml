kind: ServiceDirectoryEndpoint
message: google.cloud.servicedirectory.v1beta1.Endpoint
crd: {version: v1beta1}
identity: {legacyStatusField: name}
labels: {field: metadata}
fields:
  address: {ref: {kind: ComputeAddress}}
  network: {ref: {kind: ComputeNetwork}}
status:
  name: {moveTo: name}
