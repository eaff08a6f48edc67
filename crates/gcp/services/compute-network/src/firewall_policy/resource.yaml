# yaml-language-server: $schema=../../../../.krmgen/resource.schema.json
kind: ComputeFirewallPolicy
message: google.cloud.compute.v1.FirewallPolicy
presets: [selfLinked]
identity: {id: server, parentField: parent, uniqueKey: [parent, short_name]}
methods:
  get: {name: FirewallPolicies.Get}
  list: {request: {parent_id: {field: parent}}}
  create: {request: {parent_id: {field: parent}}}
  routes: [{fields: [parent], name: Move, request: {parent_id: {field: parent}}}]
fields:
  associations: {omit: internal, because: each is an object of its own}
  display_name: {omit: internal, because: it is an older name of short_name}
  packet_mirroring_rules: {omit: notYetTriaged, because: they have methods of their own}
  parent:
    outputOnly: false
    name: folderRef
    ref: {kind: Folder}
    also: [{name: organizationRef, ref: {expand: "organizations/{organization}"}}]
  rules: {omit: internal, because: each is an object of its own}
  short_name: {immutable: true, required: true}
status: {fingerprint: {}, id: {type: string}}
