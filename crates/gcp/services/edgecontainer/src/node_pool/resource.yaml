kind: EdgeContainerNodePool
message: google.cloud.edgecontainer.v1.NodePool
crd: {flatStatus: true, version: v1beta1}
identity: {variables: {location: {}, project: {}}}
fields:
  node_location: {immutable: true}
extraFields:
  spec.localDiskEncryption.kmsKeyActiveVersion: {ignored: the service sets it}
  spec.localDiskEncryption.kmsKeyState: {ignored: the service sets it}
