# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeRegionNetworkEndpointGroup
message: google.cloud.compute.v1.NetworkEndpointGroup
presets: [selfLinked]
identity: {patterns: ["projects/{project}/regions/{region}/networkEndpointGroups/{network_endpoint_group}"]}
fields:
  cloud_function.function: {ref: {kind: CloudFunctionsFunction, format: "{id}"}}
  cloud_run.service: {ref: {kind: RunService, format: "{id}"}}
  network: {ref: {kind: ComputeNetwork}}
  network_endpoint_type: {createDefault: SERVERLESS}
  subnetwork: {ref: {kind: ComputeSubnetwork}}
