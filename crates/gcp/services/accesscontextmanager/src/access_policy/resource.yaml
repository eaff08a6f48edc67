kind: AccessContextManagerAccessPolicy
message: google.identity.accesscontextmanager.v1.AccessPolicy
crd: {flatStatus: true, version: v1beta1}
identity: {legacyStatusField: name, parentField: parent, uniqueKey: [parent, title]}
addedFields:
  policy_id: {description: The id that the service assigned., text: "{id}"}
mask: {only: [title]}
fields:
  create_time: {outputOnly: true}
  parent: {name: organizationRef, ref: {expand: "organizations/{organization}"}, required: false}
  policy_id: {name: name}
  title: {required: true}
  update_time: {outputOnly: true}
