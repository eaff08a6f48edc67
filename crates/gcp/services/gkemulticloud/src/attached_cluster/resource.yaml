kind: GKEMulticloudAttachedCluster
message: google.cloud.gkemulticloud.v1.AttachedCluster
crd: {optional: [authorization.adminGroups.group, authorization.adminUsers.username]}
acronyms: [URI, URL]
mask: {leaves: ["*"]}
fields:
  fleet.project: {ref: {kind: Project}}
  distribution: {immutable: true}
  tags: {immutable: true}
  authorization.admin_groups: {unordered: true}
  authorization.admin_users: {unordered: true}
  logging_config.component_config.enable_components: {unordered: true}
