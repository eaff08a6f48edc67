kind: IAMCustomRole
message: google.iam.admin.v1.Role
crd: {flatStatus: true, group: iam, version: v1beta1}
identity:
  patterns: ["projects/{project}/roles/{role}", "organizations/{organization}/roles/{role}"]
  legacyStatusField: name
methods: {undelete: true}
fields:
  deleted: {outputOnly: true}
  included_permissions: {name: permissions, unordered: true}
  stage: {createDefault: GA}
status: {name: {}}
