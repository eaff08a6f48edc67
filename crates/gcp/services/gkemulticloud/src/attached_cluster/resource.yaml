kind: GKEMulticloudAttachedCluster
message: google.cloud.gkemulticloud.v1.AttachedCluster
crd: {optional: [authorization.adminGroups.group, authorization.adminUsers.username]}
acronyms: [URI, URL]
fields:
  fleet.project: {ref: {kind: Project}}
