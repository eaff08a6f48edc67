# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeNetworkAttachment
message: google.cloud.compute.v1.NetworkAttachment
crd: {version: v1alpha1}
acronyms: [CIDR, ID, IP]
identity: {variables: {region: {name: location}}}
fields:
  producer_accept_lists: {name: producerAcceptLists, ref: {kind: Project, format: "{id}"}}
  producer_reject_lists: {name: producerRejectLists, ref: {kind: Project, format: "{id}"}}
  subnetworks: {ref: {kind: ComputeSubnetwork}}
extraFields: {spec.fingerprint: {ignored: the controller sends the etag of its last read}}
