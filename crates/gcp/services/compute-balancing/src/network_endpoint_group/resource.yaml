# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNetworkEndpointGroup
message: google.cloud.compute.v1.NetworkEndpointGroup
presets: [selfLinked]
identity:
  variables: {zone: {name: location}}
  patterns: ["projects/{project}/zones/{zone}/networkEndpointGroups/{network_endpoint_group}"]
fields:
  network: {ref: {kind: ComputeNetwork}}
  network_endpoint_type: {createDefault: GCE_VM_IP_PORT}
  subnetwork: {ref: {kind: ComputeSubnetwork}}
