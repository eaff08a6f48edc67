# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeGlobalNetworkEndpointGroup
message: google.cloud.compute.v1.NetworkEndpointGroup
presets: [selfLinked]
crd: {version: v1alpha1}
identity: {patterns: ["projects/{project}/global/networkEndpointGroups/{network_endpoint_group}"]}
