# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ServiceNetworkingConnection
message: google.cloud.servicenetworking.v1.Connection
crd: {flatStatus: true, version: v1beta1}
identity:
  # The service has no name for it. There is one for each network and producer.
  patterns: ["projects/{project}/global/networks/{network}/services/{service}"]
  id: client
  idField: service
  fields: {network: parent}
  variables:
    network: {ref: {kind: ComputeNetwork}}
methods:
  get: {name: ListConnections, request: {network: parent, parent: {text: "services/{id}"}}}
  list: false
  create: {request: {parent: {text: "services/{id}"}}}
  update: {request: {force: {value: true}, name: {text: "services/{id}/connections/-"}}}
  delete: {request: {consumer_network: parent, name: {text: "services/{id}/connections/{peering}"}}}
  extra: [google.cloud.resourcemanager.v3.Projects.GetProject]
busy:
  - {code: FAILED_PRECONDITION, message: still using this connection}
  - {code: FAILED_PRECONDITION, message: peering operation in progress}
mask: {camelCase: true}
mockValues: {peering: "peering-{number}"}
fields:
  reserved_peering_ranges:
    name: reservedPeeringRanges
    ref: {kind: ComputeAddress, format: "{id}", valueFrom: [status.externalRef, status.selfLink]}
    required: true
    unordered: true
