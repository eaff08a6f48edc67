kind: NetworkServicesGateway
message: google.cloud.networkservices.v1.Gateway
crd: {flatStatus: true, version: v1beta1}
fields:
  addresses: {ref: false}
  scope: {immutable: true}
  all_ports: {onRemove: reset}
