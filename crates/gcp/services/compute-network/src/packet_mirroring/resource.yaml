# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputePacketMirroring
message: google.cloud.compute.v1.PacketMirroring
presets: [selfLinked]
identity: {variables: {region: {name: location}}}
fields:
  collector_ilb.url: {ref: {kind: ComputeForwardingRule}}
  filter.I_p_protocols: {name: ipProtocols}
  mirrored_resources.instances.url: {ref: {kind: ComputeInstance}}
  mirrored_resources.subnetworks.url: {ref: {kind: ComputeSubnetwork}}
  network: {immutable: true}
  network.url: {ref: {kind: ComputeNetwork}}
extraFields:
  spec.mirroredResources.instances.canonicalUrl: {ignored: the service sets it}
  spec.mirroredResources.subnetworks.canonicalUrl: {ignored: the service sets it}
