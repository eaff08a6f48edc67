# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeServiceAttachment
message: google.cloud.compute.v1.ServiceAttachment
presets: [selfLinked]
identity: {variables: {region: {name: location}}}
fields:
  consumer_accept_lists: {unordered: true}
  consumer_accept_lists.project_id_or_num: {name: projectRef, ref: {kind: Project, format: "{id}"}}
  consumer_reject_lists: {name: consumerRejectLists, ref: {kind: Project, format: "{id}"}, unordered: true}
  enable_proxy_protocol: {immutable: true}
  nat_subnets: {name: natSubnets, ref: {kind: ComputeSubnetwork}, unordered: true}
  target_service: {immutable: true, ref: {kind: ComputeForwardingRule}}
status: {fingerprint: {}}
