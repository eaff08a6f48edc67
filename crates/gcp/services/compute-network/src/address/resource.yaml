# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeAddress
message: google.cloud.compute.v1.Address
presets: [selfLinked]
identity: {variables: {region: {required: true}}}
mockValues: {address: 192.0.2.1}
fields:
  address: {}
  ip_collection: {ref: true}
  network: {ref: {kind: ComputeNetwork}}
  subnetwork: {ref: {kind: ComputeSubnetwork}}
status: {address: {moveTo: observedState.address}, label_fingerprint: {}}
